"""The command that `scan` ends with."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT

# The import is enough for `scan`, and the run is spared it.
TF = "def unused():\n    import tensorflow\n"
DONE = TF + "if __name__ == '__main__':\n    print('trained')\n"
RUN = "python -m tf1compat run"

LAYOUTS = {
    "a package that imports itself": (
        {"sage/__init__.py": "", "sage/model.py": "", "sage/fit_train.py": "from sage import model\n" + DONE},
        f"{RUN} -m sage.fit_train",
    ),
    "no __init__.py": (
        {"nets/model.py": "", "tools/train.py": "import nets.model\n" + DONE},
        f"{RUN} -m tools.train",
    ),
    "imports from both folders": (
        {"nets/model.py": "", "tools/options.py": "", "tools/train.py": "import nets.model, options\n" + DONE},
        f"PYTHONPATH=. {RUN} tools/train.py",
    ),
    "data beside the script": (
        {"gcn/__init__.py": "", "gcn/data/a": "", "gcn/train.py": "import gcn\nopen('data/a')\n" + DONE},
        f"cd gcn && PYTHONPATH=.. {RUN} train.py",
    ),
    "paths that go up": (
        {"shared/plots.py": "", "my src/main.py": "import sys\nsys.path.append('../shared')\nimport plots\n" + DONE},
        f"cd 'my src' && {RUN} main.py",
    ),
    "data at the top": ({"data/a": "", "src/main.py": "open('data/a')\n" + DONE}, f"{RUN} src/main.py"),
    "the README knows": (
        {"a.py": DONE, "fit.py": DONE, "README.md": "    python fit.py --steps 3\n", "train_test.py": DONE},
        f"{RUN} fit.py",
    ),
    "Python 2 elsewhere": ({"train.py": DONE, "legacy/train.py": TF + "print 1"}, f"{RUN} train.py"),
    "Python 2 in a helper": ({"train.py": "import a\n" + DONE, "a.py": "x = 0777"}, f"{RUN} --python2 train.py"),
}


@pytest.mark.process
@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_run_line_works(folder, monkeypatch, layout):
    contents, expected = LAYOUTS[layout]
    for name, content in contents.items():
        folder.write(name, content)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    assert folder.json("scan", ".")[1]["command"] == expected
    # The line may set PYTHONPATH, by which a checkout that is not installed would be found.
    start = f"import sys; sys.path.append({str(ROOT)!r}); from tf1compat import _cli; _cli.main(sys.argv[1:])"
    line = expected.replace("-m tf1compat", f'-c "{start}"')
    done = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert done.stdout == "trained\n", done.stderr


def test_installed_old_libraries_are_included(folder, site):
    site.install("layers_of_old", "1.0", "import tensorflow as tf\nimport more_of_old\nx = tf.placeholder('float')")
    site.install("more_of_old", "1.0", "from tensorflow.contrib import slim")
    site.install("modern", "1.0", "import tensorflow.compat.v1 as tf\nx = tf.placeholder('float')")
    site.install("tflearn", "0.3.2"), site.install("tensorlayer", "2.2.5")
    folder.write("train.py", "import layers_of_old, modern, tensorlayer, tflearn\nprint 1")
    flags = "--include layers_of_old --include more_of_old"
    assert folder.json("scan", ".")[1]["command"] == f"{RUN} --python2 {flags} --include tflearn train.py"
    folder.write("tf1compat.toml", "version = 1\n[run]\ninclude = ['tflearn']\npython2 = true\n")
    assert folder.json("scan", ".")[1]["command"].endswith(f" run {flags} train.py")


@pytest.mark.parametrize("numpy, is_included", [("1.23.5", False), ("1.24.0", True)])
def test_numpys_release_has_a_say_in_what_is_included(folder, site, numpy, is_included):
    site.install("networkx", "2.4"), site.install("numpy", numpy)
    folder.write("train.py", "import networkx")
    assert ("--include networkx" in folder.json("scan", ".")[1]["command"]) == is_included


def test_an_environment_in_the_project_is_named(folder, monkeypatch):
    folder.write("train.py", DONE)
    monkeypatch.setattr(sys, "prefix", str(folder.path / ".venv-tf1"))
    monkeypatch.setattr(sys, "executable", str(folder.path / ".venv-tf1/bin/python"))
    assert folder.json("scan", ".")[1]["command"] == ".venv-tf1/bin/python -m tf1compat run train.py"
