"""Sorts a use into works, supplied, differs or blocks, by the catalog."""

import functools
import re
from typing import Collection, NamedTuple, Optional

from tf1compat import _catalog
from tf1compat._catalog import packages, releases
from tf1compat._catalog import python_names as table
from tf1compat._catalog.python_names import defaults
from tf1compat._catalog.rows import Entry
from tf1compat._scan import calls, guards, installed, numbers, uses
from tf1compat._scan.scopes import Paths, catalog_path

WORKS, SUPPLIED, DIFFERS, BLOCKS = STATUSES = ("works", "supplied", "differs", "blocks")
TENSORFLOW, PYTHON2, SOURCE = "tensorflow", "python2", "source"
# Why a blocker may not stand in the way.
FAILED_BEFORE = "failed before"  # on 1.15 too, so the runs of its authors did not come to it
ABSENT = "absent"  # its package is not installed
RELEASE = "release"  # another release of its package has it
AS_A_SCRIPT = "as a script"  # importing the file works
ABOUT_PACKAGES = (ABSENT, RELEASE)
FOR_ANOTHER_PYTHON = guards.PROBED | guards.FALLBACK | guards.BY_VERSION
NOT_INSTALLED = "is not installed."
NOT_IN_1_15 = "is not part of TensorFlow 1.15."


class Verdict(NamedTuple):
    name: str
    area: str  # tensorflow, stdlib, python2, source, or the import name of a package
    status: str
    message: str = ""  # completes a sentence about `subject`
    way_out: str = ""
    needs_python2_flag: bool = False
    subject: str = ""  # the namespace that decides, if not the name itself
    proviso: str = ""

    @property
    def needs_an_edit(self) -> bool:
        """Whether it blocks, and no other environment would help."""
        return self.status == BLOCKS and self.proviso not in ABOUT_PACKAGES

    @property
    def sentence(self) -> str:
        return self.message and f"{self.subject or self.name} {self.message}"


_PATTERNS = {
    uses.SHUFFLE_REPEAT: (
        TENSORFLOW,
        DIFFERS,
        "gives another order than 1.15, which fused the two. `tf1compat run --seed N` shuffles alike on every release.",
    ),
    uses.FETCHED_SUM: (
        "numpy",
        DIFFERS,
        "stays float32 or int32 under NumPy 2, so a long sum loses digits or overflows. Add float(x) or int(x).",
    ),
    numbers.SCALAR_ARITHMETIC: (
        "numpy",
        DIFFERS,
        "turns a float32 array into float64 under NumPy 2. Use the math module, or wrap the scalar in float().",
    ),
    numbers.SMALL_INTEGERS: (
        "numpy",
        DIFFERS,
        "stays at 8 or 16 bits under NumPy 2, and wraps around: 200 + 200 is 144. Convert with int() or .astype first.",
    ),
    numbers.SCALARS_AS_TEXT: (
        "numpy",
        DIFFERS,
        "read np.float32(0.5) for 0.5 under NumPy 2, in a list, tuple or dict. Use .tolist() or float().",
    ),
    numbers.SPARSE_ORDER: (
        "scipy",
        DIFFERS,
        "is by row after this, and was by column before SciPy 1.11. That matters if you pick entries by position.",
    ),
    numbers.PICKLED_LOAD: (
        "numpy",
        DIFFERS,
        "is refused without `run --allow-pickle`, since a pickle can run code. Give that only if you trust the file.",
    ),
    uses.WRITING_VALUES: ("pandas", DIFFERS, "raises an error under pandas 3. Assign through .iloc, or to a copy."),
    uses.ARRAY_OF_TENSORS: (TENSORFLOW, DIFFERS, "raises an error after 1.15. Keep the list, or use tf.stack."),
    uses.AXIS_FIRST: (TENSORFLOW, BLOCKS, "has the order of arguments from before 1.0, which fails on 1.15 too."),
    uses.UNIVERSAL_NEWLINES: ("stdlib", SUPPLIED, "was removed from Python."),
}
_SINCE = {
    **dict.fromkeys(
        [uses.FETCHED_SUM, numbers.SCALAR_ARITHMETIC, numbers.SCALARS_AS_TEXT, numbers.SMALL_INTEGERS], (2,)
    ),
    numbers.PICKLED_LOAD: (1, 16, 3),
    numbers.SPARSE_ORDER: (1, 11),
    uses.WRITING_VALUES: (3,),
}
_SETUP = "`tf1compat setup` builds an environment with"
_WAYS_OUT = {uses.AXIS_FIRST: "Write tf.concat(values, axis), and tf.split(value, number, axis)."}


def of_python2(what: str, in_notebook: bool) -> Verdict:
    if in_notebook:
        way_out = "Rewrite it for Python 3, or export the notebook as a script and run that with --python2."
        return Verdict(what, PYTHON2, BLOCKS, "is Python 2, and cells are not translated.", way_out)
    return Verdict(what, PYTHON2, SUPPLIED, "is Python 2, which --python2 translates.", needs_python2_flag=True)


