"""What the arguments of a call give away: whether it leans on behaviour that NumPy or SciPy has dropped."""

import ast
from typing import Any, Callable, Optional, Tuple

from tf1compat._catalog import python_names as table

# How sure it is that a call needs its adapter.
NO, PERHAPS, YES = range(3)

# What a variable may be known to hold, in the place of a dotted path.
FETCHED = "<fetched>"
PARAMETER = "<parameter>"
NOTHING = "<none>"
SEQUENCE = "<sequence>"
ROWS = "<rows>"  # sequences in a sequence, of lengths unknown
RAGGED = "<ragged>"

Known = Callable[[str], Tuple[str, ...]]

_DISPLAYS = (ast.List, ast.Tuple)
_SCALAR_FUNCTIONS = frozenset("abs bool float index int len max mean min ord round str sum".split())
_SEQUENCE_FUNCTIONS = frozenset("arange array asarray list ones range sorted split tolist tuple zeros".split())
_ITERATORS = frozenset("filter keys map reversed set values zip".split())


def called_name(node: Any) -> str:
    function = getattr(node, "func", None)
    return getattr(function, "id", None) or getattr(function, "attr", "")


def literal(node: Any) -> Any:
    """The value of a literal number, string or truth value; otherwise None."""
    is_literal = type(node).__name__ in ("Constant", "NameConstant", "Num", "Str")
    return getattr(node, node._fields[0]) if is_literal else None


def _is_sequence(node: ast.expr, known: Known) -> bool:
    if isinstance(node, ast.Name):
        return not {SEQUENCE, ROWS, RAGGED}.isdisjoint(known(node.id))
    if isinstance(node, ast.Subscript):
        return isinstance(node.slice, ast.Slice)
    if isinstance(node, ast.BinOp):
        return isinstance(node.left, _DISPLAYS) or isinstance(node.right, _DISPLAYS)
    if isinstance(node, ast.Call):
        return result_of(node, called_name(node)) not in ((), (FETCHED,))
    return isinstance(node, (ast.List, ast.Tuple, ast.ListComp))


def may_be_row(node: ast.expr, known: Known) -> bool:
    """Whether the elements that this expression makes in a loop may be sequences."""
    is_open_call = isinstance(node, ast.Call) and called_name(node) not in (*_SCALAR_FUNCTIONS, "run", "eval")
    return is_open_call or _is_sequence(node, known)


def _literal_shape(node: ast.expr) -> Optional[Tuple[int, ...]]:
    """None if the nested displays are ragged. Whatever is not a display counts as a number."""
    if not isinstance(node, _DISPLAYS):
        return ()
    shapes = {_literal_shape(item) for item in node.elts} or {()}
    inner = shapes.pop()
    return None if shapes or inner is None else (len(node.elts), *inner)


def result_of(call: ast.Call, name: str) -> Tuple[str, ...]:
    """What is known of the result of calling the function or method `name`."""
    if name == "run":
        return (FETCHED,)
    if name == "list" and call.args and called_name(call.args[0]) in ("map", "values", "zip"):
        return (ROWS,)
    is_sequence = name in _SEQUENCE_FUNCTIONS or (call.keywords and call.keywords[-1].arg == "size")
    return (SEQUENCE,) if is_sequence else ()


def holds(node: ast.expr, known: Known) -> str:
    """What is known of an expression's value, if anything."""
    if isinstance(node, ast.Name):
        return next((kind for kind in known(node.id) if kind.startswith("<")), "")
    if isinstance(node, _DISPLAYS):
        if _literal_shape(node) is None:
            return RAGGED
        computed = [item for item in node.elts if not isinstance(item, _DISPLAYS)]
        return ROWS if len(node.elts) > 1 and any(_is_sequence(item, known) for item in computed) else SEQUENCE
    if isinstance(node, ast.ListComp):
        return ROWS if may_be_row(node.elt, known) else SEQUENCE
    if isinstance(node, ast.Call):
        return "".join(result_of(node, called_name(node)))
    return SEQUENCE if _is_sequence(node, known) else ""


def _raggedness(path: str, call: ast.Call, known: Known) -> int:
    makes_array = path.endswith(("array", "asanyarray"))
    if makes_array and (len(call.args) > 1 or any(keyword.arg == "dtype" for keyword in call.keywords)):
        return NO
    kinds = {holds(argument, known) for argument in (*call.args, *(keyword.value for keyword in call.keywords))}
    if RAGGED in kinds:
        return YES
    return PERHAPS if ROWS in kinds or (PARAMETER in kinds and path == "numpy.array") else NO


def _meets(condition: str, call: ast.Call) -> bool:
    keywords = {keyword.arg: keyword.value for keyword in call.keywords}
    if condition == table.ITERATOR:
        first = call.args[0] if call.args else None
        return isinstance(first, (ast.GeneratorExp, ast.Set, ast.SetComp)) or called_name(first) in _ITERATORS
    if condition == table.BUILTIN_TYPE:
        names = [getattr(argument, "id", getattr(argument, "attr", "")) for argument in call.args[1:]]
        return any(name in ("complex", "float", "int") for name in names)
    if condition.startswith(table.WITHOUT):
        given = keywords.get(condition[len(table.WITHOUT) :])
        return given is None or literal(given) == ""
    if condition == "copy":
        return literal(keywords.get("copy")) in (False, 0)
    return condition == table.ALWAYS or condition in keywords


def needs_adapter(path: str, call: Optional[ast.Call], known: Known) -> int:
    conditions = table.NAMES[path].when
    if call is None:
        return YES if any(condition.startswith((table.ALWAYS, table.WITHOUT)) for condition in conditions) else NO
    if path in ("numpy.genfromtxt", "numpy.loadtxt") and len(call.args) > 1:
        return YES  # the dtype, by position
    if any(_meets(condition, call) for condition in conditions):
        return YES
    return _raggedness(path, call, known) if table.RAGGED in conditions else NO
