"""Old uses of TensorFlow's neighbours, against the releases that scripts/record_python.py names."""

import pytest

from tests.neighbours import snippets
from tests.neighbours.support import approximately, importer, recorded
from tf1compat import _neighbours


def compile_source(text, path):
    return _neighbours.compile_source(text.encode(), path, False)


@pytest.mark.parametrize(
    "library, snippet",
    [
        pytest.param(library, snippet, id=f"{library}-{index}")
        for library in snippets.LIBRARIES
        for index, snippet in enumerate(snippets.read(library)[1])
    ],
)
def test_snippet_gives_the_old_result(library, snippet, tmp_path):
    if library != "pkg_resources":
        pytest.importorskip(library)
    result, error = snippets.evaluate(snippets.read(library)[0], snippet, str(tmp_path), importer, compile_source)
    expected = recorded(f"snippets/{library}")[snippet]
    if error is not None and result != expected:
        raise error
    assert result == approximately(expected)


@pytest.mark.parametrize(
    "text",
    [
        "!!python/object/apply:os.mkdir [{}]",
        "!!python/object/new:os.mkdir [{}]",
        "!!python/object:argparse.Namespace {{a: 1}}",
        "!!python/name:os.mkdir",
        "!!python/module:os",
    ],
)
def test_yaml_builds_no_objects(text, tmp_path):
    real = pytest.importorskip("yaml", "5.1")
    text = text.format(tmp_path / "made")
    for load in (_neighbours.load("yaml").load, lambda text: list(_neighbours.load("yaml").load_all(text))):
        with pytest.raises(real.YAMLError, match="UnsafeLoader"):
            load(text)
    assert not (tmp_path / "made").exists()


def test_a_librarys_h5py_is_todays(tmp_path):
    real = pytest.importorskip("h5py", "3")
    with _neighbours.load("h5py").File(tmp_path / "a.h5") as file:
        file.attrs["a"], file["b"] = b"x", "y"
        assert file["b"].asstr()[()] == "y"
    with real.File(tmp_path / "a.h5") as file:
        assert (file.attrs["a"], file["b"][()]) == ("x", b"y")
        assert isinstance(file["b"], _neighbours.load("h5py").Dataset)
