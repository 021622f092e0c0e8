"""Follows NumPy's values through a file, to find the places where a later release computes or prints otherwise."""

import ast
from typing import Any, Callable, Dict, Optional, Tuple

from tf1compat._scan import calls
from tf1compat._scan.scopes import Paths, Scope

# What is known of a value.
ARRAY = "array"
FLOAT32 = "float32"
SMALL = "small"  # an array of integers of 8 or 16 bits
SMALL_ITEM = "small item"
SCALAR = "scalar"
FLOAT64 = "float64"  # a scalar, if what it was computed from was one
CONSTANT = "constant"  # surely a float64 scalar
FETCHED = "fetched"
BOXED = "boxed"  # a list, tuple or dict of scalars
SMALL_BOXED = "small boxed"
COO = "coo"
TENSOR = "tensor"
LOADED = "loaded"  # by np.load, without allow_pickle

SMALL_INTEGERS = "arithmetic with a small integer"
SCALAR_ARITHMETIC = "arithmetic with a NumPy scalar"
SCALARS_AS_TEXT = "NumPy scalars as text"
SPARSE_ORDER = "the order of a COO matrix's entries"
PICKLED_LOAD = "np.load of a pickle"

_DEPTH = 5
_DTYPES = {
    **dict.fromkeys("byte i1 i2 int16 int8 short u1 u2 ubyte uint16 uint8 ushort B".split(), SMALL),
    **dict.fromkeys("f f2 f4 float16 float32 half single".split(), FLOAT32),
}
_ITEMS = {ARRAY: SCALAR, BOXED: SCALAR, FETCHED: FETCHED, FLOAT32: SCALAR, SMALL: SMALL_ITEM, SMALL_BOXED: SMALL_ITEM}
_ITEMS.update({SMALL_ITEM: SMALL_ITEM, SCALAR: SCALAR})  # it was a row
_ARRAYS = (ARRAY, FLOAT32, SMALL)
_SCALARS = (CONSTANT, FETCHED, FLOAT64, SCALAR, SMALL_ITEM)
_BOXES = (BOXED, SMALL_BOXED)
_WATCHED = frozenset([CONSTANT, FLOAT64, SMALL, SMALL_ITEM])
_BY_RANK = (TENSOR, COO, FLOAT32, SMALL, ARRAY, FETCHED, SMALL_ITEM, CONSTANT, FLOAT64, SCALAR)
_FUNCTIONS = frozenset("cos exp float64 log log10 log2 power sin sqrt square tanh".split())
_REDUCTIONS = frozenset("argmax argmin average mean median norm percentile prod std sum var".split())
_EXTREMES = frozenset("amax amin max min".split())
_KEEPING = frozenset("array asarray clip copy flatten ravel reshape sort squeeze transpose unique".split())
_NO_ARRAYS = frozenset("dtype finfo iinfo ndim RandomState randint shape size".split())
_GROWING = (ast.Add, ast.LShift, ast.Mult, ast.Pow, ast.Sub)
_DISPLAYS = (ast.List, ast.Set, ast.Tuple)
_COMPREHENSIONS = (ast.DictComp, ast.GeneratorExp, ast.ListComp)
_TELLING = frozenset([ast.Attribute, ast.BinOp, ast.Call, ast.Dict, ast.Subscript, *_DISPLAYS, *_COMPREHENSIONS])
#: Calls that turn their arguments into text, or may.
_WRITERS = frozenset("debug format info pprint print repr str".split())


def _dtype(node: ast.expr) -> str:
    name = getattr(node, "attr", None) or getattr(node, "id", None) or calls.literal(node)
    return _DTYPES.get(name.lstrip("<>="), "") if isinstance(name, str) else ""


def allows_pickle(load: ast.Call) -> bool:
    return len(load.args) > 2 or any(keyword.arg in ("allow_pickle", None) for keyword in load.keywords)


def _boxed(item: str) -> str:
    return SMALL_BOXED if item == SMALL_ITEM else BOXED if item in (*_SCALARS, *_BOXES) else ""


