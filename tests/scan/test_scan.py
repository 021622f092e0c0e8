import json
import subprocess
import sys

import pytest

from tf1compat._scan import files, parsing

TF = "import tensorflow as tf\n"
NP = "import numpy as np\n"
BLOCKER = "tf.contrib.ffmpeg.decode_audio"


def obstacles(folder, source, **neighbours):
    """(line, name, status) for what does not simply work."""
    folder.write("script.py", source)
    for name, content in neighbours.items():
        folder.write(f"{name}.py", content)
    _, report = folder.json("scan", "script.py")
    assert report["unreadable"] == []
    return [(use["line"], use["name"], use["status"]) for use in report["findings"] if use["status"] != "works"]


@pytest.mark.parametrize(
    "source, name, status",
    [
        (TF + "tf.layers.dense(x, 1)", "tf.layers.dense", "supplied"),
        (TF + "tf.set_random_seed(1)", "tf.set_random_seed", "differs"),
        (TF + f"{BLOCKER}(x)", BLOCKER, "blocks"),
        (TF + "tf.pak([x])", "tf.pak", "blocks"),
        (TF + "tf.compat.v1.nn.moments(x)", "tf.nn.moments", "supplied"),
        (TF + "getattr(tf, 'pak')", "tf.pak", "blocks"),
        (TF + "data.shuffle(9).repeat()", "shuffle().repeat()", "differs"),
        (TF + "_, loss = sess.run(x); total += loss / 2", "adding up fetched values", "differs"),
        (NP + "x / np.sqrt(2)", "arithmetic with a NumPy scalar", "differs"),
        (NP + "x.astype(np.float)", "numpy.float", "supplied"),
        (NP + "np.lib.pad(x, 1)", "numpy.lib.pad", "supplied"),
        (NP + "np.fromstring(x)", "numpy.fromstring", "supplied"),
        (NP + "np.array([[1], [2, 3]])", "numpy.array", "supplied"),
        (NP + "x[0].tostring()", "ndarray.tostring", "supplied"),
        (NP + "np.MachAr()", "numpy.MachAr", "blocks"),
        ("import scipy as sp\nsp.misc.imread(x)", "scipy.misc.imread", "supplied"),
        ("import scipy as sp\nsp.zeros(1)", "scipy.zeros", "supplied"),
        ("import os\nfrom collections import Mapping", "collections.Mapping", "supplied"),
        ("import scipy\nscipy.special.hyp1f2", "scipy.special.hyp1f2", "blocks"),
        ("import os\nimport cPickle", "cPickle", "supplied"),
        ("import os\nxrange(1)", "xrange", "supplied"),
        ("import os\nprint 'a'", "a print statement", "supplied"),
        ("import sys\nprint >>sys.stderr, 'a'", "a print statement", "supplied"),
        ("import os\nd.iteritems()", ".iteritems()", "supplied"),
    ],
)
def test_use_is_sorted(folder, site, source, name, status):
    site.install("numpy", "2.3.0"), site.install("scipy", "1.16.0")
    assert obstacles(folder, source) == [(2, name, status)]
    assert folder.run("scan", "script.py")[0] == (status == "blocks")


@pytest.mark.parametrize(
    "source",
    [
        TF + "tf.placeholder(tf.float32).shape; tf.app.flags.FLAGS.rate; tf.__file__",
        TF + f"def f(tf):\n    {BLOCKER}\n[{BLOCKER} for tf in x]\nlambda tf: {BLOCKER}",
        TF + f"tf = other\n{BLOCKER}",
        TF + f"'{BLOCKER}'  # {BLOCKER}",
        TF + "tf.mine = 1\ntf.mine",
        TF + "try:\n    f = tf.image_summary\nexcept:\n    f = tf.summary.image",
        TF + "f = tf.pack if hasattr(tf, 'pack') else tf.stack",
        NP + "np.fromstring(x, sep=' '); np.array([[1], [2]]); np.lib.stride_tricks.as_strided; np.lib.format",
        NP + "np.dtype('u4').newbyteorder('>'); tree.tostring(element); model.A",
        "from six.moves import xrange\nimport six\nxrange(1); six.iteritems(d)",
        "try:\n    import cPickle\n    text = unicode\nexcept (ImportError, NameError):\n    pass",
        "for file in x:\n    print(file)\ndef f(reduce):\n    return reduce",
    ],
)
def test_sound_code_has_no_obstacle(folder, source):
    assert obstacles(folder, source) == []


