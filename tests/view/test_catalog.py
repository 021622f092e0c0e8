"""The catalog's own rules. None of this needs TensorFlow."""

import pytest

from tf1compat import _catalog
from tf1compat._catalog.merging import DefinedTwiceError, merge
from tf1compat._catalog.rows import NATIVE, Entry, differs, passthrough, supplied, unsupported

OURS = supplied("ours", "f")
REFUSED = unsupported("f", "is gone.", "Do without.")


@pytest.mark.parametrize(
    "first, second",
    [
        ({"m": [OURS]}, {"m": [REFUSED]}),
        ({"m": [REFUSED]}, {"m": [OURS]}),
        ({"m": [OURS]}, {"m": [supplied("theirs", "f")]}),
        ({"m": [REFUSED]}, {"m.f": [OURS]}),
        ({"m.f.deep": [OURS]}, {"m": [REFUSED]}),
    ],
)
def test_a_name_defined_twice_names_both_files(first, second):
    with pytest.raises(DefinedTwiceError, match=r"m\.f twice") as caught:
        merge({"a.py": first, "b.py": second}, {})
    assert "a.py" in str(caught.value) and "b.py" in str(caught.value)


def test_a_name_defined_twice_in_one_file():
    with pytest.raises(DefinedTwiceError):
        merge({"a.py": {"m": [OURS, REFUSED]}}, {})


def test_a_new_contrib_file_is_not_hidden_by_an_old_refusal(monkeypatch):
    files = _catalog._files
    monkeypatch.setattr(_catalog, "_files", lambda group: files(group) + ["kafka"] * (group == "contrib"))
    with pytest.raises(DefinedTwiceError, match=r"contrib/kafka\.py and as unsupported in public/contrib_top_level"):
        _catalog._public.__wrapped__()


def test_rows_that_agree_and_remarks_add_up():
    first = {"m": [passthrough("real"), differs("f", "is slow.")]}
    second = {"m": [passthrough("real"), OURS, differs("f", "rounds.")]}
    entry = merge({"a.py": first, "b.py": second}, {"m": {"f": Entry(NATIVE)}})["m"]["f"]
    assert (entry.source, entry.difference) == ("ours", "is slow. It also rounds.")


@pytest.mark.parametrize("group", ["public", "private", "contrib"])
def test_every_module_is_in_the_file_where_it_is_looked_for(group):
    def home(module):
        root, _, below = module.partition(".")
        if root == "contrib" and below:
            return f"contrib/{below.partition('.')[0]}.py"
        return "private/" if root in _catalog._PRIVATE_ROOTS else "public/"

    files = _catalog._read(group, _catalog._files(group))
    assert [(file, module) for file in files for module in files[file] if not file.startswith(home(module))] == []


def test_no_name_is_defined_twice():
    assert dict(_catalog.walk())["contrib.rnn.LSTMCell"].alias
