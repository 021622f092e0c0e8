"""Changes to a file's text that leave every other character alone."""

import ast
import re
from typing import Any, Dict, List, Optional, Tuple

#: White space inside a statement, continued lines included.
GAP = r"(?:\s|\\(?=[\r\n]))*"


def dotted(*names: str) -> str:
    """A pattern for a dotted name, however it is spaced."""
    return rf"{GAP}\.{GAP}".join(map(re.escape, names)) + r"(?!\w)"


class Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        #: How many lines precede the tree whose nodes are being located.
        self.lines_before = 0
        self._line_starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", text)), len(text)]
        self._edits: Dict[Tuple[int, int], str] = {}
        first_end = re.search(r"\r\n|\r|\n", text)
        self.line_end = first_end[0] if first_end else "\n"

    def line_of(self, node: Any) -> int:
        return self.lines_before + node.lineno

    def line_start(self, line: int) -> int:
        return self._line_starts[min(line, len(self._line_starts)) - 1]

    def _offset(self, line: int, column: int) -> int:
        start = self.line_start(self.lines_before + line)
        # A tree counts columns in bytes of UTF-8.
        return start + len(self.text[start : start + column].encode()[:column].decode(errors="ignore"))

    def start(self, node: Any) -> int:
        return self._offset(node.lineno, max(node.col_offset, 0))

    def match(self, pattern: str, node: ast.AST) -> Optional["re.Match[str]"]:
        return re.compile(pattern).match(self.text, self.start(node))

    def find_attribute(self, node: ast.Attribute) -> Optional[Tuple[int, int]]:
        """Where the name after the dot stands."""
        if getattr(node, "end_lineno", None):
            end = self._offset(node.end_lineno, node.end_col_offset)  # type: ignore[arg-type]
            return (end - len(node.attr), end) if self.text.endswith(node.attr, 0, end) else None
        # Python 3.7 records no ends: take the next one that is not in a comment, if the object holds no other.
        if node.attr in ast.dump(node.value):
            return None
        for match in re.compile(rf"#.*|\.{GAP}({node.attr})\b").finditer(self.text, self.start(node)):
            if match[1]:
                return match.span(1)
        return None

    def replace(self, span: Tuple[int, int], new: str) -> None:
        self._edits[span] = new

    def first_change(self, at_most: int) -> int:
        return min([at_most, *(start for start, _ in self._edits)])

    def result(self) -> str:
        parts: List[str] = []
        position = 0
        for (start, end), new in sorted(self._edits.items()):
            if start >= position:
                parts += [self.text[position:start], new]
                position = end
        return "".join([*parts, self.text[position:]])
