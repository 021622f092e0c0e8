"""What TensorFlow's neighbours and Python itself have lost since the days of TensorFlow 1.

The run-time repairs, the hints, `scan` and `migrate` all read these tables. The rows are in one file for each library.
"""

from typing import Optional, Tuple

from tf1compat._catalog.python_names import of_numpy, of_others, of_pandas, of_python2, of_python3, of_scipy, of_sklearn  # noqa: F401
from tf1compat._catalog.python_names.tables import (  # noqa: F401
    ALWAYS,
    BUILTIN_TYPE,
    ITERATOR,
    MEMBERS,
    MODULES,
    NAMES,
    OURS,
    RAGGED,
    WITHOUT,
)  # noqa: F401
from tf1compat._catalog.rows import SUPPLIED, Entry

#: The packages that have rows and are not part of Python.
PACKAGES = frozenset("PIL gast h5py numba numpy pandas scipy sklearn tensorboard yaml".split())

# fmt: off

#: Every other name at the top of SciPy was NumPy's.
SCIPY_OWN = frozenset("""LowLevelCallable cluster constants datasets differentiate fft fftpack integrate interpolate io
    linalg misc ndimage odr optimize show_config signal sparse spatial special stats test version""".split())

#: All that these hollowed modules have left.
_KEPT = {
    "numpy.lib": """Arrayterator NumpyVersion add_docstring add_newdoc array_utils format introspect mixins recfunctions
        scimath user_array""",
    "numpy.lib.npyio": "DataSource NpzFile",
    "numpy.lib.stride_tricks": "as_strided sliding_window_view",
}

#: Code tells Python 2 by these modules' names, so they get no overlay: their rows are repaired in the syntax tree.
NEVER_OVERLAID = frozenset(["os", "sys"])

#: What `from module import *` did not bring, and so must not hide a builtin or an earlier import.
NOT_STARRED = {
    "numpy": "abs bool complex float int long max min object pow round str sys unicode warnings",
    "string": "find join lower lstrip replace rstrip split strip upper",
}

#: Removed attributes of objects: whose they were, and what to write instead.
METHODS = {
    "tostring": ("ndarray", ".tobytes()"),
    "fromstring": ("array.array", ".frombytes()"),
    "itemset": ("ndarray", "a[index] = value"),
    "newbyteorder": ("ndarray", "a.view(a.dtype.newbyteorder())"),
    "ptp": ("ndarray", "numpy.ptp(a)"),
    "A": ("spmatrix", ".toarray()"),
    "H": ("spmatrix", ".conj().T"),
    "isAlive": ("Thread", ".is_alive()"),
    "getchildren": ("Element", "list(element)"),
    "getiterator": ("Element", ".iter()"),
    "readfp": ("ConfigParser", ".read_file()"),
    "assertEquals": ("TestCase", ".assertEqual()"),
    "assertNotEquals": ("TestCase", ".assertNotEqual()"),
    "assertAlmostEquals": ("TestCase", ".assertAlmostEqual()"),
    "assertRaisesRegexp": ("TestCase", ".assertRaisesRegex()"),
    "assertRegexpMatches": ("TestCase", ".assertRegex()"),
    "assert_": ("TestCase", ".assertTrue()"),
    "has_key": ("dict", "key in table"),
    **{f"{how}{what}": ("dict", f".{what}()") for how in ("iter", "view") for what in ("items", "keys", "values")},
    "xreadlines": ("file", "iter(file)"),
}
#: Modes of `open` that Python 3.11 dropped.
UNIVERSAL_MODES = {"U": "r", "rU": "r", "Ur": "r", "rbU": "rb", "rUb": "rb", "rtU": "rt"}
#: Those of Python 2, by which code also tells that it runs there.
PYTHON2_METHODS = frozenset("has_key iteritems iterkeys itervalues viewitems viewkeys viewvalues xreadlines".split())
#: What else code that is translated from Python 2 gets as it was there: builtins, attributes, and special methods.
PYTHON2_BUILTINS = frozenset("chr filter input map open ord print range round sorted zip".split())
PYTHON2_ATTRIBUTES = PYTHON2_METHODS | frozenset("""ceil choice decode div divide dump encode floor func_code
    func_defaults func_doc func_globals func_name im_func im_self items keys load loads message
    next randint randrange sample shuffle sort values""".split())
PYTHON2_PROTOCOLS = frozenset("__cmp__ __eq__ __nonzero__ __unicode__ next".split())

# fmt: on


def home_of(module: str, name: str) -> str:
    """The module that now has what `module` lacks, if any."""
    if module == "scipy":
        return "" if name in SCIPY_OWN or name.startswith("_") else "numpy"
    return MODULES[module].target if module in MODULES else ""


def _in_module(module: str, name: str) -> Tuple[str, Optional[Entry]]:
    row, path = MODULES[module], f"{module}.{name}"
    if not name or not row.alias:
        return module, None if row.repair else row
    at_home = NAMES.get(f"{row.target}.{name}")
    if at_home is not None and not at_home.repair:
        return path, at_home
    if row.repair and (module not in _KEPT or name in _KEPT[module].split()):
        return path, None
    return path, row._replace(repair="", alias=f"{row.target}.{name}")


def lookup(path: str) -> Tuple[str, Optional[Entry]]:
    """The leading part of `path` that was removed or changed, and its fate. No fate: the path needs nothing."""
    parts = path.split(".")
    for length in range(len(parts), 0, -1):
        prefix = ".".join(parts[:length])
        if prefix in NAMES:
            return prefix, NAMES[prefix]
        if prefix in MODULES:
            return _in_module(prefix, "".join(parts[length : length + 1]))
    if parts[0] == "scipy" and len(parts) > 1 and home_of("scipy", parts[1]):
        in_numpy = f"numpy.{parts[1]}"
        row = NAMES.get(in_numpy)
        return f"scipy.{parts[1]}", row if row and not row.repair else Entry(SUPPLIED, alias=in_numpy)
    return path, None
