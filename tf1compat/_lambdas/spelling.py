"""Names and constants as source text. Nothing else of a file reaches the source, so its text stays text."""

import keyword
import math

from tf1compat._lambdas.instructions import untranslatable
from tf1compat._lambdas.unmarshal import damaged

#: Starts the names that a translation adds.
OURS = "_tf1_"
#: The function's globals and variables may hide any built-in, as a user's `def slice(x)` does.
BUILTINS = "__import__('builtins')"

#: Python 2's `/`. It is spelled out in the function, so that a model which is saved again needs nothing of ours.
CLASSIC_DIVISION = f"""\
def {OURS}is_whole(value):
    plain = {BUILTINS}
    if plain.isinstance(value, (plain.list, plain.tuple)):
        return False not in [{OURS}is_whole(item) for item in value]
    if not plain.hasattr(value, "dtype"):
        return plain.hasattr(value, "__index__")
    return plain.getattr(value.dtype, "is_integer", False) or plain.getattr(value.dtype, "kind", "f") in "biu"
"""


def name(text: str) -> str:
    # A translation that Python 3.7 saved again is itself translated.
    if text.startswith(OURS):
        text = f"{OURS}_{text}"
    # Python's own name for a comprehension's iterator, and for a parameter that is a tuple.
    if text.startswith("."):
        text = f"{OURS}argument{text[1:]}"
    if not text.isidentifier():
        raise damaged(f"{text[:40]!r} is no name")
    if keyword.iskeyword(text) and text not in ("True", "False", "None"):
        raise untranslatable(f"has the name {text!r}")
    return text


def constant(value: object, is_python2: bool) -> str:
    if type(value) is tuple:
        return "({})".format("".join(f"{constant(item, is_python2)}, " for item in value))
    if isinstance(value, frozenset):
        return f"{{*{constant(tuple(value), is_python2)}}}"
    if isinstance(value, complex):
        return f"{BUILTINS}.complex({constant(value.real, False)}, {constant(value.imag, False)})"
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": "1e999", "-inf": "-1e999", "nan": "(1e999 - 1e999)"}[repr(value)]
    if isinstance(value, bytes) and is_python2:
        if not value.isascii():
            raise untranslatable("has a string that is not ASCII")
        return repr(value.decode())
    if type(value) is int:
        return hex(value)
    if value is None or isinstance(value, (bool, float, str, bytes)):
        return ascii(value)
    # Code is used only by the instruction that makes a function of it.
    return "..."
