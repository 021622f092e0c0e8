"""The migration of a set of files: the plan, its diff, and writing it."""

import contextlib
import difflib
import itertools
import os
import re
import shutil
import tempfile
from typing import Iterator, List, NamedTuple, Optional, Sequence, Tuple

from tf1compat._neighbours import depth
from tf1compat._scan import files, git, libraries, parsing, rewriting, statements, survey, verdicts
from tf1compat._scan.files import Unreadable, UnreadableError
from tf1compat._scan.project import Project
from tf1compat._scan.rewriting import Leftover

_IMPORTS_TENSORFLOW = re.compile(rb"\b(?:from|import)\s+(?:[\w. ]+,\s*)*(?:keras|tensorflow)\b(?!\.compat\.v2)")
_GOES_EAGER = re.compile(rb"[\w.]*enable_(eager_execution|v2_behavior)\(")


class Change(NamedTuple):
    path: str
    old: bytes
    new: bytes
    encoding: str


class Plan(NamedTuple):
    changes: List[Change]
    leftovers: List[Tuple[str, Leftover]]
    unreadable: List[Unreadable]


def _has_line(path: str, pattern: "re.Pattern[bytes]") -> bool:
    try:
        content = b"" if files.is_notebook(path) else files.read(path)
    except UnreadableError:
        return False
    return any(pattern.match(line.lstrip(b"\xef\xbb\xbf \t")) for line in content.splitlines())


def _notebook_leftovers(project: Project, path: str, unreadable: List[Unreadable]) -> Iterator[Leftover]:
    findings = survey.scan_file(project, path, unreadable).findings
    for cell, line, verdict in findings:
        if verdict.needs_an_edit:
            yield Leftover(line, verdict.subject or verdict.name, f"{verdict.message} {verdict.way_out}", cell)
    needy = [
        found for found in findings if found[2].area == verdicts.TENSORFLOW or found[2].status == verdicts.SUPPLIED
    ]
    if needy and b"tf1compat" not in files.read(path):
        cell, line, verdict = needy[0]
        advice = "is in a notebook, which is not rewritten. Put `%load_ext tf1compat` in its first cell."
        yield Leftover(line, verdict.name, advice, cell)


def _plan_file(project: Project, path: str, habits: rewriting.Habits) -> Tuple[Optional[Change], List[Leftover]]:
    content = files.read(path)
    text, encoding = files.decode(content)
    try:
        new_text, leftovers = depth.with_room_if_needed(lambda: rewriting.rewrite(project, path, text, habits))
    except RecursionError as error:
        raise UnreadableError("nested too deeply") from error
    flags = project.file_of(os.path.realpath(path))
    new_text = libraries.with_the_view_first(new_text, flags.include if flags else ())
    if path.endswith("_pb2.py") and "_descriptor.FieldDescriptor(" in text:
        advice = "is from an old protoc, and loads only under `tf1compat run`. Generate it again from its .proto file."
        leftovers = [*leftovers, Leftover(1, "the file", advice)]
    if new_text == text:
        return None, leftovers
    if (
        os.path.basename(path) == "setup.py"
        and "setup(" in text
        and new_text.count("tf1compat") > text.count("tf1compat")
    ):
        advice = "would need tf1compat, which pip does not have while it builds a package. It is left alone."
        return None, [*leftovers, Leftover(1, "the file", advice)]
    if text.encode(encoding) != content:
        raise UnreadableError(f"its encoding, {encoding}, would not give back the same bytes")
    try:
        is_sound = not any(piece.python2_syntax for piece in parsing.pieces(new_text))
    except UnreadableError:
        is_sound = False
    if not is_sound:
        return None, [*leftovers, Leftover(1, "the file", "would not parse after the rewrite, and is left alone.")]
    return Change(path, content, new_text.encode(encoding), encoding), leftovers


def plan(paths: Sequence[str], progress: survey.Progress = lambda done, total: None) -> Plan:
    found, unreadable = files.find(paths)
    result, project = Plan([], [], unreadable), Project(found, statements.exports_of)
    habits = rewriting.Habits(
        any(_has_line(path, _IMPORTS_TENSORFLOW) for path in found), any(_has_line(path, _GOES_EAGER) for path in found)
    )
    for done, path in enumerate(found):
        progress(done, len(found))
        try:
            if files.is_notebook(path):
                change, leftovers = None, list(_notebook_leftovers(project, path, unreadable))
            else:
                change, leftovers = _plan_file(project, path, habits)
            if change and os.path.islink(path) and path not in paths:
                advice = f"leads to {os.path.realpath(path)}, outside of what was named. Name that file to change it."
                change, leftovers = None, [Leftover(1, "the link", advice)]
        except UnreadableError as error:
            unreadable.append(Unreadable(path, str(error), error.line))
            continue
        result.changes.extend(filter(None, [change]))
        result.leftovers.extend((path, leftover) for leftover in leftovers)
    return result


def diff(change: Change) -> bytes:
    """For `git apply` or `patch -p1` in the working folder, in the file's own encoding and line ends."""
    name = os.fsencode(os.path.relpath(change.path).replace(os.sep, "/"))
    name += b"\t" * (b" " in name)
    old, new = (re.findall(rb"[^\n]*\n|[^\n]+", content) for content in (change.old, change.new))
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name)
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _fill(descriptor: int, path: str, content: bytes, model: str) -> None:
    with open(descriptor, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(descriptor)
    shutil.copymode(model, path)
    if hasattr(os, "chown"):
        with contextlib.suppress(PermissionError):
            os.chown(path, os.stat(model).st_uid, os.stat(model).st_gid)


def _back_up(path: str, content: bytes) -> str:
    for number in itertools.count():
        backup = f"{path}.orig" + (f".{number}" if number else "")
        try:
            descriptor = os.open(backup, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), 0o600)
        except FileExistsError:
            continue
        _fill(descriptor, backup, content, path)
        break
    return backup


def write(change: Change) -> Optional[str]:
    """Replaces the file in one step. Returns its backup, unless git has the old content. Raises OSError."""
    path = os.path.realpath(change.path)
    if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
        raise OSError("it is read-only")
    with open(path, "rb") as file:
        if file.read() != change.old:
            raise OSError("it has changed since it was read")
    backup = None if git.has_committed(path, change.old) else _back_up(path, change.old)
    descriptor, draft = tempfile.mkstemp(prefix=".tf1compat-", dir=os.path.dirname(path))
    try:
        _fill(descriptor, draft, change.new, path)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise
    return backup
