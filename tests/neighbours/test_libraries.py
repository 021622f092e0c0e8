"""Old uses of TensorFlow's neighbours, against the releases that scripts/record_python.py names."""

import subprocess
import sys

import numpy as np
import pytest

from tests.neighbours import snippets
from tests.neighbours.support import approximately, importer, launch, recorded
from tf1compat import _neighbours
from tf1compat._neighbours import era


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
def test_snippet_gives_the_old_result(library, snippet, tmp_path, monkeypatch):
    if library == "dated":
        monkeypatch.setattr(era, "date", "2018-07-20")
        for needed in ("pandas", "sklearn"):
            pytest.importorskip(needed)
    elif library != "pkg_resources":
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


def test_a_librarys_pandas_is_todays():
    frame = pytest.importorskip("pandas", "2") and _neighbours.load("pandas").DataFrame({"a": [1], "b": [2]})
    assert frame.drop("a", 1).as_matrix().tolist() == [[2]]
    for use, refusal in [("frame.as_matrix", AttributeError), ("frame.drop('a', 1)", TypeError)]:
        with pytest.raises(refusal):
            exec(compile(use, "/site-packages/library.py", "exec"), {"frame": frame})


def test_pandas_has_what_went_before_0_24():
    pytest.importorskip("pandas")
    pd = _neighbours.load("pandas")
    values = np.array([1.0, 2.0, 6.0])
    np.testing.assert_allclose(pd.rolling_mean(values, 2), [np.nan, 1.5, 4])
    np.testing.assert_allclose(pd.rolling_std(pd.Series(values), window=3, ddof=0).iloc[2], values.std())
    np.testing.assert_allclose(pd.rolling_apply(values, 2, lambda window: window[-1], 1), values)
    np.testing.assert_allclose(pd.rolling_quantile(values, 3, 0.5)[2], 2)
    np.testing.assert_allclose(pd.expanding_sum(values), values.cumsum())
    np.testing.assert_allclose(pd.ewma(values, span=3)[1], (2 + 0.5) / 1.5)
    frame = pd.DataFrame({"a": [2, 3, 1]})
    assert frame.sort("a").a.tolist() == frame.a.order().tolist() == [1, 2, 3]


@pytest.mark.process
def test_pickled_arrays_load_only_with_consent(tmp_path):
    np.save(tmp_path / "net.npy", {"fc": 1})
    script = tmp_path / "script.py"
    script.write_text(f"import numpy as np\nprint(np.load({str(tmp_path / 'net.npy')!r}).item())")
    refused = launch(script)
    assert refused.returncode and "--allow-pickle" in refused.stderr.splitlines()[-1]
    assert launch(script, "--allow-pickle").stdout == "{'fc': 1}\n"


@pytest.mark.process
def test_generated_module_loads_from_an_included_package_and_without_the_launcher(tmp_path):
    package = tmp_path / "site-packages" / "detection"
    package.mkdir(parents=True)
    (package / "__init__.py").touch()
    (package / "units_pb2.py").write_text((snippets.DATA / "protos" / "units_pb2.txt").read_text())
    code = f"import sys; sys.path.append({str(package.parent)!r})\n"
    code += "from detection.units_pb2 import Length; print(Length().size)"
    (tmp_path / "script.py").write_text(code)
    assert launch(tmp_path / "script.py", "--include", "detection").stdout == "1.5\n"
    assert subprocess.check_output([sys.executable, "-c", f"import tf1compat.restored\n{code}"], text=True) == "1.5\n"


def test_restored_serves_the_same(tmp_path):
    pytest.importorskip("sklearn")
    from tf1compat.restored.sklearn.cross_validation import KFold
    from tf1compat.restored.sklearn.externals import joblib

    joblib.dump([test.tolist() for _, test in KFold(3, 2)], tmp_path / "folds")
    assert joblib.load(tmp_path / "folds") == [[0, 1], [2]]


def test_numba_has_its_decorators_where_they_were():
    numba = pytest.importorskip("numba")
    assert importer("numba.decorators", fromlist=["jit"]).jit is numba.jit
