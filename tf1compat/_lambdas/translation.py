"""Rewrites old byte code as Python source.

Each place on the old interpreter's stack becomes a variable, and each instruction an assignment. So everything is
evaluated once and in the old order, which the names and seeds of a graph's ops depend on. A jump notes its target in a
variable, and the statements on the way are skipped. Only a `for` may jump back.
"""

import inspect
from typing import Dict, List, Optional, Sequence, TypeVar

from tf1compat._lambdas import spelling
from tf1compat._lambdas.instructions import Instruction, Version, decode, untranslatable
from tf1compat._lambdas.spelling import BUILTINS, OURS
from tf1compat._lambdas.unmarshal import Code, damaged

#: The most characters of source for one function, with those inside it.
MAX_SOURCE = 500_000
_TARGET = f"{OURS}target"
_UNARY = {"+x": "+", "-x": "-", "~x": "~", "not": "not "}
_COMPARISONS = ("<", "<=", "==", "!=", ">", ">=", "in", "not in", "is", "is not")
_ROTATIONS = {"ROT_TWO": 2, "ROT_THREE": 3, "ROT_FOUR": 4}
_DISPLAYS = {"TUPLE": "({})", "LIST": "[{}]", "SET": "{{*(), {}}}"}
#: Built-ins that gave a list in Python 2.
_LIST_MAKERS = ("filter", "map", "range", "zip")
_Item = TypeVar("_Item")


def _item(items: Sequence[_Item], index: int) -> _Item:
    if not 0 <= index < len(items):
        raise damaged("an index is out of range")
    return items[index]


def _listed(items: Sequence[str], prefix: str = "") -> str:
    return "".join(f"{prefix}{item}, " for item in items)


def _pairs(items: Sequence[str]) -> str:
    return "{" + _listed([f"{key}: {value}" for key, value in zip(items[::2], items[1::2])]) + "}"


