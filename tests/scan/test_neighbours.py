"""What `scan` says of the packages around TensorFlow."""

import importlib.util

import pytest

from tests.support import python
from tf1compat._scan.needs import needs

HEAD = "import numpy as np, scipy.sparse, tensorflow as tf\n"


def remarks(folder, source):
    folder.write("script.py", source)
    findings = folder.json("scan", "script.py")[1]["findings"]
    return [(use["line"], use["name"]) for use in findings if use["status"] in ("differs", "blocks")]


@pytest.mark.parametrize(
    "package, old, new, use, name",
    [
        ("gym", "0.15.7", "0.26.2", "gym.make('CartPole-v0').seed(0)", "gym.make"),
        ("networkx", "2.8.8", "3.0", "networkx.from_scipy_sparse_matrix(a)", "networkx.from_scipy_sparse_matrix"),
        ("networkx", "1.11", "2.4", "print(graph.node[0], graph_def.node)", ".node"),
        ("librosa", "0.7.2", "0.8.0", "librosa.output.write_wav(a, b, c)", "librosa.output"),
        ("librosa", "0.9.2", "0.10.1", "librosa.filters.mel(16000, 512)", "librosa.filters.mel"),
        ("numpy", "1.23.5", "1.24.0", "numpy.MachAr()", "numpy.MachAr"),
        ("numpy", "1.26.4", "2.0.0", "x / numpy.sqrt(2)", "arithmetic with a NumPy scalar"),
    ],
)
@pytest.mark.parametrize("is_new", [False, True])
def test_the_installed_release_decides(folder, site, package, old, new, use, name, is_new):
    site.install(package, new if is_new else old)
    assert remarks(folder, f"import {package}\n{use}") == [(2, name)] * is_new


def test_calls_by_keyword_are_sound(folder, site):
    site.install("librosa", "0.10.1")
    assert remarks(folder, "import librosa\nlibrosa.filters.mel(sr=1, n_fft=2); librosa.load(path, sr=1)") == []


def test_a_missing_package_blocks_where_the_code_would_run(folder, site):
    site.hide("gym")
    folder.write("gym/results.csv", "")
    folder.write("fast.pyx", "")
    source = "import gym, fast\ntry:\n    import not_installed_anywhere\nexcept ImportError:\n    pass"
    assert remarks(folder, source) == [(1, "gym")]
    status, out, _ = folder.run("scan", ".")
    assert status == 1 and b"tf1compat setup" in out
    site.hide("tensorflow")
    status, out, _ = folder.run("scan", ".")
    assert status == 0 and b"has no TensorFlow" in out


SMALL, SCALAR, TEXT = "arithmetic with a small integer", "arithmetic with a NumPy scalar", "NumPy scalars as text"


@pytest.mark.parametrize(
    "source, name",
    [
        ("a = np.array(b, np.uint8)\nsum(a)", SMALL),
        ("a = np.frombuffer(b, dtype='>i2').reshape(2, 2)\na[0, 1] * 10", SMALL),
        ("for label in b.astype('uint8'):\n    total += label", SMALL),
        ("a = np.zeros(3, dtype=np.uint8)\n[x - 5 for x in a]", SMALL),
        ("a = np.asarray(Image.open(path))\na.max() + 1", SMALL),
        ("def f(pixels):\n    return pixels[0] + 1\nf(np.ones(2, np.uint8))", SMALL),
        ("def load(): return np.fromfile(path, np.uint8)\nload()[0] * 256", SMALL),
        ("a = np.zeros(3, np.uint8)\na[0] / 255; a[0] * 0.5; a[:2] + 1; a.sum() + 1; int(a[0]) + 1", None),
        ("a = np.zeros(3, np.uint8); a = a.astype(int)\na[0] + 1", None),
        ("w = np.random.randn(3).astype(np.float32)\nw * np.sqrt(2.0 / fan_in)", SCALAR),
        ("scale = 1 / np.sqrt(2)\nweights * scale", SCALAR),
        ("x = sess.run(y); mean = np.mean(history)\nx - mean", SCALAR),
        ("x = np.ones(3, 'f')\nx - x.mean(); tf.ones(3) / np.sqrt(2); np.ones(3) / np.sqrt(2); x / np.sqrt(x)", None),
        ("a = np.arange(3)\nfile.write(str(list(a)))", TEXT),
        ("loss, rate = sess.run(both)\nprint({'loss': loss})", TEXT),
        ("losses = []; losses.append(np.mean(x))\nline = f'{losses}'", TEXT),
        ("a = np.arange(3)\n'%s' % ((a[0], a[1]),)", TEXT),
        ("a = np.arange(3)\n'%r' % a.max()", TEXT),
        ("a = np.arange(3)\nprint(a, a[0], a.tolist(), '%s %s' % (a[0], a[1]), [float(x) for x in a])", None),
        ("m = scipy.sparse.coo_matrix(x)\nm.astype('f')", "the order of a COO matrix's entries"),
        ("m = x.tocoo()\nm.tocsr().astype('f'); m.data.astype('f')", None),
        ("saved = np.load(path)\nsaved.item()", "np.load of a pickle"),
        ("\nnp.load(path, encoding='latin1')", "np.load of a pickle"),
        ("\nnp.load(path, allow_pickle=True).item(); np.load(path)", None),
    ],
)
def test_silent_changes_are_named_by_line(folder, site, source, name):
    site.install("numpy", "2.3.0"), site.install("scipy", "1.16.0")
    assert remarks(folder, HEAD + source) == ([(3, name)] if name else [])
    assert ("--allow-pickle" in folder.json("scan", ".")[1]["command"]) == (name == "np.load of a pickle")


