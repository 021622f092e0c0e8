"""One line of advice for the errors that no repair can prevent."""

import re
from traceback import walk_tb
from typing import Optional

from tf1compat._catalog import python_names as table
from tf1compat._neighbours import releases
from tf1compat._neighbours.source import PYTHON2_MARK

_PYTHON2 = "This looks like Python 2 code: run it with `python -m tf1compat run --python2`."
_BYTES = "Python 3 keeps text and bytes apart: open text files without 'b', and .decode() what a session fetches."
_OLD_PICKLE = "If Python 2 wrote this pickle, load it with encoding='latin1'."
_PICKLES = "Loading pickles can run any code. If you trust the file, use `tf1compat run --allow-pickle`."
_INCLUDE = "{} is restored for your own code only: if an old library needs it, add --include PACKAGE."

_BY_MESSAGE = [
    (r"has no attribute '(next|func_name|im_func)'", _PYTHON2),
    (r"'dict_(keys|values|items)' object (is not subscriptable|does not support|has no attribute)", _PYTHON2),
    (r"'(map|filter|zip)' (object is not subscriptable|object has no attribute|has no len)", _PYTHON2),
    (r"'range' object (does not support item|doesn't support item|has no attribute)", _PYTHON2),
    (r"unsupported operand type\(s\) for \+: .*'(range|dict_\w+|map|zip)'|concatenate list \(not \"range", _PYTHON2),
    (r"unsupported operand type\(s\) for >>: 'builtin_function_or_method'", _PYTHON2),
    (r"'str' object has no attribute 'decode'", "The text is already decoded: drop .decode(), or use --python2."),
    (
        r"'(numpy\.)?float(64)?' object cannot be interpreted as an integer|indices must be integers.*(float|None)",
        "In Python 2, `/` on integers gave an integer: write `//`, or run Python 2 code with --python2.",
    ),
    (r"not supported between instances of .*'NoneType'", "Only Python 2 could order None: start from -inf or inf."),
    (r"a bytes-like object is required, not 'str'|should return strings, not bytes|must be str, not bytes", _BYTES),
    (r"'ascii' codec can't decode byte|unpickling a python object failed", _OLD_PICKLE),
    (
        r"only supports (the )?NHWC",
        "For channels first on a CPU, set the environment variable TF_ENABLE_ONEDNN_OPTS=1.",
    ),
    (r"when allow_pickle=False|contains pickled \(object\) data", _PICKLES),
    (
        r"only 0-dimensional arrays can be converted to Python scalars",
        "NumPy no longer takes an array of one element for a number: use array.item().",
    ),
    (r"inhomogeneous shape", "NumPy no longer makes ragged arrays unasked: use np.array(rows, dtype=object)."),
    (
        r"^setting an array element with a sequence\.?$",
        "NumPy no longer stores an array of one element as a number: use array.item().",
    ),
    (r"Python integer -?\d+ out of bounds for", "NumPy 2 no longer widens or wraps integers: cast with .astype first."),
    (r"truth value of an empty array", "An empty array was false in NumPy 1: test array.size instead."),
    (
        r"only integers, slices \(`:`\)",
        "Index with a tuple, not a list, of slices. If the index is a quotient, write `//` or use --python2.",
    ),
    (r"data type '(Bool|U?Int\d*|Float\d*|Complex\d*)' not understood", "Spell the dtype in lower case."),
    (r"(assignment destination|array) is read-only", "If pandas gave this array, take a .copy() of it."),
    (r"Descriptors cannot (not )?be created directly", _INCLUDE.format("An old _pb2.py file")),
    (r"load\(\) missing 1 required positional argument: 'Loader'", _INCLUDE.format("yaml.load without a Loader")),
    (r"No module named '(scipy|PIL)'", "Run `pip install scipy pillow`."),
]

_MISSING_NAME = [
    r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'",
    r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'",
    r"No module named '(?P<module>[\w.]+)'",
    r"`np\.(?P<name>\w+)` was removed",
]


def _about_a_name(message: str) -> Optional[str]:
    for pattern in _MISSING_NAME:
        match = re.search(pattern, message)
        if match:
            parts = match.groupdict()
            asked = ".".join(filter(None, [parts.get("module", "numpy"), parts.get("name")]))
            asked = asked.replace(f"{table.OURS}old_", "")
            path, row = table.lookup(asked)
            if row is not None and row.is_unsupported:
                return f"{path} was removed. {row.way_out}"
            if row is not None and (asked in table.NAMES or asked in table.MODULES):
                return f"{_INCLUDE.format(path)} {releases.SETUP}"
    return None


def _python2_is_on(error: BaseException) -> bool:
    traceback = error.__traceback__
    while traceback is not None and PYTHON2_MARK not in traceback.tb_frame.f_globals:
        traceback = traceback.tb_next
    return traceback is not None


def _about_a_message(error: BaseException) -> Optional[str]:
    """The user's own code parses a frozen graph, so only its variables know the file."""
    names = []
    for frame, _ in walk_tb(error.__traceback__):
        files = [value for value in frame.f_locals.values() if re.search("File|Reader", type(value).__name__)]
        names += [name for name in (getattr(file, "name", None) for file in files) if isinstance(name, str)]
    if not names:
        return None
    return f"{names[-1]} is truncated or damaged, or holds something else. Copy or download it again."


def hint(error: BaseException) -> Optional[str]:
    """The line to print after an uncaught error, if its cause is a known change."""
    if not isinstance(error, Exception):
        return None
    try:
        message = str(error)
    except Exception:
        return None
    if type(error).__name__ == "DecodeError" and "protobuf" in type(error).__module__:
        return _about_a_message(error)
    advice = _about_a_name(message) if isinstance(error, (AttributeError, ImportError)) else None
    if advice is None:
        advice = next((advice for pattern, advice in _BY_MESSAGE if re.search(pattern, message)), None)
    if advice is not None and "--python2" in advice and _python2_is_on(error):
        return None
    if advice is None:
        return releases.hint(error, message)
    return f"{advice} {releases.SETUP}" if re.search("NumPy|pandas", advice) else advice