@pytest.mark.parametrize(
    "source",
    [
        "import tensorflow\ncontrib = tensorflow.contrib\nalias = contrib\nalias.ffmpeg.decode_audio()",
        "from tensorflow import contrib as c\n\n\nc.ffmpeg.decode_audio()",
        "import tensorflow.compat.v1 as tf\na, b = 1, tf.contrib\n\nb.ffmpeg.decode_audio()",
        "from tensorflow.contrib import *\n\n\nffmpeg.decode_audio()",
        "\n\ndef f():\n    late.ffmpeg.decode_audio()\nimport tensorflow.contrib as late",
        TF + "def f(self):\n    self.c = tf.contrib\n    self.c.ffmpeg.decode_audio()",
        "try: import tensorflow as tf\nexcept ImportError: tf = None\n\n" + BLOCKER,
        "import importlib\ntf = importlib.import_module('tensorflow')\n\n" + BLOCKER,
        "from ops import *\n\n\ncontrib.ffmpeg.decode_audio()",
        TF + f"try:\n    train()\n    {BLOCKER}()\nexcept Exception:\n    log()",
        TF + f"print 'Python 2'\nif 1:\n\t{BLOCKER}(0777L)",
        "import tf1compat.v1 as tf\n\n\n" + BLOCKER,
    ],
)
def test_aliases_are_followed(folder, source):
    assert (4, BLOCKER, "blocks") in obstacles(folder, source, ops=TF + "contrib = tf.contrib\nfrom script import *")


def test_the_users_own_module_is_not_a_removed_one(folder):
    assert (
        obstacles(folder, "import chunk, Queue\nfrom a import *\nreduce", chunk="", Queue="", a="def reduce(): 0") == []
    )


def test_a_blocker_with_a_fallback_does_not_block(folder):
    source = "try:\n    from tensorflow.contrib import ffmpeg\nexcept ImportError:\n    ffmpeg = None"
    assert obstacles(folder, source) == [(2, "tf.contrib.ffmpeg", "differs")]


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbfimport numpy as np\nif '\xc3\xa9':\n    np.int",
        b"import numpy as np\r\nif 1:\r\n\tnp.int\r\n",
        b"import numpy as np\rif 1:\r\tnp.int\r",
        b"# coding: latin-1\nimport numpy as np; '\xe9'\nnp.int",
        b"# coding: latin-1\nimport numpy as np  # \xe9\x85\x0c\nnp.int",
    ],
)
def test_how_a_file_is_saved_changes_nothing(folder, source):
    assert obstacles(folder, source) == [(3, "numpy.int", "supplied")]


def test_a_long_file_is_read_in_pieces(folder, monkeypatch):
    monkeypatch.setattr(parsing, "_PIECE_SIZE", 8)
    source = (
        NP
        + 'text = """\nnp.int\nis text\n"""\n@decorated\ndef f(a,\nb):\n    np.int\nif 1:\n    pass\nelse:\n    np.int'
    )
    assert obstacles(folder, source) == [(9, "numpy.int", "supplied"), (13, "numpy.int", "supplied")]


def test_notebooks_with_magics(folder):
    cells = [
        ("markdown", [BLOCKER]),
        ("code", ["%matplotlib inline\n", "!pip install \\\n", "  x\n", "names = !ls\n", TF, "tf.nn?"]),
        ("code", "%%bash\n" + BLOCKER),
        ("code", "this is no Python"),
        ("code", f"%%time\nif 1:\n    !echo\n    %time {BLOCKER}()"),
    ]
    folder.write("a.ipynb", json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in cells]}))
    status, report = folder.json("scan", ".")
    assert [(use["cell"], use["line"], use["status"]) for use in report["findings"]] == [
        (2, 5, "works"),
        (5, 4, "blocks"),
    ]
    assert [problem["cell"] for problem in report["unreadable"]] == [4]
    assert (status, report["command"]) == (1, "%load_ext tf1compat")


@pytest.mark.parametrize("is_repository", [False, True])
def test_environments_and_ignored_files_are_skipped(folder, is_repository):
    for name in ["kept.py", "any name/lib/a.py", "build/a.py", "sub/a_pb2.py", "sub/kept.py", "x/site-packages/a.py"]:
        folder.write(name, NP)
    folder.write("any name/pyvenv.cfg", "")
    folder.write(".gitignore", "build/\n*_pb2.py\n")
    if is_repository:
        folder.git("init")
    assert [use["file"] for use in folder.json("scan", ".", "kept.py")[1]["findings"]] == ["kept.py", "sub/kept.py"]
    assert folder.json("scan", "build/a.py")[1]["files"] == folder.json("scan", "build")[1]["files"] == 1


def test_unreadable_files_are_reported_and_the_scan_goes_on(folder):
    folder.write("binary.py", b"\0\1")
    folder.write("broken.py", "x = 1\ndef f(:\n")
    folder.write("broken.ipynb", "[]")
    folder.write("deep.py", "x = " + "(" * 5000 + ")" * 5000)
    folder.write("huge.py", b"#" * (files.SOURCE_LIMIT + 1))
    (folder.path / "link.py").symlink_to("nowhere")
    folder.write("sound.py", NP + "np.int" + " + 1" * 900)
    status, report = folder.json("scan", ".")
    assert (status, report["verdict"], report["counts"]["supplied"], len(report["unreadable"])) == (
        2,
        "incomplete",
        1,
        6,
    )
    text = folder.run("scan", ".")[1].decode()
    assert "broken.py:2: unreadable: syntax error" in text and "size limit of 10 MB" in text


