import os
import subprocess
import sys

import pytest

NP = "import numpy as np\n"
RESTORED = "tf1compat.restored"


@pytest.mark.parametrize(
    "old, new",
    [
        ("import os, tensorflow as tf  # why", "import os, tf1compat.v1 as tf  # why"),
        ("import tensorflow", "import tf1compat.v1 as tensorflow"),
        ("import tensorflow.contrib.slim", "import tf1compat.v1 as tensorflow"),
        ("import tensorflow.compat.v1 as tf", "import tf1compat.v1 as tf"),
        ("import tf_slim as slim", "import tf1compat.v1.contrib.slim as slim"),
        ("from tensorflow.contrib import (  # why\n    rnn)", "from tf1compat.v1.contrib import (  # why\n    rnn)"),
        ("def f():\n\timport \\\n tensorflow.nn as nn", "def f():\n\timport \\\n tf1compat.v1.nn as nn"),
        ("from keras.layers import Dense", f"from {RESTORED}.keras.layers import Dense"),
        (NP + "f('é', np.float, np.Inf, np . product(x).y)", NP + "f('é', float, np.inf, np.prod(x).y)"),
        (NP + "np.lib.pad(x); np.math.pi", "import math\n" + NP + "np.pad(x); math.pi"),
        (NP + "int = 1; np.int", f"import {RESTORED}\n{NP}int = 1; {RESTORED}.numpy.int"),
        (NP + "np.array([[1], [2, 3]])", f"import {RESTORED}\n{NP}{RESTORED}.numpy.array([[1], [2, 3]])"),
        (
            NP + "a = np.eye(2); a = (a * 2).ravel(); a.tostring('F'); a.ptp(0)",
            NP + "a = np.eye(2); a = (a * 2).ravel(); a.tobytes('F'); np.ptp(a, 0)",
        ),
        (
            "import unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEquals(1, 1)",
            "import unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(1, 1)",
        ),
        (
            NP + "import tensorflow as tf\nnp.array(list(zip(x, y)))",
            f"import {RESTORED}.numpy as np\nimport tf1compat.v1 as tf\nnp.array(list(zip(x, y)))",
        ),
        ("from numpy import *\nInf", f"from {RESTORED}.numpy import *\nInf"),
        ("from numpy import Inf, zeros\nInf", "from numpy import inf as Inf, zeros\nInf"),
        ("from scipy.misc import imread\nimread()", f"from {RESTORED}.scipy.misc import imread\nimread()"),
        ("from scipy import misc\nmisc.imread()", f"from {RESTORED}.scipy import misc\nmisc.imread()"),
        ("import scipy.misc\nscipy.misc.imread", f"import {RESTORED}\nimport scipy.misc\n{RESTORED}.scipy.misc.imread"),
        ("import scipy.misc\nscipy.misc.comb", "import scipy.special\nimport scipy.misc\nscipy.special.comb"),
        ("from scipy.sparse.linalg.eigen.arpack import eigsh", "from scipy.sparse.linalg import eigsh"),
        (
            "if 1:\n    from collections import deque, Mapping  # why",
            "if 1:\n    from collections import deque\n    from collections.abc import Mapping  # why",
        ),
        ("import time\ntime.clock()", "import time\ntime.process_time()"),
        ("from distutils import version", f"from {RESTORED}.distutils import version"),
        ("import Queue, cPickle as pickle", f"import queue as Queue, {RESTORED}.cPickle as pickle"),
        (
            '"""Doc."""\n@a\ndef f(): reduce(g, xrange(2))',
            '"""Doc."""\nimport functools\n@a\ndef f(): functools.reduce(g, range(2))',
        ),
        ("open(name, 'rU')", "open(name, 'r')"),
    ],
)
def test_smallest_change_and_no_second_one(folder, old, new):
    path = folder.write("a.py", old)
    assert folder.run("migrate", "--write", "a.py")[0] == 0
    assert path.read_text(encoding="utf-8") == new
    assert folder.run("migrate", "a.py")[:2] == (0, b"")


@pytest.mark.parametrize(
    "source",
    [
        NP + "'np.float'  # import tensorflow\ndef f(np): np.float\nnp.array(rows)",
        "import tensorflow.compat.v2 as tf\nimport tensorflow_hub",
        "try:\n    import cPickle as pickle\nexcept ImportError:\n    import pickle",
        "from scipy.ndimage.filters import gaussian_filter",
        "class A:\n    def tostring(self): 0\nA().tostring()",
    ],
)
def test_what_needs_nothing_is_left_alone(folder, source):
    folder.write("a.py", source)
    assert folder.run("migrate", "a.py")[:2] == (0, b"")


@pytest.mark.parametrize(
    "source, listed",
    [
        ("import tensorflow\nprint 'a'", "a print statement"),
        ("\nd.iteritems()", ".iteritems()"),
        ("\nx.itemset(0, 1)", "ndarray.itemset"),
        ("import tf1compat.v1 as tf\ntf.contrib.ffmpeg.decode_audio", "tf.contrib.ffmpeg"),
        (NP + "getattr(np, 'float')", "numpy.float"),
        ("\n__import__('tensorflow')", "tensorflow"),
        ("\nunicode(x, 'utf-8')", "unicode"),
    ],
)
def test_what_cannot_be_rewritten_is_listed(folder, source, listed):
    folder.write("a.py", source)
    status, report = folder.json("migrate", "a.py")
    assert (status, report["changes"]) == (1, [])
    assert [(left["line"], left["name"]) for left in report["by_hand"]] == [(2, listed)]


