"""The source and the signature of each public function and class."""

import contextlib
import enum
import functools
import inspect
import re
import textwrap
from pathlib import Path

NAMES = Path(__file__).resolve().parents[2] / "tf1compat" / "_catalog" / "public-1.15.txt"
_V2 = re.compile(r"((bitwise|image|linalg|math|nn|random|sparse|strings)\.)?[a-z]\w+")


def find(tf, path):
    return functools.reduce(getattr, path.split("."), tf)


def default_text(value):
    """A default as source text, or "..." if it has none that every release shares."""
    if type(value).__name__ == "DType":
        return f"tf.{value.name}"
    items = value if isinstance(value, (list, tuple)) else [value]
    return repr(value) if all(type(item) in (type(None), bool, int, float, str) for item in items) else "..."


def _innermost(thing):
    while hasattr(thing, "_tf_decorator") and not isinstance(thing, type):
        thing = thing._tf_decorator.decorated_target
    return inspect.unwrap(thing)


def _parameters(signature):
    """As in a `def`, but without annotations."""
    stars = {inspect.Parameter.VAR_POSITIONAL: "*", inspect.Parameter.VAR_KEYWORD: "**"}
    return [
        stars.get(each.kind, "") + name + ("" if each.default is each.empty else f"={default_text(each.default)}")
        for name, each in signature.parameters.items()
    ]


def _source(thing):
    thing = _innermost(thing)
    if isinstance(thing, type):
        # Finding a class in its file takes a parse of the whole file.
        methods = [member for _, member in sorted(vars(thing).items()) if inspect.isfunction(member)]
        return "\n".join(map(_source, methods))
    try:
        return textwrap.dedent(inspect.getsource(thing))
    except (OSError, TypeError):
        return ""


def _describe(thing, has_source):
    signature = inspect.signature(thing)
    annotations = [signature.return_annotation, *(each.annotation for each in signature.parameters.values())]
    return {
        "parameters": _parameters(signature),
        "is_annotated": any(annotation is not signature.empty for annotation in annotations),
        "source": _source(thing) if has_source else "",
    }


def _members(kind):
    """The parameters of the constructor and of each public method. None for any other public attribute."""
    found = {}
    for name in ["__init__", *(name for name in dir(kind) if name[0] != "_")]:
        member = inspect.getattr_static(kind, name, None)
        member = getattr(kind, name) if isinstance(member, staticmethod) else member
        found[name] = _parameters(inspect.signature(member)) if inspect.isfunction(member) else None
    return found


def take(tf):
    """For each path: its parameters and source, whether it is annotated, its first path, and a class's members."""
    found, first_paths = {}, {}
    public = sorted(NAMES.read_text().split(), key=lambda path: (path.count("."), path))
    # absl's flags are not TensorFlow's.
    public = [path for path in public if "flags." not in path]
    for path in [*public, *(f"compat.v2.{path}" for path in public if _V2.fullmatch(path))]:
        with contextlib.suppress(AttributeError, ValueError, TypeError):
            thing = find(tf, path)
            is_class = isinstance(thing, type) and not issubclass(thing, enum.Enum)
            if is_class or inspect.isfunction(thing):
                found[path] = _describe(thing, has_source=not path.startswith(("raw_ops.", "compat.v2.")))
                found[path]["first_path"] = first_paths.setdefault(thing, path)
                found[path]["members"] = _members(thing) if is_class else None
    return found
