"""Reads Python 2 source into a Python 3 syntax tree with the same line numbers.

Only the syntax is translated here. A print statement becomes a call of `__tf1compat__.print_statement`.
"""

import ast
import functools
import io
import os
import re
from typing import TYPE_CHECKING, Iterator, List, Set, Tuple

from tf1compat._neighbours.kinds import Concrete

if TYPE_CHECKING:
    from fissix.pgen2.grammar import Grammar

#: A line, and what only Python 2 could parse there.
Construct = Tuple[int, str]

_PYTHON3_NODES = "AnnAssign AsyncFunctionDef JoinedStr MatMult Match NamedExpr Nonlocal YieldFrom".split()
_PYTHON3_FIELDS = "annotation cause kwonlyargs posonlyargs returns".split()


def futures(tree: ast.Module) -> Set[str]:
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "__future__"]
    return {alias.name for node in imports for alias in node.names}


def needs_python3(tree: ast.Module) -> bool:
    """Whether a tree holds something that Python 2 could not have parsed."""
    print_is_function = "print_function" in futures(tree)
    for node in ast.walk(tree):
        if type(node).__name__ in _PYTHON3_NODES or any(getattr(node, field, None) for field in _PYTHON3_FIELDS):
            return True
        if isinstance(node, ast.ClassDef) and node.keywords:
            return True
        if isinstance(node, ast.Dict) and None in node.keys:
            return True
        if any(isinstance(item, ast.Starred) for item in getattr(node, "elts", ())):
            return True
        if isinstance(node, ast.Call):
            name = getattr(node.func, "id", None)
            has_options = node.keywords or any(isinstance(argument, ast.Starred) for argument in node.args)
            if (name == "super" and not node.args) or (name == "print" and has_options and not print_is_function):
                return True
    return False


@functools.lru_cache(maxsize=None)
def _grammar(print_is_function: bool) -> "Grammar":
    # Built here, because fissix.pygram insists on a cache in the home folder.
    import fissix
    from fissix.pgen2 import pgen

    grammar = pgen.generate_grammar(os.path.join(os.path.dirname(fissix.__file__), "Grammar.txt"))
    del grammar.keywords["nonlocal"]
    if print_is_function:
        del grammar.keywords["print"]
    return grammar


def _tokens(text: str) -> Iterator[Tuple[int, str, Tuple[int, int], Tuple[int, int], str]]:
    from fissix.pgen2 import tokenize

    return tokenize.generate_tokens(io.StringIO(text).readline)


def _without_tabs(text: str) -> str:
    """Python 2 let tabs and spaces mix, with a tab stop every eight columns."""
    in_strings = {line for _, _, start, end, _ in _tokens(text) for line in range(start[0] + 1, end[0] + 1)}
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if number not in in_strings:
            rest = line.lstrip(" \t")
            lines[number - 1] = line[: len(line) - len(rest)].expandtabs(8) + rest
    return "\n".join(lines)


def parse(text: str, path: str) -> Tuple[ast.Module, List[Construct]]:
    """The tree of `text`, whose line ends are "\\n", and its uses of Python 2 syntax. Raises SyntaxError."""
    from fissix import pytree
    from fissix.pgen2 import driver, tokenize
    from fissix.pgen2.parse import ParseError

    imported = " ".join(re.findall(r"(?m)^from\s+__future__\s+import\s*(\([^)]*|(?:.*\\\n)*[^#\n]*)", text))
    grammar = _grammar("print_function" in imported)
    try:
        spaced = _without_tabs(text) if "\t" in text else text
        concrete = driver.Driver(grammar, convert=pytree.convert).parse_string(spaced + "\n")
    except (ParseError, tokenize.TokenError) as error:
        line, column = error.context[1] if isinstance(error, ParseError) else error.args[1]
        shown = "".join(text.split("\n")[line - 1 : line])
        raise SyntaxError("invalid syntax, in Python 2 as well", (path, line, column + 1, shown)) from None
    translator = _Translator(grammar, "unicode_literals" in imported)
    return ast.parse(translator.text(concrete), path), translator.constructs


