"""What Keras's `func_dump` writes: marshalled code as text, the defaults, and the values of the closure."""

import base64
import marshal
import sys
import warnings
from types import CodeType

from tf1compat import errors
from tf1compat._lambdas import instructions, native, translation, unmarshal


def _is_raw(text: str) -> bool:
    """Before 2.1.2, Keras wrote a character for each byte. Later it wrote base64."""
    return "\0" in text


def _as_bytes(text: str) -> bytes:
    if len(text) > unmarshal.MAX_BYTES:
        raise errors.UnsupportedError(f"its byte code has more than {unmarshal.MAX_BYTES} characters")
    try:
        return text.encode("raw_unicode_escape") if _is_raw(text) else base64.b64decode(text)
    except ValueError:
        raise unmarshal.damaged("it is not base64") from None


def as_text(code: CodeType, like: str) -> str:
    data = marshal.dumps(code)
    return data.decode("latin-1") if _is_raw(like) else base64.b64encode(data).decode()


def _inner(code: CodeType) -> CodeType:
    return next(constant for constant in code.co_consts if isinstance(constant, CodeType))


def _recompiled(code: unmarshal.Code) -> CodeType:
    if code.layout > (3, 7):
        raise errors.UnsupportedError(
            "it is byte code of Python 3.8 or later, which only the release that saved it can run, and this is "
            "Python {}.{} (or else the file is damaged)".format(*sys.version_info)
        )
    source = translation.translate(code, instructions.version_of(code))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _inner(_inner(compile(source, "<saved Lambda>", "exec", dont_inherit=True)))
    except SyntaxError as error:
        raise unmarshal.damaged(error.msg) from None


def for_this_python(dump: object) -> object:
    """A dump of the same function that the running Python can load. Nothing in it is run."""
    parts = [dump, None, None] if isinstance(dump, str) else dump
    if not isinstance(parts, (list, tuple)) or len(parts) != 3 or not isinstance(parts[0], str):
        raise unmarshal.damaged("it is not code, defaults and a closure")
    text, defaults, closure = parts
    code = unmarshal.read_code(_as_bytes(text))
    if not all(part is None or isinstance(part, (list, tuple)) for part in (defaults, closure)):
        raise unmarshal.damaged("its defaults or its closure are no list")
    if native.is_native(code):
        return dump
    compiled = _recompiled(code)
    if len(closure or ()) != len(code.free):
        raise unmarshal.damaged("its closure does not fit it")
    values = dict(zip(code.free, closure or ()))
    if values.keys() != set(compiled.co_freevars):
        raise unmarshal.damaged("its closure has a wrong name")
    return (
        as_text(compiled, like=text),
        tuple(defaults) if defaults else None,
        tuple(values[name] for name in compiled.co_freevars) or None,
    )