def _shown(path: str) -> str:
    if path.startswith("_keras"):
        return path[1:]
    return f"tf.{path}" if path else "tensorflow"


def _of_tensorflow(path: str, guard: int, is_put_off: bool) -> Verdict:
    decided, entry = _catalog.lookup(path)
    if entry and entry.is_lost and guard & guards.HIDING and not guard & guards.PROBED:
        message = "is missing as on 1.15, since the `try` around it would catch the error."
        return Verdict(_shown(decided), TENSORFLOW, DIFFERS, message)
    if entry is None or (entry.is_lost and guard & (guards.HIDING | guards.BY_VERSION | guards.FALLBACK)):
        is_expected = bool(guard & ~guards.HIDING) or decided.endswith(("__", "._major_api_version"))
        if is_expected:
            return Verdict(_shown(decided), TENSORFLOW, WORKS, "behaves as on 1.15, which lacks it.")
        way_out = "Use the name that 1.15 has for it. A TF2 package should be left out with --exclude."
        return Verdict(_shown(decided), TENSORFLOW, BLOCKS, NOT_IN_1_15, way_out, proviso=FAILED_BEFORE)
    if entry.status == _catalog.UNSUPPORTED:
        blocker = Verdict(_shown(path), TENSORFLOW, BLOCKS, entry.reason, entry.way_out, subject=_shown(decided))
        if is_put_off:
            return blocker._replace(status=DIFFERS, message=f"{entry.reason} The import succeeds, and a use raises.")
        return _unless_probed(blocker, guard)
    # Below a private module that passes through, the whole path is the name.
    name = _shown(path if path.startswith(("python.", "core.")) else decided)
    if entry.difference:
        return Verdict(name, TENSORFLOW, DIFFERS, entry.difference)
    if entry.status == _catalog.NATIVE:
        return Verdict(name, TENSORFLOW, WORKS)
    return Verdict(name, TENSORFLOW, SUPPLIED, f"is repaired: it {entry.repair}." if entry.repair else "")


def _unless_probed(blocker: Verdict, guard: int) -> Verdict:
    if guard & guards.FALLBACK:
        return blocker._replace(status=DIFFERS, message=f"{blocker.message} Here it is only a fallback.")
    if guard & guards.PROBED:
        return blocker._replace(status=DIFFERS, message=f"{blocker.message} Here the `except` branch will run.")
    return blocker


def is_idle(row: Entry, guard: int) -> bool:
    """Whether a use of a removed name is only there for another Python, or for when the first choice fails."""
    return bool(guard & guards.FALLBACK or row.python2 and guard & (guards.PROBED | guards.BY_VERSION))


def _of_change(name: str, package: str, change: releases.Change, guard: int) -> Verdict:
    if change.restored_by:
        return Verdict(name, package, SUPPLIED, f"was removed from {package}.")
    if installed.is_before(package, change.since):
        return Verdict(name, package, WORKS)
    message = f"{change.what} in {package} {'.'.join(map(str, change.since))}."
    proviso = RELEASE if installed.find(package) else ABSENT
    status = DIFFERS if change.is_silent or guard & guards.BY_VERSION else BLOCKS
    verdict = Verdict(name, package, status, message, f"{_SETUP} an earlier release.", proviso=proviso)
    return _unless_probed(verdict, guard)


def _normalized(package: str) -> str:
    return re.sub("[-_.]+", "-", package).lower()


def of_defaults(paths: Paths, date: str) -> Optional[Verdict]:
    """For a call that leaves out arguments whose default has changed. `date` is the code's, if that is known."""
    path, package = paths[0], paths[0].partition(".")[0]
    rows = [row for row in defaults.DEFAULTS[path] if row.argument in paths[1:] and date < row.date]
    rows = [row for row in rows if not installed.is_before(package, row.since)]
    if not rows:
        return None
    lost = [row for row in rows if row.until and not installed.is_before(package, row.until)]
    told = lost if date and lost else rows
    old = " and ".join(
        "other folds" if row.argument == defaults.FOLDS else f"{row.argument}={row.old!r}" for row in told
    )
    message = f"had {old} before {package} {'.'.join(map(str, rows[0].since))} of {rows[0].date}."
    if date and not lost:
        return Verdict(path, package, SUPPLIED, message)
    way_out = f"{_SETUP} an earlier release." if date else "`tf1compat setup` notes the code's date, which decides."
    return Verdict(path, package, DIFFERS, message, way_out)


