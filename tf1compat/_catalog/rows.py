"""The vocabulary of the catalog.

A catalog file defines `MODULES`, which maps a module's path below `tf` to its rows:

    MODULES = {
        "contrib.rnn": [
            same_as("nn.rnn_cell", "GRUCell LSTMCell"),
            supplied("tf1compat._legacy.contrib.rnn.nas", "NASCell"),
            unsupported("GridLSTMCell", "is not supplied.", "Build it from LSTMCell."),
        ],
    }

Every key and every parent of a key is a module. `names` is separated by white space; `ours=theirs` takes a name from
another attribute of the source, which may be dotted. A row overrides what a script recorded in the folder's
text files, but no other row: a name that two rows define differently is an error.
"""

from typing import Any, Dict, List, NamedTuple, Tuple

NATIVE = "native"
SUPPLIED = "supplied"
UNSUPPORTED = "unsupported"

#: Stands for every name that no other row of the module lists.
REST = "*"


class Entry(NamedTuple):
    """What the catalog knows about one name."""

    status: str
    source: str = ""  # the module that holds it; none for a native name at its own path in compat.v1
    attribute: str = ""
    alias: str = ""  # another path that this name stands for: in the view, or absolute for a name of Python's
    is_module: bool = False
    on_original: bool = False  # used on 1.15 too, where other rows give way to the real thing
    repair: str = ""  # what is put right, where the name still exists but departs from what it was
    difference: str = ""  # how it still departs from 1.15
    reason: str = ""  # completes the sentence "tf.x.y ..."
    way_out: str = ""
    since: Tuple[int, ...] = ()  # the release of its package from which the row replaces even a name that exists
    when: Tuple[str, ...] = ()  # what shows, in a call, that the repair is needed
    python2: bool = False  # only Python 2 had it
    is_lost: bool = False  # only releases before 1.15 had it

    @property
    def target(self) -> str:
        """The dotted path of what serves for the name."""
        return self.alias or ".".join(filter(None, [self.source, self.attribute]))

    @property
    def is_unsupported(self) -> bool:
        return self.status == UNSUPPORTED

    @property
    def is_restored(self) -> bool:
        """Whether the name is gone from its package, and we bring it back."""
        return self.status == SUPPLIED and not self.repair

    @property
    def is_moved(self) -> bool:
        """Whether it is gone, and `alias` does the same."""
        return self.is_restored and bool(self.alias)


Row = Dict[str, Entry]
Modules = Dict[str, List[Row]]


def join(module: str, name: str) -> str:
    return f"{module}.{name}" if module else name


def amended(row: Row, **fields: Any) -> Row:
    return {name: entry._replace(**fields) for name, entry in row.items()}


def lost(row: Row) -> Row:
    """Names of 1.0 to 1.14 that 1.15 lacks. Code that only tests for one goes on finding 1.15."""
    return amended(row, is_lost=True, on_original=True)


def _targets(names: str) -> Dict[str, str]:
    return {item.partition("=")[0]: item.rpartition("=")[2] for item in names.split()}


def supplied(source: str, names: str, on_original: bool = False) -> Row:
    """Names taken from the module `source`."""
    return {name: Entry(SUPPLIED, source, at, on_original=on_original) for name, at in _targets(names).items()}


def repaired(source: str, names: str, repair: str) -> Row:
    """Names that TensorFlow still has, replaced because they depart from 1.15."""
    return amended(supplied(source, names), repair=repair)


def same_as(module: str, names: str) -> Row:
    """The very objects, or modules, that the view has under `module` ("" for the top level)."""
    return {name: Entry(SUPPLIED, alias=f"{module}.{at}".lstrip(".")) for name, at in _targets(names).items()}


def passthrough(source: str, status: str = NATIVE) -> Row:
    """Whatever else the module `source` has, submodules included."""
    return {REST: Entry(status, source)}


def differs(names: str, difference: str) -> Row:
    """A remark on names that work but do not behave quite as in 1.15. It leaves their other rows standing."""
    return {name: Entry("", difference=difference) for name in names.split()}


def unsupported(names: str, reason: str, way_out: str) -> Row:
    """Names, or whole namespaces, that raise an error."""
    return {name: Entry(UNSUPPORTED, reason=reason, way_out=way_out) for name in names.split()}