def test_needs_are_what_is_neither_pythons_nor_the_folders_own(folder):
    folder.write(
        "train.py", "import os, cPickle, nets.model\nfrom sklearn import svm\nimport tensorflow as tf\ntf.nn.relu"
    )
    folder.write("nets/model.py", "try:\n    import cv2, sklearn\nexcept ImportError:\n    print 'none'")
    found = needs(".")
    assert {name: (use.file, use.line, use.is_optional) for name, use in found.imports.items()} == {
        "sklearn": ("train.py", 2, False),
        "tensorflow": ("train.py", 3, False),
        "cv2": ("nets/model.py", 2, True),
    }
    assert "sklearn.svm" in found.imports["sklearn"].modules and "tf.nn.relu" in found.tensorflow_names
    assert found.python2_files == ["nets/model.py"]


def test_restored_members_are_supplied_and_need_no_python2(folder, site):
    site.install("pandas", "3.0.0")
    folder.write("train.py", "import pandas\nprint(df.as_matrix(), df.iteritems())")
    report = folder.json("scan", ".")[1]
    assert [(use["name"], use["area"]) for use in report["findings"] if use["status"] == "supplied"] == [
        (".as_matrix", "pandas"),
        (".iteritems()", "python2"),
    ]
    assert "--python2" not in report["command"]


@pytest.mark.process
@pytest.mark.skipif(importlib.util.find_spec("pandas") is None, reason="needs pandas")
def test_migrated_code_keeps_the_old_members_of_pandas(folder):
    folder.write("a.py", "import pandas as pd\nprint(pd.Series([1, 2]).as_matrix().tolist())\n")
    assert folder.run("migrate", "--write", ".")[0] == folder.run("migrate", ".")[0] == 0
    assert python("a.py").stdout == "[1, 2]\n"


@pytest.mark.parametrize(
    "name, source, said",
    [
        ("a.py", "import numpy as np\nx[[np.arange(2), actions]] = 1", "a list as an index"),
        ("a.py", "import numpy as np\nnp.load(path).item()", "np.load of a pickle"),
        ("a_pb2.py", "_descriptor.FieldDescriptor(name='id')", "the file"),
    ],
)
def test_migrate_lists_what_only_the_launcher_repairs(folder, name, source, said):
    folder.write(name, source)
    assert [left["name"] for left in folder.json("migrate", ".")[1]["by_hand"]] == [said]


@pytest.mark.parametrize("date, status", [("", "differs"), ("2018-04-10", "supplied"), ("2020-06-01", None)])
def test_the_codes_date_decides_on_a_changed_default(folder, site, date, status):
    site.install("PIL", "8.0.0")
    site.install("sklearn", "0.24.0")
    folder.write("tf1compat.toml", "version = 1\n" + f"[environment]\nas_of = {date}" * bool(date))
    source = """\
        import PIL.Image; from sklearn.svm import SVC
        image.resize(size); SVC(C=2)
        image.resize(size, 2); image.resize(size, resample=2); SVC(gamma=1)
    """
    folder.write("script.py", source)
    findings = folder.json("scan", ".")[1]["findings"]
    told = [(use["line"], use["name"], use["status"]) for use in findings if use["status"] != "works"]
    assert told == [(2, "PIL.Image.Image.resize", status), (2, "sklearn.svm.SVC", status)] * bool(status)
    assert len(folder.json("migrate", ".")[1]["by_hand"]) == 2 * (status == "supplied")


def test_writing_into_the_values_of_a_frame_is_named(folder, site):
    site.install("pandas", "3.0.0")
    source = "import pandas, numpy\nframe.values[0] = 1\nnumpy.random.shuffle(frame.values)\nframe.values[0]"
    assert remarks(folder, source) == [(2, "writing into .values"), (3, "writing into .values")]


def test_neither_a_method_nor_setup_py_asks_for_python_2(folder):
    folder.write("train.py", "import pandas\nfor key, value in row.iteritems(): print(1 / 2)")
    folder.write("setup.py", "print 'building'")
    assert "--python2" not in folder.json("scan", ".")[1]["command"]
    assert needs(".").python2_files == []


def test_a_package_that_the_project_does_without_is_not_promised(folder, site):
    site.hide("dlib")
    folder.write("tf1compat.toml", 'version = 1\n[environment]\nwithout = ["dlib"]')
    folder.write("train.py", "import dlib")
    (finding,) = folder.json("scan", ".")[1]["findings"]
    assert "`without`" in finding["way_out"]
