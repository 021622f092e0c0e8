"""Routes the places where bytes may meet text, in code from Python 2, through `python2_strings`.

Subscripts, sums and loops are too common to route them all. They are routed where the file shows that a value may
come from something that gives bytes.
"""

import ast
from typing import Any, Iterator, Optional, Set, Tuple

from tf1compat._neighbours.trees import RUNTIME, expression, key_of, last_name, placed, runtime_call, string_of

_GIVE_BYTES = frozenset(
    """BytesIO GzipFile SerializeToString as_bytes b64decode b64encode check_output chr communicate decompress digest
    encode extractfile getvalue pack read readline readlines recv tobytes tostring unpack urlopen""".split()
)
_FETCHES = frozenset(["eval", "run"])
_FINDING = frozenset("count get has_key index pop remove setdefault".split())
_OF_STRINGS = "endswith find lstrip partition replace rfind rpartition rsplit rstrip split startswith strip".split()
_MIXING = """BytesIO b64encode compress crc32 dumps findall finditer frombuffer fromstring match md5 search sendall sha1
    sha256 sub subn unpack update urlsafe_b64encode write""".split()
_ITERATING = frozenset("Counter enumerate frozenset list set sorted tuple zip".split())
_OF_SETS = frozenset("difference intersection isdisjoint issubset issuperset symmetric_difference union".split())
#: A function's name, and what in `python2_strings` calls it.
_ROUTES = {
    **dict.fromkeys([*_OF_STRINGS, *_MIXING], "mixing"),
    **dict.fromkeys(["dump", "join", "writelines"], "consuming"),
    **dict.fromkeys(["DictReader", "DictWriter", "reader", "writer"], "with_text_file"),
}


def _value(node: ast.AST) -> object:
    is_literal = type(node).__name__ in ("Bytes", "Constant", "NameConstant", "Num", "Str")
    return getattr(node, node._fields[0]) if is_literal else node


def _is_string(node: ast.AST) -> bool:
    return isinstance(_value(node), (str, bytes))


