"""Code that only looks as if it needed a change."""

import os

import pytest

NP = "import numpy as np\n"
RESTORED = "tf1compat.restored"
CASE = "import unittest\nclass T(unittest.TestCase):\n"
TREE = "class Tree:\n    def tostring(self): return '(S)'\n"


def migrated(folder, files):
    """The new text of the first file, and what is listed for it."""
    paths = [folder.write(name, text) for name, text in files.items()]
    _, report = folder.json("migrate", "--write", ".")
    assert report["unreadable"] == []
    listed = [left["name"] for left in report["by_hand"] if os.path.samefile(left["file"], paths[0])]
    return paths[0].read_text(), listed


@pytest.mark.parametrize(
    "source, others, listed",
    [
        (NP + "from tree import Tree\nTree().tostring()", {"tree.py": TREE}, "ndarray.tostring"),
        (NP + TREE + "def f(x): x.tostring()", {}, "ndarray.tostring"),
        (NP + "x = np.eye(2)\nfor _ in y:\n    x.tostring()\n    x = Tree()", {}, "ndarray.tostring"),
        (NP + "np.array([Tree()])[0].tostring()", {}, "ndarray.tostring"),
        (NP + "x = np.ma.array(y)\nx.ptp()", {}, "ndarray.ptp"),
        (NP + "from tree import *\nx = x.copy()\nx.tostring()", {"tree.py": TREE + "x = Tree()"}, "ndarray.tostring"),
        (NP + "x = np.eye(2)\nfrom tree import *\nx.tostring()", {"tree.py": TREE + "x = Tree()"}, "ndarray.tostring"),
        (NP + "x = y\ndef f():\n    global x\n    x.tostring()\n    x = np.eye(2)", {}, "ndarray.tostring"),
        (NP + "np.zeros(1, np.float)", {"a.py": NP + "np.float = np.float32"}, "numpy.float"),
        ("xrange(3)", {"a.py": "import builtins\nsetattr(builtins, 'xrange', mine)"}, "xrange"),
        ("globals().update(reduce=mine)\nreduce(1, 2)", {}, "reduce"),
        (CASE + "    def f(self): self.assert_(1)", {"a.py": "unittest.TestCase.assert_ = mine"}, "TestCase.assert_"),
        ("player.isAlive()", {}, "Thread.isAlive"),
        ("len(root.getiterator())", {}, "Element.getiterator"),
        ("from a import Base\nclass T(Base):\n    def f(self): self.assert_(1)", {}, "TestCase.assert_"),
        ("table.open(name, 'U')", {}, "open() with mode U"),
        ("from unseen import *\nreduce(x)", {}, "reduce"),
        ("from pylab import *\nnp.float", {}, "numpy.float"),
        ("from a import *\nreduce(x)", {"a.py": "from unseen import *"}, "reduce"),
        ("for i in x:\n    if i: f(long)\n    long = i", {}, "long"),
        ("if gpu: import cupy as np\nelse: import numpy as np\nnp.asscalar(x)", {}, "numpy.asscalar"),
        (NP + "xp = cupy if gpu else np\nxp.asscalar(x)", {}, "numpy.asscalar"),
        ("from a import np\nnp.trapz", {"a.py": NP + "if gpu: import cupy as np"}, "numpy.trapz"),
        ("import commands", {"lib/commands.py": ""}, "commands"),
        ("from sets import train", {"sets/train.py": ""}, "sets"),
        ("import keras", {"vendor/keras/__init__.py": ""}, "keras"),
        ("import tensorflow as tf\ntf.constant(1).numpy()", {}, "tensorflow"),
        ("import numba\n" + NP + "@numba.njit\ndef f(a, b): return np.cross(a, b)", {}, "numpy.cross"),
    ],
)
def test_what_may_be_something_else_is_listed(folder, source, others, listed):
    assert migrated(folder, {"main.py": source, **others}) == (source, [listed])


