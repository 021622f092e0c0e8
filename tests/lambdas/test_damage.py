"""A damaged function gets one of our errors. LAMBDA_FUZZ sets the number of trials for each Python."""

import base64
import os
import random
import struct

import pytest

from tests.lambdas.records import NEW, OLD, converted, recorded, records
from tf1compat import errors


def dump_of(data):
    return [base64.b64encode(data).decode(), None, None]


def with_constants(constants):
    """The start of a function of Python 3.7."""
    return b"c" + bytes(20) + b"s" + struct.pack("<i", 4) + b"d\0S\0" + constants


@pytest.mark.parametrize("python", OLD + NEW)
def test_changed_bytes_give_a_function_or_a_clear_error(python):
    chance, refused = random.Random(python), 0
    dumps = [record["dump"] for record in records(python) if len(record["source"]) < 500]
    trials = int(os.environ.get("LAMBDA_FUZZ", 300))
    for _ in range(trials):
        text, *rest = chance.choice(dumps)
        data = bytearray(base64.b64decode(text))
        for _ in range(chance.randint(1, 3)):
            # The instructions come first.
            place = chance.randrange(chance.choice([len(data), min(len(data), 90)]))
            byte = chance.choice([chance.randrange(256), chance.randrange(4), chance.choice(data)])
            data[place : place + chance.choice([1] * 8 + [0, 2])] = [byte]
        try:
            converted([dump_of(data)[0], *rest])
        except (errors.InvalidValueError, errors.UnsupportedError) as error:
            assert "layer 'steer'" in str(error)
            refused += 1
    assert refused > trials / 3


@pytest.mark.parametrize("python", OLD + NEW)
def test_every_truncation_is_refused(python):
    data = base64.b64decode(recorded(python, "127.5")[0])
    for size in range(len(data)):
        with pytest.raises(errors.InvalidValueError, match="damaged"):
            converted(dump_of(data[:size]))


_DOUBLING = b")\x29\xa9\0" + b"".join(b"\xa9\x02" + (b"r" + struct.pack("<i", index)) * 2 for index in range(40))


@pytest.mark.parametrize(
    "dump, message",
    [
        (dump_of(with_constants(b")\x01" * 10_000)), "nested too deeply"),
        (dump_of(with_constants(b"\xa9\x01r\0\0\0\0")), "nested too deeply"),
        (dump_of(with_constants(_DOUBLING)), "unfolds to more than"),
        (dump_of(with_constants(b"(\xff\xff\xff\x7fN")), "ends too soon"),
        (dump_of(with_constants(b"l\xff\xff\xff\x7f")), "too long"),
        (["A" * 2_000_000, None, None], "more than 1000000 characters"),
        (["\xe9", None, None], "not base64"),
        (None, "not code, defaults and a closure"),
        ([recorded("2.7", "127.5")[0], 3, None], "no list"),
        ([recorded("2.7", "x * a - b")[0], None, [1]], "closure does not fit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_names_the_damage(dump, message):
    with pytest.raises(errors.Error, match=message):
        converted(dump)


def test_a_name_never_becomes_code():
    data = base64.b64decode(recorded("2.7", "ITEMS[y:]")[0]).replace(b"ITEMS", b"a;b()")
    with pytest.raises(errors.InvalidValueError, match="is no name"):
        converted(dump_of(data))