@pytest.mark.parametrize("start, accent", [(b"\xef\xbb\xbf", b"\xc3\xa9"), (b"# coding: latin-1\r\n", b"\xe9")])
def test_the_diff_applies_and_keeps_encoding_and_line_ends(folder, start, accent):
    old = start + b"import numpy\r\nif 1:\n\tx = '" + accent + b"', numpy.int, numpy.math"
    new = start + b"import math\r\nimport numpy\r\nif 1:\n\tx = '" + accent + b"', int, math"
    path = folder.write("my code/a.py", old)
    status, patch, _ = folder.run("migrate", ".")
    assert (status, path.read_bytes()) == (1, old)
    folder.git("apply", input=patch)
    assert path.read_bytes() == new


def test_numpy_that_comes_by_star_import_is_not_restored_by_an_earlier_import(folder):
    folder.write("ops.py", NP + "import tensorflow")
    path = folder.write("train.py", NP + "from ops import *\nnp.array(list(zip(x, y)))")
    folder.run("migrate", "--write", ".")
    assert path.read_text().endswith(f"{RESTORED}.numpy.array(list(zip(x, y)))")


def test_write_keeps_a_backup_unless_git_has_the_content(folder):
    for name in ("committed.py", "edited.py"):
        folder.write(name, "xrange").chmod(0o751)
    folder.git("init")
    folder.git("add", ".")
    folder.git("commit", "-m", "Start")
    folder.write("edited.py", "xrange(1)")
    folder.write("edited.py.orig", "an earlier backup")
    (folder.path / "a link.py").symlink_to("edited.py")
    assert folder.run("migrate", "--write", ".")[0] == 0
    assert {path.name: path.read_text() for path in folder.path.glob("*.py*")} == {
        "committed.py": "range",
        "a link.py": "range(1)",
        "edited.py": "range(1)",
        "edited.py.orig": "an earlier backup",
        "edited.py.orig.1": "xrange(1)",
    }
    assert os.stat("committed.py").st_mode & 0o777 == 0o751 and os.path.islink("a link.py")


def test_a_failed_write_loses_nothing(folder, monkeypatch):
    def refuse(source, destination):
        raise OSError(28, "No space left on device")

    path = folder.write("a.py", "xrange")
    monkeypatch.setattr(os, "replace", refuse)
    status, out, _ = folder.run("migrate", "--write", ".")
    assert (status, path.read_text(), sorted(os.listdir())) == (2, "xrange", ["a.py", "a.py.orig"])
    assert b"No space left" in out


def test_a_read_only_file_is_not_replaced(folder):
    path = folder.write("a.py", "xrange")
    path.chmod(0o444)
    assert (folder.run("migrate", "--write", ".")[0], path.read_text()) == (2, "xrange")


@pytest.mark.process
def test_migrated_code_runs_under_plain_python(folder):
    folder.write("ops.py", "import numpy as np\nimport tensorflow as tf\nfrom tensorflow.contrib import rnn")
    source = """
        import collections, scipy.misc
        from distutils.version import LooseVersion
        from ops import *

        rows = np.array([list(range(n)) for n in xrange(1, 3)])
        pixels = scipy.misc.bytescale(np.array([1, 3], np.float))
        total = tf.reduce_sum(tf.cast(tf.decode_raw(pixels.tostring(), tf.uint8), tf.int32))
        print(rows.shape, np.asscalar(tf.Session().run(total)), rnn.GRUCell(2).state_size)
        print(isinstance({}, collections.Mapping), LooseVersion(tf.__version__) < "2")
    """
    folder.write("train.py", source)
    assert folder.run("migrate", "--write", ".")[0] == 0
    assert subprocess.check_output([sys.executable, "train.py"], text=True) == "(2,) 255 2\nTrue True\n"


def test_an_included_package_is_imported_after_the_view(folder):
    folder.write("tf1compat.toml", "version = 1\n[run]\ninclude = ['networkx']\n")
    first = folder.write("first.py", "import os\nfrom networkx import Graph\nimport tensorflow as tf\n")
    last = folder.write("last.py", "import tensorflow as tf\nimport networkx\n")
    folder.run("migrate", "--write", ".")
    assert first.read_text().splitlines()[1:3] == ["import tf1compat.v1  # noqa: F401", "from networkx import Graph"]
    assert last.read_text() == "import tf1compat.v1 as tf\nimport networkx\n"
    assert folder.json("migrate", ".")[1]["changes"] == []


@pytest.mark.parametrize(
    "old, new",
    [
        ("for k, v in a.b.iteritems(): pass", "for k, v in a.b.items(): pass"),
        ("x = sorted(d.itervalues()), d.viewkeys()", "x = sorted(d.values()), d.keys()"),
        ("x = not d.has_key('a') or self.d.has_key(k)", "x = not 'a' in d or k in self.d"),
        ("x = next(d.iterkeys()), d.has_key(k) + 1", None),
        ("try:\n    x = list(d.iteritems())\nexcept AttributeError:\n    pass", None),
    ],
)
def test_the_methods_of_python_2s_dicts_are_rewritten_where_that_is_safe(folder, old, new):
    path = folder.write("script.py", old)
    folder.run("migrate", "--write", "script.py")
    assert path.read_text() == (new or old)


def test_a_method_that_another_file_defines_is_left(folder):
    folder.write("bag.py", "class Bag:\n    def iteritems(self): pass")
    folder.write("script.py", "list(bag.iteritems())")
    report = folder.json("migrate", ".")[1]
    assert report["changes"] == [] and [left["name"] for left in report["by_hand"]] == [".iteritems()"]