@pytest.mark.parametrize(
    "source, others",
    [
        ("from a import *\nlong, file", {"a.py": "lat, long = 1, 2\nclass file: pass"}),
        ("from a import *\nnp.float", {"a.py": "import other as np\ndef f():\n    import numpy as np"}),
        ("import other as np\nfrom a import *\nnp.float", {"a.py": NP + "__all__ = ['f']"}),
        ("import numba\n" + NP + "def f(x): return np.array(x)", {"a.py": "import tensorflow"}),
    ],
)
def test_what_is_something_else_is_left_alone(folder, source, others):
    assert migrated(folder, {"main.py": source, **others}) == (source, [])


@pytest.mark.parametrize(
    "source, others, last_line",
    [
        ("from parts.a import *\nnp.mat", {"parts/a.py": "from parts.b import *", "parts/b.py": NP}, "np.asmatrix"),
        ("from a import *\nnp.mat", {"lib/a.py": "import os; " + NP}, "np.asmatrix"),
        ("try: import numpy as np\nexcept ImportError: np = None\nnp.mat", {}, "np.asmatrix"),
        (NP + TREE + "np.eye(2).tostring()", {}, "np.eye(2).tobytes()"),
        (
            "import tensorflow as tf\ntf.eye(1).numpy(); xrange",
            {"a.py": "tf.enable_eager_execution()"},
            "tf.eye(1).numpy(); range",
        ),
        ("from a import *\nxrange", {"a.py": "def range(): 0"}, f"{RESTORED}.__builtin__.xrange"),
        ("from tensorflow import *\nxrange", {}, f"{RESTORED}.__builtin__.xrange"),
        (NP + "async def int(): 0\nnp.int", {}, f"{RESTORED}.numpy.int"),
        (NP + "def f():\n np.math; import math", {}, f" {RESTORED}.numpy.math; import math"),
        (NP + "import scipy\ndef f(np):\n scipy.zeros", {}, " numpy.zeros"),
        ("def f():\n import scipy.misc\n scipy.misc.comb", {}, f" {RESTORED}.scipy.misc.comb"),
        ("from scipy.integrate import cumtrapz", {}, f"from {RESTORED}.scipy.integrate import cumtrapz"),
    ],
)
def test_the_successor_is_spelled_so_that_nothing_hides_it(folder, source, others, last_line):
    text, listed = migrated(folder, {"main.py": source, **others})
    assert (text.splitlines()[-1], listed) == (last_line, [])


def test_tensorflow_2_code_keeps_its_import(folder):
    source = "import tensorflow as tf\ntf.keras.layers.Rescaling(2)"
    assert migrated(folder, {"a.py": source}) == (source, ["tensorflow", "tf.keras.layers.Rescaling"])


def test_a_build_script_does_not_come_to_need_us(folder):
    source = "from distutils.version import LooseVersion\nsetup()"
    assert migrated(folder, {"setup.py": source}) == (source, ["the file"])


def test_a_link_out_of_the_folder_is_not_followed(folder):
    outside = folder.write("library/a.py", "xrange")
    folder.write("project/b.py", "")
    (folder.path / "project/a.py").symlink_to(outside)
    (folder.path / "project/more").symlink_to(outside.parent)
    status, report = folder.json("migrate", "--write", "project")
    assert (status, [left["name"] for left in report["by_hand"]]) == (1, ["the link"])
    assert (outside.read_text(), os.listdir("library")) == ("xrange", ["a.py"])


@pytest.mark.parametrize("tail", [" + 1", ".conj()", " if a else 1", "[0]", " and a", " ** 1"])
def test_a_deep_expression_is_scanned_and_migrated(folder, tail):
    deep = f"x = np.int(1){tail * 600}\nx.tostring()"
    files = {"main.py": "from a import *\n" + deep, "a.py": NP + deep}
    assert migrated(folder, files) == (files["main.py"].replace("np.int", "int"), ["ndarray.tostring"])
    assert folder.run("scan", ".")[0] == 0
