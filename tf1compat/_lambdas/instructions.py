"""Decodes the instructions of Python 2.7 and 3.5 to 3.7 that can be translated."""

from typing import Dict, List, NamedTuple, Tuple

from tf1compat import errors
from tf1compat._lambdas.unmarshal import Code, damaged

Version = Tuple[int, int]


def _numbered(table: str) -> Dict[int, str]:
    words = table.split()
    return dict(zip(map(int, words[::2]), words[1::2]))


# Python's own names, but for operators, which go by their signs.
_COMMON = _numbered("""
    1 POP_TOP 2 ROT_TWO 3 ROT_THREE 4 DUP_TOP 9 NOP 10 +x 11 -x 12 not 15 ~x 19 ** 20 * 22 % 23 + 24 - 25 BINARY_SUBSCR
    26 // 27 / 28 //= 29 /= 55 += 56 -= 57 *= 59 %= 60 STORE_SUBSCR 62 << 63 >> 64 & 65 ^ 66 | 67 **= 68 GET_ITER
    75 <<= 76 >>= 77 &= 78 ^= 79 |= 83 RETURN_VALUE 86 YIELD_VALUE 87 POP_BLOCK 92 UNPACK_SEQUENCE 93 FOR_ITER
    95 STORE_ATTR 100 LOAD_CONST 102 BUILD_TUPLE 103 BUILD_LIST 104 BUILD_SET 105 BUILD_MAP 106 LOAD_ATTR
    107 COMPARE_OP 108 IMPORT_NAME 109 IMPORT_FROM 110 JUMP_FORWARD 111 JUMP_IF_FALSE_OR_POP 112 JUMP_IF_TRUE_OR_POP
    113 JUMP_ABSOLUTE 114 POP_JUMP_IF_FALSE 115 POP_JUMP_IF_TRUE 116 LOAD_GLOBAL 120 SETUP_LOOP 124 LOAD_FAST
    125 STORE_FAST 130 RAISE_VARARGS 131 CALL_FUNCTION 132 MAKE_FUNCTION 133 BUILD_SLICE 135 LOAD_CLOSURE
    136 LOAD_DEREF 137 STORE_DEREF 141 CALL_FUNCTION_KW 146 SET_ADD 147 MAP_ADD
""")
_BEFORE_36 = _numbered("134 MAKE_CLOSURE 140 CALL_FUNCTION_VAR 142 CALL_FUNCTION_VAR_KW")
_PYTHON2 = _numbered("""
    5 ROT_FOUR 21 DIVIDE 30 SLICE_0 31 SLICE_1 32 SLICE_2 33 SLICE_3 54 STORE_MAP 58 DIVIDE_IN_PLACE
    94 LIST_APPEND 99 DUP_TOPX 145 EXTENDED_ARG
""")
_PYTHON3 = _numbered("""
    5 DUP_TOP_TWO 16 @ 17 @= 94 UNPACK_EX 144 EXTENDED_ARG 145 LIST_APPEND 149 BUILD_LIST_UNPACK 150 BUILD_MAP_UNPACK
    152 BUILD_TUPLE_UNPACK 153 BUILD_SET_UNPACK 151 BUILD_MAP_UNPACK_WITH_CALL
""")
_SINCE_36 = _numbered("""
    142 CALL_FUNCTION_EX 155 FORMAT_VALUE 156 BUILD_CONST_KEY_MAP 157 BUILD_STRING 158 BUILD_TUPLE_UNPACK
    160 LOAD_METHOD 161 CALL_METHOD
""")
_NAMES = {
    (2, 7): {**_COMMON, **_BEFORE_36, **_PYTHON2},
    (3, 5): {**_COMMON, **_BEFORE_36, **_PYTHON3},
    (3, 6): {**_COMMON, **_PYTHON3, **_SINCE_36},
}
_FIRST_WITH_ARGUMENT = 90


class Instruction(NamedTuple):
    offset: int
    name: str
    #: For a jump, the offset of its target.
    argument: int


def untranslatable(what: str) -> errors.UnsupportedError:
    return errors.UnsupportedError(f"it is byte code of an older Python, and {what}, which cannot be translated")


def version_of(code: Code) -> Version:
    """3.6 stands for 3.7 too. A function ends with RETURN_VALUE, which has had an empty argument since 3.6."""
    return (2, 7) if code.layout == (2, 7) else (3, 5) if code.code.endswith(b"S") else (3, 6)


def decode(raw: bytes, version: Version) -> List[Instruction]:
    instructions = []
    start = position = high = 0
    while position < len(raw):
        number = raw[position]
        size = 1 if version >= (3, 6) else 2 if number >= _FIRST_WITH_ARGUMENT else 0
        argument = high << 8 * size | int.from_bytes(raw[position + 1 : position + 1 + size], "little")
        position += 1 + size
        if position > len(raw) or argument >> 32:
            raise damaged("an instruction is malformed")
        if number not in _NAMES[version]:
            raise untranslatable(f"has `try`, `with`, `break` or another such statement (instruction {number})")
        name = _NAMES[version][number]
        high = argument if name == "EXTENDED_ARG" else 0
        if name != "EXTENDED_ARG":
            is_relative = name in ("FOR_ITER", "JUMP_FORWARD")
            instructions.append(Instruction(start, name, argument + position * is_relative))
            start = position
    return instructions