def _is_no_string(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        return not isinstance(node.op, (ast.Add, ast.Mod, ast.Mult)) or (
            not isinstance(node.op, ast.Mult) and _is_no_string(node.left)
        )
    if isinstance(node, ast.Call):
        return last_name(node.func) in ("float", "int", "len", "ord", "type")
    return isinstance(node, ast.UnaryOp) or not isinstance(_value(node), (ast.AST, str, bytes))


def _is_number(node: ast.AST) -> bool:
    return not isinstance(node, ast.BinOp) and _is_no_string(node)


def _bindings(tree: ast.Module) -> Iterator[Tuple[Any, ast.AST]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign):
            yield from ((target, node.value) for target in node.targets)
        elif isinstance(node, ast.AugAssign):
            yield node.target, node.value
        elif isinstance(node, (ast.For, ast.comprehension)):
            yield node.target, node.iter
        elif isinstance(node, ast.withitem) and node.optional_vars:
            yield node.optional_vars, node.context_expr


class _Origins:
    """Which expressions may hold bytes, going by the names in them."""

    def __init__(self, tree: ast.Module, functions: frozenset) -> None:
        self.names: Set[str] = set(functions)
        waiting = [(target, self._names_in(value)) for target, value in _bindings(tree)]
        while True:
            reached = [target for target, names in waiting if not names.isdisjoint(self.names)]
            if not reached:
                return
            waiting = [(target, names) for target, names in waiting if names.isdisjoint(self.names)]
            stored = [part for target in reached for part in ast.walk(target)]
            self.names.update(last_name(part) for part in stored if isinstance(getattr(part, "ctx", 0), ast.Store))
            self.names.discard("")

    @staticmethod
    def _names_in(node: ast.AST) -> Set[str]:
        """Bytes that are written out, and a file in binary mode, count as a call of `read`."""
        names, waiting = set(), [node]
        while waiting:
            part = waiting.pop()
            is_binary = isinstance(_value(part), bytes) or _value(part) in ("rb", "rb+", "r+b")
            names.add("read" if is_binary else last_name(part))
            waiting += [] if _is_no_string(part) else ast.iter_child_nodes(part)
        return names

    def reach(self, node: ast.AST) -> bool:
        return not self.names.isdisjoint(self._names_in(node))


class Mixer(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        self.read = _Origins(tree, _GIVE_BYTES)
        self.fetched = _Origins(tree, _GIVE_BYTES | _FETCHES)
        self.patterns = _Origins(tree, frozenset(["re"]))
        self.reads_bytes = self.read.reach(tree)

    @staticmethod
    def _call(function: str, where: ast.AST, *arguments: ast.expr) -> ast.Call:
        call = expression(f"{RUNTIME}.strings.{function}()", where)
        call.args = list(arguments)
        return call

    @staticmethod
    def _members(node: ast.expr) -> ast.Call:
        return runtime_call("sets.members", node, node)

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        left, right = node.left, node.comparators[0]
        function = {ast.Eq: "equal", ast.NotEq: "unequal", ast.In: "is_in", ast.NotIn: "is_in"}.get(type(node.ops[0]))
        is_plain = function is None or len(node.ops) > 1 or _is_no_string(left) or _is_no_string(right)
        self.generic_visit(node)
        if is_plain:
            return node
        call = self._call(str(function), node, node.left, node.comparators[0])
        return ast.copy_location(ast.UnaryOp(ast.Not(), call), node) if isinstance(node.ops[0], ast.NotIn) else call

    def _joins(self, left: ast.expr, right: ast.expr) -> bool:
        if _is_no_string(left) or _is_no_string(right):
            return False
        return _is_string(left) or _is_string(right) or self.read.reach(left) or self.read.reach(right)

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        function: Optional[str] = None
        if isinstance(node.op, ast.Add) and self._joins(node.left, node.right):
            function = "add"
        elif isinstance(node.op, ast.Mod) and not _is_no_string(node.left):
            if _is_string(node.left) or isinstance(node.right, ast.Tuple) or self.fetched.reach(node.right):
                function = "interpolate"
        sides = (node.left, node.right)
        may_be_sets = isinstance(node.op, (ast.BitAnd, ast.BitOr, ast.BitXor, ast.Sub)) and self.reads_bytes
        may_be_sets = may_be_sets and any(map(self.read.reach, sides)) and not any(map(_is_number, sides))
        self.generic_visit(node)
        if may_be_sets:
            node.left = self._members(node.left)
        return self._call(function, node, node.left, node.right) if function else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        is_joined = isinstance(node.op, ast.Add) and isinstance(node.target, ast.Name) and self.read.reach(node)
        is_joined = is_joined and not _is_no_string(node.value)
        self.generic_visit(node)
        if not is_joined:
            return node
        name = last_name(node.target)
        total = self._call("add_in_place", node, expression(name, node.target), node.value)
        return ast.copy_location(ast.Assign(targets=[node.target], value=total), node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        key = key_of(node)
        is_slice = "Slice" in type(key).__name__ or isinstance(key, ast.Tuple)
        may_be_string = not _is_no_string(key) and (self.fetched.reach(key) or (self.reads_bytes and _is_string(key)))
        is_routed = not is_slice and (may_be_string or self.read.reach(node.value))
        self.generic_visit(node)
        if is_routed:
            node.value = self._call("keyed", node.value, node.value)
        return node

    def visit_For(self, node: Any) -> ast.AST:
        is_routed = self.read.reach(node.iter)
        self.generic_visit(node)
        if is_routed:
            node.iter = self._call("characters", node.iter, node.iter)
        return node

    visit_comprehension = visit_For

    def _route_operands(self, node: Any) -> None:
        name, owner = last_name(node.func), getattr(node.func, "value", None)
        if name in _ITERATING:
            node.args = [
                self._call("characters", item, item)
                if not isinstance(item, ast.Starred) and self.read.reach(item)
                else item
                for item in node.args
            ]
        elif owner and name in _OF_SETS and self.read.reach(node):
            node.func.value = self._members(owner)
        elif owner and name == "split" and self.patterns.reach(owner):
            node.func.value = self._call("splitting", owner, owner)

    def visit_Call(self, node: Any) -> ast.expr:
        self.generic_visit(node)
        self._route_operands(node)
        if last_name(getattr(node.func, "value", node)) == RUNTIME:
            return node
        name, is_method = last_name(node.func), isinstance(node.func, ast.Attribute)
        is_simple = is_method and not node.keywords and not any(isinstance(item, ast.Starred) for item in node.args)
        if is_simple and name in _OF_STRINGS and node.args and all(string_of(item) is not None for item in node.args):
            node.func.value = self._call("given_text", node.func, node.func.value)
            return node
        if is_simple and name == "get" and node.args and not _is_no_string(node.args[0]):
            return self._call("get", node, node.func.value, *node.args)
        if name == "format" and is_method:
            function = "format"
        elif not node.args or (_is_no_string(node.args[0]) and name != "dumps"):
            return node
        elif name in _FINDING and is_method:
            function = "finding"
        elif name in _ROUTES:
            function = _ROUTES[name]
        else:
            return node
        node.args.insert(0, node.func)
        node.func = self._call(function, node.func).func
        return node


class Escapes(ast.NodeTransformer):
    """A literal such as "\\xff" is bytes. `python2_syntax` has marked each such byte with a lone surrogate."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        if string_of(node.value) is None:
            return self.generic_visit(node)
        docstring = str(string_of(node.value)).encode("utf-8", "replace").decode()
        return placed(ast.Expr(expression(repr(docstring), node)), node)

    def visit_Constant(self, node: ast.expr) -> ast.expr:
        text = string_of(node)
        if text is None or text.isascii() or not any("\udc80" <= character <= "\udcff" for character in text):
            return node
        try:
            return expression(repr(text.encode("utf-8", "surrogateescape")), node)
        except UnicodeEncodeError:  # a u"" literal of surrogates
            return node

    visit_Str = visit_Constant