def test_text_report_ends_with_the_verdict_and_the_command(folder):
    folder.write("my model/train.py", TF + f"print 1\n{BLOCKER}()")
    folder.write("my model/util\x1b.py", NP + "np.int")
    status, out, _ = folder.run("scan", ".")
    lines = out.decode().splitlines()
    assert status == 1 and f"  my model/train.py:3: {BLOCKER}" in lines and b"\x1b" not in out
    assert b"decode_wav" in out and lines[-2].startswith("Verdict: blocked.")
    assert lines[-1] == "Run: python -m tf1compat run --python2 'my model/train.py'"


def test_a_package_is_run_as_a_module(folder):
    folder.write("nmt/__init__.py", "")
    folder.write("nmt/train.py", TF + "from . import model")
    folder.write("nmt/nmt.py", TF + "from . import train\ntf.app.run()")
    assert folder.json("scan", ".")[1]["command"] == "python -m tf1compat run -m nmt.nmt"


@pytest.mark.parametrize("command", ["scan", "migrate"])
@pytest.mark.parametrize("path", ["missing.py", "."])
def test_nothing_to_read_is_one_line_and_status_2(folder, command, path):
    status, out, err = folder.run(command, path)
    assert (status, out, err.count(b"\n")) == (2, b"", 1)


def test_neither_tensorflow_nor_the_code_is_run(folder):
    folder.write("a.py", "import keras, tensorflow.python.ops\nopen('ran', 'w')\ntensorflow.contrib.slim.conv2d")
    code = (
        "import sys, tf1compat._cli as c; c.main(['scan', '.']); c.main(['migrate', '.']); print(sorted(sys.modules))"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1]
    assert "'tensorflow'" not in modules and "'numpy'" not in modules and not (folder.path / "ran").exists()


@pytest.mark.parametrize(
    "source, status, said",
    [
        ("from tensorflow.keras.utils import HDF5Matrix", "differs", "The import succeeds"),
        ("import tensorflow.contrib.gan as gan", "differs", "The import succeeds"),
        ("try: import tensorflow.contrib.ffmpeg\nexcept KeyError: pass", "differs", "The import succeeds"),
        ("try: import tensorflow.contrib.ffmpeg\nexcept ImportError: pass", "differs", "`except` branch will run"),
        ("with suppress(ImportError): import tensorflow.contrib.ffmpeg", "differs", "`except` branch will run"),
        ("try: import tensorflow.contrib.ffmpeg\nexcept ImportError: exit()", "blocks", "needs kernels"),
        ("from tensorflow.contrib.ffmpeg import *", "blocks", "needs kernels"),
        ("from tensorflow.keras.utils import HDF5Matrix\nHDF5Matrix(m)", "blocks", "HDF5Matrix"),
        ("import tensorflow as tf\ntf.contrib.gan.gan_model", "blocks", "removed before"),
        ("import tensorflow as tf\ntf.mul", "supplied", ""),
        ("import tensorflow as tf\ntry: tf.mul\nexcept AttributeError: pass", "works", "as on 1.15"),
        ("import tensorflow as tf\ntry: tf.mul(a, b)\nexcept Exception: pass", "differs", "missing as on 1.15"),
        ("import tensorflow as tf\ntry: tf.mul(a, b)\nexcept Exception as error: print(error)", "supplied", ""),
        ("import tensorflow as tf\ntry: tf.mul\nexcept Exception as error: pass", "supplied", ""),
        ("import tensorflow as tf\ntry: tf.mul(a, b)\nexcept: raise", "differs", "missing as on 1.15"),
        ("import tensorflow as tf\ntry: tf.mul(a, b)\nexcept NameError: pass", "supplied", ""),
        ("from tensorflow.contrib.learn.python.learn.utils import gc", "differs", "The import succeeds"),
    ],
)
def test_an_import_is_told_from_a_use(folder, source, status, said):
    folder.write("a.py", source)
    code, report = folder.json("scan", "a.py")
    last = report["findings"][-1]
    assert (code, last["status"]) == (int(status == "blocks"), status) and said in last["message"]


@pytest.mark.parametrize(
    "source, status",
    [
        ("tf.concat(1, xs)", 1),
        ("tf.concat(-1, xs)", 1),
        ("tf.split(0, 2, x)", 1),
        ("tf.concat(xs, 1), tf.split(x, 2, 0), text.split(1)", 0),
        ("if tf.__version__ < '1': tf.concat(1, xs)", 0),
        ("try: tf.concat(xs, 1)\nexcept TypeError: tf.concat(1, xs)", 0),
    ],
)
def test_the_axis_first_blocks_unless_it_is_for_another_release(folder, source, status):
    folder.write("a.py", f"import tensorflow as tf\n{source}")
    code, out, _ = folder.run("scan", "a.py")
    assert code == status and (b"tf.concat(values, axis)" in out) == bool(status)