class _Translator:
    """Writes a concrete tree out again. A method named after a rule of the grammar rewrites that rule."""

    def __init__(self, grammar: "Grammar", unicode_literals: bool) -> None:
        from fissix.pgen2 import token

        self.kinds = {**token.tok_name, **grammar.number2symbol}
        self.keywords = grammar.keywords
        self.unicode_literals = unicode_literals
        self.constructs: List[Construct] = []

    def kind(self, node: Concrete) -> str:
        return self.kinds[node.type]

    def found(self, node: Concrete, what: str) -> None:
        self.constructs.append((node.get_lineno(), what))

    def text(self, node: Concrete) -> str:
        rewrite = getattr(self, f"_{self.kind(node).lower()}", None)
        if node.children:
            return rewrite(node) if rewrite else self.join(node.children)
        return node.prefix + (rewrite(node) if rewrite else getattr(node, "value", ""))

    def join(self, nodes: List[Concrete]) -> str:
        return "".join([self.text(node) for node in nodes])

    def _name(self, leaf: Concrete) -> str:
        if leaf.value == "print" and self.kind(leaf.parent) == "simple_stmt" and "print" in self.keywords:
            return "__tf1compat__.print_statement(None, [], True)"
        if leaf.value in ("async", "await", "nonlocal"):
            self.found(leaf, f"`{leaf.value}` as a name")
            # The parser takes a full-width letter for no keyword, and then normalizes it.
            return chr(ord(leaf.value[0]) + 0xFEE0) + leaf.value[1:]
        return leaf.value

    def _notequal(self, leaf: Concrete) -> str:
        if leaf.value == "<>":
            self.found(leaf, "the operator <>")
        return "!="

    def _number(self, leaf: Concrete) -> str:
        number = re.sub(r"^0(?=\d+$)", "0o", leaf.value.rstrip("lL"))
        if number != leaf.value and leaf.value.strip("0"):
            self.found(leaf, "an octal or long literal")
        return number

    def _string(self, leaf: Concrete) -> str:
        body = leaf.value.lstrip("bBrRuU")
        prefix = leaf.value[: -len(body)].lower()
        if prefix == "ur":
            self.found(leaf, "a ur string")
            return re.sub(r"\\(u[0-9a-fA-F]{4})|\\(.)", _unraw, body, flags=re.DOTALL)
        if "b" in prefix and not body.isascii():
            self.found(leaf, "bytes that are not ASCII")
            return prefix + "".join(chr(byte) if byte < 128 else f"\\x{byte:x}" for byte in body.encode())
        if not prefix and not self.unicode_literals:
            return re.sub(r"\\(x[89a-fA-F][0-9a-fA-F]|[23][0-7]{2}|.)", _plain_escape, body)
        return leaf.value

    def _atom(self, node: Concrete) -> str:
        if self.kind(node.children[0]) != "BACKQUOTE":
            return self.join(node.children)
        self.found(node, "backticks")
        return f"{node.prefix}(repr(({self.text(node.children[1])}{node.children[2].prefix})))"

    def _testlist_safe(self, node: Concrete) -> str:
        self.found(node, "a comprehension over a bare tuple")
        return f" ({self.join(node.children)})"

    def _print_stmt(self, node: Concrete) -> str:
        items, stream = node.children[1:], "None"
        if len(items) > 1 or not str(items[0]).lstrip().startswith("("):
            self.found(node, "a print statement")
        if self.kind(items[0]) == "RIGHTSHIFT":
            stream = items[0].prefix + self.text(items[1]) + "".join(comma.prefix for comma in items[2:3])
            items = items[3:]
        ends_line = not items or self.kind(items[-1]) != "COMMA"
        return f"{node.prefix}__tf1compat__.print_statement({stream}, [{self.join(items)}], {ends_line})"

    def _exec_stmt(self, node: Concrete) -> str:
        _, code, *rest = node.children
        if not rest and str(code).lstrip().startswith("(") and self.kind(code) == "atom":
            return self.join(node.children)
        self.found(node, "an exec statement")
        namespaces = f"{rest[0].prefix},{self.join(rest[1:])}" if rest else ""
        return f"{node.prefix}exec({self.text(code)}{namespaces})"

    def _raise_stmt(self, node: Concrete) -> str:
        if len(node.children) < 4 or self.kind(node.children[2]) != "COMMA":
            return self.join(node.children)
        self.found(node, "raise with a comma")
        return f"{node.prefix}raise __tf1compat__.exception({self.join(node.children[1:])})"

    def _except_clause(self, node: Concrete) -> str:
        if len(node.children) < 4 or self.kind(node.children[2]) != "COMMA":
            return self.join(node.children)
        self.found(node, "except with a comma")
        return f"{self.join(node.children[:2])}{node.children[2].prefix} as {self.text(node.children[3])}"

    def _take_tuple_parameters(self, parameters: Concrete) -> List[Tuple[str, str]]:
        """Puts a plain name in the place of each tuple among the parameters. Returns (pattern, name) pairs."""
        from fissix import pytree
        from fissix.pgen2 import token

        taken: List[Tuple[str, str]] = []
        is_list = self.kind(parameters) in ("typedargslist", "varargslist")
        for parameter in list(parameters.children) if is_list else [parameters]:
            if self.kind(parameter) in ("tfpdef", "vfpdef"):
                self.found(parameter, "a tuple parameter")
                name = f"_tuple_{len(taken)}"
                taken.append(("".join(self._name(leaf) for leaf in parameter.leaves()), name))
                breaks = "\\\n" * str(parameter).count("\n")
                parameter.replace(pytree.Leaf(token.NAME, name, prefix=f" {breaks}"))
        return taken

    def _lambdef(self, node: Concrete) -> str:
        taken = self._take_tuple_parameters(node.children[1])
        if not taken:
            return self.join(node.children)
        loops = " ".join(f"for {pattern} in [{name}]" for pattern, name in taken)
        return f"{self.join(node.children[:-1])} [({self.text(node.children[-1])}) {loops}][0]"

    _old_lambdef = _lambdef

    def _funcdef(self, node: Concrete) -> str:
        taken = self._take_tuple_parameters(node.children[2].children[1])
        if not taken:
            return self.join(node.children)
        # The body may have no line to spare, so the unpacking rides in the annotation until the tree is built.
        unpacking = "; ".join(f"{pattern} = {name}" for pattern, name in taken)
        return f"{self.join(node.children[:3])} -> {unpacking!r}{self.join(node.children[3:])}"


def _plain_escape(escape: "re.Match[str]") -> str:
    """Without a prefix, \\u was no escape, and \\xff was a byte: a lone surrogate stands for it."""
    code = escape[1]
    if len(code) == 1:
        return "\\" * (code in "NUu") + escape[0]
    return f"\\udc{int(code[1:], 16) if code[0] == 'x' else int(code, 8):x}"


def _unraw(escape: "re.Match[str]") -> str:
    """In a `ur` string, only \\uXXXX was an escape."""
    if escape[1]:
        return escape[0]
    return "\\\\" + ("\\" + escape[2] if escape[2] in "\\'\"" else "\\n\\\n" if escape[2] == "\n" else escape[2])
