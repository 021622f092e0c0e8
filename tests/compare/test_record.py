import json
import zipfile

import pytest

from tests.compare.test_compare import DATA
from tf1compat import errors
from tf1compat._compare import follower, record

WHOLE = (DATA / "silent.record").read_bytes()


def unpacked(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    (tmp_path / "parts").mkdir(exist_ok=True)
    record.unpack(str(tmp_path / "file"), tmp_path / "parts")
    return {path.name: path.read_bytes() for path in (tmp_path / "parts").iterdir()}


def edited(tmp_path, part, old, new):
    with zipfile.ZipFile(DATA / "silent.record") as source, zipfile.ZipFile(tmp_path / "edited", "w") as target:
        for name in source.namelist():
            assert name != part or old in source.read(name)
            target.writestr(name, source.read(name).replace(old, new) if name == part else source.read(name))
    return (tmp_path / "edited").read_bytes()


def test_a_record_that_is_cut_short_is_refused(tmp_path):
    for length in range(0, len(WHOLE), 97):
        with pytest.raises(errors.InvalidValueError, match="is damaged"):
            unpacked(tmp_path, WHOLE[:length])


def test_a_changed_byte_is_refused_or_changes_nothing(tmp_path):
    expected, refused = unpacked(tmp_path, WHOLE), 0
    for position in [*range(0, len(WHOLE), 23), *range(len(WHOLE) - 400, len(WHOLE))]:
        content = bytearray(WHOLE)
        content[position] ^= 0x55
        try:
            assert unpacked(tmp_path, content) == expected
        except errors.InvalidValueError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize(
    "part, old, new, message",
    [
        ("header.json", b'"version": 1', b'"version": 2', "format version 2"),
        ("header.json", b'"steps"', b'"other"', "is damaged"),
        ("calls.jsonl", b'"float32"', b'"object"', "bad array type"),
        ("calls.jsonl", b'"offset": 0', b'"offset": 9999999', "bad array position"),
        ("draws.jsonl", b", 7,", b', "7",', "bad seed"),
    ],
)
def test_content_that_makes_no_sense_is_refused(tmp_path, part, old, new, message):
    with pytest.raises(errors.InvalidValueError, match=message):
        unpacked(tmp_path, edited(tmp_path, part, old, new))


def test_a_record_is_json_and_raw_numbers(tmp_path):
    parts = unpacked(tmp_path, WHOLE)
    assert json.loads(parts.pop("header.json"))["format"] == "tf1compat-record"
    assert parts.pop("values.bin")
    assert all(json.loads(line) for content in parts.values() for line in content.splitlines())


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(KeyboardInterrupt), record.replacing(str(tmp_path / "file")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("file", "old")]


@pytest.mark.parametrize(
    "scopes, expected",
    [
        ("a b a c", [0, 1, 2, 3]),
        ("a renamed a c", [0, 1, 2, 3]),
        ("a a c", [0, 2, 3]),
        ("a new b a c", [0, 1, 1, 2, 3]),
    ],
)
def test_seeds_find_their_ops_when_one_is_added_dropped_or_renamed(scopes, expected):
    draws = follower.Draws([[scope, 7, number] for number, scope in enumerate("abac")])
    assert [draws(scope, (None, None))[1] for scope in scopes.split()] == expected