def of_absent(top: str, without: Collection[str]) -> Verdict:
    package = packages.provider(top)
    if installed.is_standard(top):
        way_out = "It came with another Python, or for another system."
    elif _normalized(package or top) in map(_normalized, without):
        way_out = f"tf1compat.toml lists {package or top} under `without`. Install it by hand if the run needs it."
    elif package:
        way_out = f"{_SETUP} the packages that the code imports."
    else:
        way_out = "Name its package in requirements.txt and run `tf1compat setup`, or put its folder on PYTHONPATH."
    return Verdict(top, top, BLOCKS, NOT_INSTALLED, way_out, proviso=ABSENT)


def of_encoding(is_in_comments: bool) -> Verdict:
    way_out = "Save it as UTF-8, or name its encoding in its first line: # coding: latin-1"
    message = "is not UTF-8, and declares no other encoding, so Python refuses it."
    return Verdict("the file", SOURCE, BLOCKS, message, way_out, proviso=AS_A_SCRIPT * is_in_comments)


def _as_installed(verdict: Verdict) -> Verdict:
    """Takes back what holds only for a later release than this Python has."""
    if verdict.name in _SINCE:
        is_spared = installed.is_before(verdict.area, _SINCE[verdict.name])
    elif verdict.name in releases.REMOVED:
        is_spared = installed.is_before(verdict.name.partition(".")[0], releases.REMOVED[verdict.name])
    else:
        return verdict
    return Verdict(verdict.name, verdict.area, WORKS) if is_spared else verdict


def _of_python(path: str, guard: int, need: int) -> Verdict:
    top = path.partition(".")[0]
    decided, row = table.lookup(path)
    area = top if top in table.PACKAGES or top in packages.PROVIDERS else "stdlib"
    changed, change = releases.lookup(path)
    if row is None and change and (change.most_positional is None or need == calls.YES):
        return _of_change(changed, top, change, guard)
    if row is None or (row.repair and need != calls.YES):
        return Verdict(path, area, WORKS)
    name, area = decided.replace("__builtin__.", ""), PYTHON2 if row.python2 else area
    if row.is_unsupported:
        return _unless_probed(Verdict(name, area, BLOCKS, "was removed.", row.way_out), guard)
    if is_idle(row, guard):
        return Verdict(name, area, WORKS, "is guarded.")
    if row.repair:
        return Verdict(name, area, SUPPLIED, "has changed for calls like this one.")
    successor = row.target.replace("builtins.", "")
    return Verdict(name, area, SUPPLIED, f"is now {successor}." if row.is_moved else "was removed.")


def _of_method(name: str, guard: int) -> Verdict:
    if name in uses.OF_PACKAGES:
        package = uses.OF_PACKAGES[name]
        return _of_change(f".{name}", package, releases.ATTRIBUTES[name, package], guard)
    owner, successor = table.METHODS[name]
    if name in table.PYTHON2_METHODS:
        if guard & FOR_ANOTHER_PYTHON:
            return Verdict(f".{name}()", PYTHON2, WORKS, "is guarded.")
        return Verdict(f".{name}()", PYTHON2, SUPPLIED, f"is now {successor}.")
    area = {"ndarray": "numpy", "spmatrix": "scipy"}.get(owner, "stdlib")
    return Verdict(f"{owner}.{name}", area, SUPPLIED, f"is now {successor}.")


def _of_path(path: str, guard: int, need: int, is_import: bool) -> Optional[Verdict]:
    in_catalog = catalog_path(path)
    if in_catalog is not None:
        return _of_tensorflow(in_catalog, guard, is_import and need == calls.NO)
    return None if path.startswith("tf1compat") else _of_python(path, guard, calls.NO if is_import else need)


@functools.lru_cache(maxsize=1 << 14)
def judge(kind: str, paths: Paths, guard: int, need: int, in_notebook: bool) -> Optional[Verdict]:
    if kind == uses.PATTERN:
        proviso = FAILED_BEFORE * (paths[0] == uses.AXIS_FIRST)
        return Verdict(paths[0], *_PATTERNS[paths[0]], _WAYS_OUT.get(paths[0], ""), proviso=proviso)
    if kind in (uses.NAMESAKE, uses.DEFAULT):
        return None
    if kind == uses.METHOD:
        return _of_method(paths[0], guard)
    is_import = kind in (uses.IMPORT, uses.IMPORT_BY_STRING)
    # Where an alias has several meanings, a name need not exist under each: the code picks one that has it.
    verdicts = [verdict for verdict in (_of_path(path, guard, need, is_import) for path in paths) if verdict]
    existing = [verdict for verdict in verdicts if verdict.message != NOT_IN_1_15]
    return max(existing or verdicts, key=lambda verdict: STATUSES.index(verdict.status), default=None)


@functools.lru_cache(maxsize=1 << 14)
def judge_here(kind: str, paths: Paths, guard: int, need: int, in_notebook: bool) -> Optional[Verdict]:
    """For this Python's packages, where `judge` is for code that must run on any."""
    verdict = judge(kind, paths, guard, need, in_notebook)
    return verdict and _as_installed(verdict)