class Numbers:
    """One per file. `paths_of` resolves a name in the scope at hand."""

    def __init__(self, paths_of: Callable[[ast.expr], Paths]) -> None:
        self._paths_of = paths_of
        self._attributes: Dict[str, str] = {}
        self._functions: Dict[str, ast.FunctionDef] = {}
        self._results: Dict[str, str] = {}
        self._passed: Dict[Tuple[str, int], str] = {}

    def kind(self, node: Any, scope: Scope, depth: int = _DEPTH) -> str:
        form = type(node)
        if form is ast.Name:
            holder: Optional[Scope] = scope
            while holder is not None and node.id not in holder.numbers and node.id not in holder.aliases:
                holder = holder.parent
            return holder.numbers.get(node.id, "") if holder else ""
        if form not in _TELLING or not depth:
            return ""
        if form is ast.Call:
            return self._of_call(node, scope, depth - 1)
        if form is ast.BinOp:
            kinds = self.kind(node.left, scope, depth - 1), self.kind(node.right, scope, depth - 1)
            found = next((kind for kind in _BY_RANK if kind in kinds), "") if any(kinds) else ""
            if found in (SMALL, SMALL_ITEM) and type(node.op) is ast.Div:
                return ARRAY if found == SMALL else SCALAR
            is_scaled = found == CONSTANT and calls.literal(node.left) is calls.literal(node.right) is None
            return "" if is_scaled else found
        if form is ast.Subscript:
            whole = self.kind(node.value, scope, depth - 1)
            return whole and (whole if ast.Slice in map(type, ast.walk(node.slice)) else _ITEMS.get(whole, ""))
        if form is ast.Attribute:
            return self.kind(node.value, scope, depth - 1) if node.attr == "T" else self._attributes.get(node.attr, "")
        if form in _DISPLAYS or form is ast.Dict:
            items = node.values if form is ast.Dict else node.elts
            return max([_boxed(self.kind(item, scope, depth - 1)) for item in items[:8]], default="")
        inner = Scope(scope)
        for loop in node.generators:
            self.iterate(loop.target, loop.iter, inner, depth - 1)
        return _boxed(self.kind(node.value if form is ast.DictComp else node.elt, inner, depth - 1))

    def _of_call(self, call: Any, scope: Scope, depth: int) -> str:
        name, path = calls.called_name(call), "".join(self._paths_of(call.func)[:1])
        if path.startswith("tensorflow."):
            return TENSOR
        if name in ("coo_matrix", "tocoo"):
            return COO
        if name == "imread":
            return SMALL
        if path.startswith("numpy."):
            return self._of_numpy(name, call, scope, depth)
        if type(call.func) is ast.Attribute:
            return self._of_method(name, call, scope, depth)
        if name in self._functions:
            return self._result_of(name, scope)
        first = self.kind(call.args[0], scope, depth) if call.args else ""
        if name in ("dict", "list", "set", "sorted", "tuple", "zip"):
            return _boxed(_ITEMS.get(first, ""))
        if name in ("max", "min", "sum"):
            return _ITEMS.get(first, "")
        return first if name in ("abs", "round") else ""

    def _of_numpy(self, name: str, call: ast.Call, scope: Scope, depth: int) -> str:
        if name == "load":
            return "" if allows_pickle(call) else LOADED
        dtypes = [*call.args[1:], *(keyword.value for keyword in call.keywords if keyword.arg == "dtype")]
        declared = next(filter(None, map(_dtype, dtypes)), "")
        if declared:
            return declared
        if name in ("array", "asarray") and dtypes:
            return ARRAY
        first = self.kind(call.args[0], scope, depth) if call.args else ""
        is_number = bool(call.args) and calls.literal(call.args[0]) is not None
        if name in _DTYPES:
            return _ITEMS[_DTYPES[name]] if is_number or first in _SCALARS else _DTYPES[name]
        if name in _FUNCTIONS:
            return CONSTANT if is_number else first if first in (ARRAY, FLOAT32, FETCHED) else FLOAT64
        if name in _REDUCTIONS or name in _EXTREMES:
            return self._reduced(name, first, len(call.args) + len(call.keywords) > 1)
        if name in ("int32", "int64"):
            return SCALAR
        if name in _KEEPING and first in _ARRAYS:
            return first
        is_picture = bool(call.args) and calls.called_name(call.args[0]) in ("convert", "open")
        return SMALL if is_picture else "" if name in _NO_ARRAYS else ARRAY

    def _of_method(self, name: str, call: Any, scope: Scope, depth: int) -> str:
        if name in ("eval", "run"):
            return FETCHED
        owner = self.kind(call.func.value, scope, depth)
        if name == "astype":
            dtypes = [*call.args[:1], *(keyword.value for keyword in call.keywords)]
            return COO if owner == COO else next(filter(None, map(_dtype, dtypes)), ARRAY)
        if owner in (*_ARRAYS, FETCHED) and (name in _REDUCTIONS or name in _EXTREMES):
            return self._reduced(name, owner, bool(call.args or call.keywords))
        return owner if name in _KEEPING else ""

    @staticmethod
    def _reduced(name: str, whole: str, has_axis: bool) -> str:
        if has_axis:
            return whole if whole == FLOAT32 else ARRAY
        if name in _EXTREMES:
            return _ITEMS.get(whole, SCALAR)
        return SCALAR if whole in (FLOAT32, FETCHED) else FLOAT64

    def _result_of(self, name: str, scope: Scope) -> str:
        """By the function's outermost statements."""
        if name not in self._results:
            self._results[name] = ""  # for one that calls itself
            inner = Scope(scope.module)
            for outer in self._functions[name].body:
                for statement in outer.body if isinstance(outer, ast.With) else [outer]:
                    if isinstance(statement, ast.Assign):
                        self.assign(statement.targets[0], statement.value, inner)
                    elif isinstance(statement, ast.Return):
                        self._results[name] = self.kind(statement.value, inner)
        return self._results[name]

    def _bind(self, target: Any, kind: str, scope: Scope) -> None:
        if type(target) is ast.Name:
            scope.numbers[target.id] = kind
        elif type(target) is ast.Attribute and getattr(target.value, "id", "") == "self":
            self._attributes[target.attr] = kind
        for part in getattr(target, "elts", ()):
            self._bind(part, _ITEMS.get(kind, ""), scope)

    def assign(self, target: Any, value: Any, scope: Scope) -> None:
        if type(target) is type(value) is ast.Tuple and len(target.elts) == len(value.elts):
            for part, kind in zip(target.elts, [self.kind(item, scope) for item in value.elts]):
                self._bind(part, kind, scope)
        else:
            self._bind(target, self.kind(value, scope), scope)

    def iterate(self, target: Any, source: Any, scope: Scope, depth: int = _DEPTH) -> None:
        name, parts = calls.called_name(source), getattr(target, "elts", ())
        if parts and name in ("enumerate", "zip"):
            for part, each in zip(parts[name == "enumerate" :], source.args):
                self.iterate(part, each, scope, depth)
        else:
            self._bind(target, _ITEMS.get(self.kind(source, scope, depth), ""), scope)

    def define(self, function: ast.FunctionDef) -> None:
        self._functions[function.name] = function

    def enter(self, function: ast.FunctionDef, scope: Scope) -> None:
        for index, parameter in enumerate(function.args.args if self._passed else ()):
            scope.numbers[parameter.arg] = self._passed.get((function.name, index), "")

    def forget_trees(self) -> None:
        self._functions.clear()

    def in_call(self, call: Any, name: str, scope: Scope) -> Optional[str]:
        """The change that shows in a call, if any."""
        if name in self._functions and type(call.func) is ast.Name:
            for index, argument in enumerate(call.args):
                kind = self.kind(argument, scope)
                if kind:
                    self._passed[name, index] = kind
        elif name in ("astype", "sum_duplicates"):
            return SPARSE_ORDER if self.kind(getattr(call.func, "value", None), scope) == COO else None
        elif name == "item" and not call.args:
            return PICKLED_LOAD if self.kind(getattr(call.func, "value", None), scope) == LOADED else None
        elif name in _WRITERS:
            kinds = [self.kind(argument, scope) for argument in call.args]
            is_shown = any(kind in _BOXES or (name == "repr" and kind in _SCALARS) for kind in kinds)
            return SCALARS_AS_TEXT if is_shown else None
        elif name == "sum" and call.args and type(call.func) is ast.Name and not self._paths_of(call.func):
            return SMALL_INTEGERS if self.kind(call.args[0], scope) in (SMALL, SMALL_BOXED, SMALL_ITEM) else None
        elif name == "append" and len(call.args) == 1 and type(getattr(call.func, "value", None)) is ast.Name:
            box = _boxed(self.kind(call.args[0], scope))
            if box:
                (scope.holder(call.func.value.id) or scope).numbers[call.func.value.id] = box
        return None

    def in_field(self, field: ast.FormattedValue, scope: Scope) -> Optional[str]:
        kind = self.kind(field.value, scope)
        return SCALARS_AS_TEXT if kind in _BOXES or (field.conversion == ord("r") and kind in _SCALARS) else None

    def in_arithmetic(self, left: Any, operator: ast.operator, right: Any, scope: Scope) -> Optional[str]:
        values = calls.literal(left), calls.literal(right)
        if isinstance(values[0], str):
            shown = _SCALARS + _BOXES if "%r" in values[0] else _BOXES
            is_spread = type(right) is ast.Tuple or calls.called_name(right) == "tuple" or "%(" in values[0]
            items = getattr(right, "elts", ()) if is_spread else [right]
            is_text = type(operator) is ast.Mod and ("%s" in values[0] or "%r" in values[0])
            return SCALARS_AS_TEXT if is_text and any(self.kind(item, scope) in shown for item in items) else None
        kinds = self.kind(left, scope, _DEPTH - 2), self.kind(right, scope, _DEPTH - 2)
        if _WATCHED.isdisjoint(kinds):
            return None
        for kind, other, value in ((kinds[0], kinds[1], values[1]), (kinds[1], kinds[0], values[0])):
            if kind == SMALL_ITEM and isinstance(operator, _GROWING) and not other and not isinstance(value, float):
                return SMALL_INTEGERS
            if kind == SMALL and isinstance(operator, _GROWING) and isinstance(value, int) and value > 255:
                return SMALL_INTEGERS
            if kind == FLOAT64 and other in (FLOAT32, FETCHED):
                return SCALAR_ARITHMETIC
            if kind == CONSTANT and value is None and other in ("", FLOAT32, FETCHED):
                return SCALAR_ARITHMETIC
        return None