class _Function:
    def __init__(self, code: Code, version: Version, indent: int, room: int) -> None:
        if code.flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            raise untranslatable("is asynchronous")
        self._code, self._version, self._is_python2 = code, version, version == (2, 7)
        self._instructions = decode(code.code, version)
        self._indent, self._room = indent, room
        self._lines: List[str] = []
        # None where no instruction leads.
        self._depth: Optional[int] = 0
        self._depths_at: Dict[int, int] = {}
        self._loop_heads: List[int] = []
        self._loop_ends = {one.argument: index for index, one in enumerate(self._instructions) if "JUMP" in one.name}
        self._index = 0

    def _write(self, text: str) -> None:
        self._append(" " * self._indent + text + "\n")

    def _append(self, source: str) -> None:
        self._room -= len(source)
        if self._room < 0:
            raise untranslatable(f"needs more than {MAX_SOURCE} characters of source")
        self._lines.append(source)

    def _peek(self, count: int) -> List[str]:
        if self._depth is None or not 0 <= count <= self._depth:
            raise damaged("an instruction lacks its operands")
        return [f"{OURS}{place}" for place in range(self._depth - count, self._depth)]

    def _grow(self, count: int) -> List[str]:
        if count > 1000:
            raise damaged("an instruction has too many results")
        self._depth = (self._depth or 0) + count
        return self._peek(max(count, 0))

    def _pop(self, count: int) -> List[str]:
        operands = self._peek(count)
        self._grow(-count)
        return operands

    def _apply(self, count: int, template: str) -> None:
        self._push(template.format(*self._pop(count)))

    def _push(self, *values: str) -> None:
        self._write(f"{', '.join(self._grow(len(values)))} = {', '.join(values)}")

    def _loaded(self, back: int) -> object:
        """The constant that an instruction just before this one loaded."""
        instruction = _item(self._instructions, self._index - back)
        if instruction.name != "LOAD_CONST":
            raise damaged("a constant is missing")
        return _item(self._code.constants, instruction.argument)

    def _arrive(self, target: int, depth: int) -> None:
        if self._depths_at.setdefault(target, depth) != depth:
            raise damaged("its branches disagree")

    def _going_to(self, target: int) -> str:
        self._arrive(target, self._depth or 0)
        if self._loop_heads[-1:] == [target]:
            return "continue"
        if target <= self._instructions[self._index].offset:
            raise untranslatable("has a `while` loop")
        return f"{_TARGET} = {target}"

    def _jump(self, name: str, target: int) -> None:
        if "_IF_" not in name:
            self._write(self._going_to(target))
            self._depth = None
            return
        (condition,) = self._pop(1) if name.startswith("POP") else self._peek(1)
        self._write(f"if {'not ' * ('FALSE' in name)}{condition}: {self._going_to(target)}")
        self._pop(name.endswith("POP"))

    def _loop(self, head: Instruction, end: int) -> None:
        last = self._loop_ends.get(head.offset, -1)
        if not self._index < last < end or len(self._loop_heads) >= 15:
            raise untranslatable("has a loop that does not repeat, or too many loops")
        (iterator,) = self._peek(1)
        depth = self._depth or 0
        self._arrive(head.offset, depth)
        waiting = {target for target in self._depths_at if target > head.offset}
        self._write(f"for {self._grow(1)[0]} in {iterator}:")
        self._loop_heads.append(head.offset)
        self._indent += 1
        self._write(f"{_TARGET} = 0")
        self._index += 1
        self._block(last + 1)
        self._indent -= 1
        self._loop_heads.pop()
        after = self._instructions[last].offset
        entered = [target for target in waiting if target <= after]
        left = [target for target in self._depths_at if target > after and target not in waiting]
        if entered or left or self._depth is not None:
            raise untranslatable("jumps into or out of a loop")
        self._index, self._depth = last, depth - 1
        self._jump("JUMP_ABSOLUTE", head.argument)

    def _block(self, end: int) -> None:
        """Writes the instructions up to `end`. Each run of them without a jump is under one `if`."""
        is_open = False
        while self._index < end:
            instruction = self._instructions[self._index]
            is_target = instruction.offset in self._depths_at
            if is_target:
                depth = self._depths_at[instruction.offset]
                self._arrive(instruction.offset, depth if self._depth is None else self._depth)
                self._depth = depth
            if self._depth is not None:
                if is_target or not is_open:
                    self._write(f"if {_TARGET} <= {instruction.offset}:")
                self._indent += 1
                if instruction.name == "FOR_ITER":
                    self._loop(instruction, end)
                elif "JUMP" in instruction.name:
                    self._jump(instruction.name, instruction.argument)
                else:
                    self._step(instruction.name, instruction.argument)
                self._indent -= 1
                is_open = "JUMP" not in instruction.name and instruction.name != "FOR_ITER"
            self._index += 1

    def _step(self, name: str, argument: int) -> None:
        family = name.partition("_")[0]
        if name in _UNARY:
            self._apply(1, _UNARY[name] + "{}")
        elif not name[0].isalpha():
            self._operate(name)
        elif family == "DIVIDE":
            left, right = self._peek(2)
            suffix = "=" * name.endswith("PLACE")
            store = "" if suffix else f"{left} = "
            self._write(f"if {OURS}is_whole(({left}, {right})): {store}{left} //{suffix} {right}")
            self._write(f"else: {store}{left} /{suffix} {right}")
            self._pop(1)
        elif family in ("LOAD", "STORE", "IMPORT"):
            self._access(name, argument)
        elif family == "BUILD":
            self._build(name[len("BUILD_") :], argument)
        elif family == "CALL":
            self._call(name, argument)
        elif family == "MAKE":
            self._make_function(name, argument)
        elif family in ("POP", "ROT", "DUP", "UNPACK", "NOP", "SETUP"):
            self._shuffle(name, argument)
        else:
            self._other(name, argument)

    def _operate(self, sign: str) -> None:
        if sign.endswith("="):
            self._write("{} {sign} {}".format(*self._peek(2), sign=sign))
            self._pop(1)
        else:
            self._apply(2, f"{{}} {sign} {{}}")

    def _global(self, name: str) -> str:
        if not self._is_python2:
            return name
        if name == "round":
            raise untranslatable("calls Python 2's `round`")
        if name in _LIST_MAKERS:
            # The user's own function of that name is left alone.
            as_list = f"lambda *{OURS}all: [*{name}(*{OURS}all)]"
            return f"({as_list}) if {name} is {BUILTINS}.{name} else {name}"
        return f"{BUILTINS}.range" if name == "xrange" else name

    def _access(self, name: str, argument: int) -> None:
        code, (verb, _, kind) = self._code, name.partition("_")
        if kind == "CONST":
            return self._push(spelling.constant(_item(code.constants, argument), self._is_python2))
        if kind == "CLOSURE":
            # The inner function finds the variable by its name.
            return self._push("None")
        if kind == "SUBSCR":
            return self._write("{1}[{2}] = {0}".format(*self._pop(3)))
        if kind == "MAP":
            value, key = self._pop(2)
            return self._write(f"{self._peek(1)[0]}[{key}] = {value}")
        text = _item({"FAST": code.variables, "DEREF": code.cells + code.free}.get(kind, code.names), argument)
        if name == "IMPORT_NAME":
            return self._push(f"__import__({text!a}, {BUILTINS}.globals(), None, {self._pop(2)[1]})")
        word = spelling.name(text)
        if name == "IMPORT_FROM":
            self._push(f"{self._peek(1)[0]}.{word}")
        elif name == "STORE_ATTR":
            self._write("{1}.{word} = {0}".format(*self._pop(2), word=word))
        elif kind in ("ATTR", "METHOD"):
            self._apply(1, "{}." + word)
        elif verb == "STORE":
            self._write(f"{word} = {self._pop(1)[0]}")
        else:
            self._push(self._global(word) if kind == "GLOBAL" else word)

    def _build(self, kind: str, count: int) -> None:
        display, _, unpack = kind.partition("_")
        if display in _DISPLAYS:
            self._push(_DISPLAYS[display].format(_listed(self._pop(count), "*" if unpack else "")))
        elif kind == "MAP":
            self._push(_pairs(self._pop(0 if self._is_python2 else 2 * count)))
        elif kind == "MAP_UNPACK":
            self._push("{" + _listed(self._pop(count), "**") + "}")
        elif kind == "MAP_UNPACK_WITH_CALL":
            parts = self._pop(count & 0xFF if self._version == (3, 5) else count)
            self._push(f"(lambda **{OURS}all: {OURS}all)({_listed(parts, '**')})")
        elif kind == "CONST_KEY_MAP":
            *values, keys = self._pop(count + 1)
            self._push("{" + _listed([f"{keys}[{index}]: {value}" for index, value in enumerate(values)]) + "}")
        elif kind == "STRING":
            self._push(f"''.join([{_listed(self._pop(count))}])")
        else:
            self._push(f"{BUILTINS}.slice({_listed(self._pop(count))})")

    def _call(self, name: str, argument: int) -> None:
        if self._version < (3, 6):
            rest = [f"**{self._pop(1)[0]}"] if name.endswith("KW") else []
            has_star = "VAR" in name
            named = self._pop(2 * (argument >> 8) + has_star)
            # 3.5 moved `*` in front of the keywords.
            starred = ["*" + named.pop(-1 if self._is_python2 else 0)] if has_star else []
            arguments = [*self._pop(argument & 0xFF), *starred, f"**{_pairs(named)}", *rest]
        elif name == "CALL_FUNCTION_EX":
            arguments = [stars + value for stars, value in zip(("*", "**"), self._pop(1 + (argument & 1)))]
        elif name == "CALL_FUNCTION_KW":
            keys = self._loaded(1)
            if not isinstance(keys, tuple) or len(keys) > argument:
                raise damaged("a call lacks its keywords")
            self._build("CONST_KEY_MAP", len(keys))
            *arguments, mapping = self._pop(argument - len(keys) + 1)
            arguments.append(f"**{mapping}")
        else:
            arguments = self._pop(argument)
        self._push(f"{self._pop(1)[0]}({', '.join(arguments)})")

    def _make_function(self, name: str, argument: int) -> None:
        constants = 1 if self._is_python2 else 2
        code = self._loaded(constants)
        if not isinstance(code, Code):
            raise damaged("an inner function lacks its code")
        self._pop(constants)
        if self._version < (3, 6):
            self._pop((name == "MAKE_CLOSURE") + (argument >> 16))
            defaults = f"({_listed(self._peek((argument & 0xFF) + 2 * (argument >> 8 & 0xFF))[: argument & 0xFF])})"
            keyword_defaults = _pairs(self._pop(2 * (argument >> 8 & 0xFF)))
            self._pop(argument & 0xFF)
        else:
            _, _, keyword_defaults, defaults = [self._pop(1)[0] if argument & bit else "None" for bit in (8, 4, 2, 1)]
        inner = f"{OURS}inner"
        self._append(_Function(code, self._version, self._indent, self._room).source(inner))
        self._write(f"{inner}.__defaults__, {inner}.__kwdefaults__ = {defaults}, {keyword_defaults}")
        self._push(inner)

    def _shuffle(self, name: str, argument: int) -> None:
        if name in _ROTATIONS:
            *lower, top = self._pop(_ROTATIONS[name])
            self._push(top, *lower)
        elif name.startswith("DUP"):
            self._push(*self._peek({"DUP_TOP": 1, "DUP_TOP_TWO": 2}.get(name, argument)))
        elif name.startswith("UNPACK"):
            (packed,) = self._pop(1)
            has_star = name == "UNPACK_EX"
            targets = self._grow((argument & 0xFF) + 1 + (argument >> 8) if has_star else argument)[::-1]
            if has_star:
                targets[argument & 0xFF] = "*" + targets[argument & 0xFF]
            self._write(f"[{_listed(targets)}] = {packed}")
        else:
            self._pop(name == "POP_TOP")
            self._write("pass")

    def _other(self, name: str, argument: int) -> None:
        if name == "COMPARE_OP":
            self._apply(2, f"{{}} {_item(_COMPARISONS, argument)} {{}}")
        elif name == "BINARY_SUBSCR":
            self._apply(2, "{}[{}]")
        elif name.startswith("SLICE"):
            template = ("{}[:]", "{}[{}:]", "{}[:{}]", "{}[{}:{}]")[int(name[-1])]
            self._apply(template.count("{}"), template)
        elif name == "GET_ITER":
            self._apply(1, BUILTINS + ".iter({})")
        elif name == "YIELD_VALUE":
            self._apply(1, "yield {}")
        elif name == "FORMAT_VALUE":
            specification = ":{}" if argument & 4 else ""
            template = "{" + ("", "!s", "!r", "!a")[argument & 3] + specification + "}"
            self._push(f"{template!r}.format({_listed(self._pop(1 + bool(specification)))})")
        elif name == "MAP_ADD":
            value, key = self._pop(2)
            self._write(f"{_item(self._peek(argument), 0)}[{key}] = {value}")
        elif name in ("LIST_APPEND", "SET_ADD"):
            (value,) = self._pop(1)
            self._write(f"{_item(self._peek(argument), 0)}.{name.partition('_')[2].lower()}({value})")
        elif name == "RETURN_VALUE" or argument == 1:
            self._write(f"{name.partition('_')[0].lower()} {self._pop(1)[0]}")
            self._depth = None
        else:
            raise untranslatable("has a `raise` with no or several values")

    def _parameters(self) -> List[str]:
        code = self._code
        has_rest, has_named = bool(code.flags & inspect.CO_VARARGS), bool(code.flags & inspect.CO_VARKEYWORDS)
        plain = code.arguments + code.keywords
        if plain + has_rest + has_named > len(code.variables):
            raise damaged("parameters are missing")
        names = [spelling.name(name) for name in code.variables]
        rest = [f"*{names[plain]}"] if has_rest else ["*"] * bool(code.keywords)
        named = [f"**{names[plain + has_rest]}"] if has_named else []
        return [*names[: code.arguments], *rest, *names[code.arguments : plain], *named]

    def source(self, name: str) -> str:
        code = self._code
        self._write(f"def {name}({', '.join(self._parameters())}):")
        self._indent += 1
        used = {_item(code.names, one.argument) for one in self._instructions if one.name == "LOAD_GLOBAL"}
        for word in sorted(used - {"True", "False", "None"}):
            self._write(f"global {spelling.name(word)}")
        for word in code.free:
            self._write(f"nonlocal {spelling.name(word)}")
        if any(one.name.startswith("DIVIDE") for one in self._instructions):
            for line in spelling.CLASSIC_DIVISION.splitlines():
                self._write(line)
        self._write(f"{_TARGET} = 0")
        self._block(len(self._instructions))
        if self._depth is not None or not self._depths_at.keys() <= {one.offset for one in self._instructions}:
            raise damaged("a jump leads nowhere, or it does not return")
        return "".join(self._lines)


def translate(code: Code, version: Version) -> str:
    """Source of a function that takes the free variables, and whose only inner function is the translation."""
    inner = _Function(code, version, 1, MAX_SOURCE).source(f"{OURS}function")
    return f"def {OURS}closure({_listed([spelling.name(name) for name in code.free])}):\n{inner}"
