"""Which findings decide the verdict."""

import json

import pytest

TF = "import tensorflow as tf\n"
BLOCKER = "tf.contrib.ffmpeg.decode_audio()"
MAIN = "if __name__ == '__main__':\n    "


def stoppers(folder, *paths):
    status, report = folder.json("scan", *paths)
    found = [(use["file"], use["line"]) for use in report["findings"] if use["stops_the_run"]]
    assert (status, report["verdict"]) == ((1, "blocked") if found else (0, "ready"))
    return found


@pytest.mark.parametrize(
    "script, helper",
    [
        ("import helper\nhelper.build()", "helper.py"),
        ("from nets.deep import helper\nhelper.build()", "nets/deep/helper.py"),
        ("from nets import *\nbuild()", "nets/__init__.py"),
        ("import nets.other\nprint(nets.build())", "nets/__init__.py"),
        (
            "import sys, os\nsys.path.append(os.path.join(HERE, 'a', 'b'))\nimport helper\nhelper.build()",
            "a/b/helper.py",
        ),
        ("def main():\n    from helper import build as make\n    make()\nmain()", "helper.py"),
        ("import importlib\nimportlib.import_module('helper').build()", "helper.py"),
        ("import importlib\nimportlib.import_module(name).build()", "nets/helper.py"),
    ],
)
def test_imports_are_followed_from_the_script(folder, script, helper):
    folder.write("main.py", script)
    folder.write(helper, f"{TF}def build():\n    {BLOCKER}")
    assert stoppers(folder, "main.py") == stoppers(folder, ".") == [(helper, 3)]


@pytest.mark.parametrize(
    "definition, script, is_reached",
    [
        ("def f():", "print(1)", False),
        ("def f():", "print(1)  # f()\n'''f()'''", False),
        ("def f():", "from model import f\nprint(1)", False),
        ("def f():", "def g(): model.f()\nprint(1)", False),
        ("def f():", "def g(): model.f()\nprint(g)", True),
        ("def f():", "call('model.f')", True),
        ("def f():", "getattr(model, name)()", True),
        ("def f():", "print(getattr(args, name), vars(args))", False),
        ("def f():", "eval(text)()", True),
        ("@register\ndef f():", "print(1)", True),
        ("class A:\n  def f(self):", "model.A()", False),
        ("class A:\n  def f(self):", "model.A().f()", True),
        ("class A:\n  def __call__(self):", "model.A()", True),
        ("class A(Layer):\n  def call(self):", "model.A()", True),
        ("class A(Layer):\n  def call(self):", "print(1)", False),
        ("class A(Layer):\n  def call(self):", "Layer.__subclasses__()", True),
        ("class A:", "print(1)", True),
    ],
)
def test_a_function_that_nothing_refers_to_does_not_block(folder, definition, script, is_reached):
    folder.write("model.py", f"{TF}{definition}\n    {BLOCKER}")
    folder.write("train.py", f"import model\n{script}")
    assert bool(stoppers(folder, ".")) == is_reached
    assert b"decode_audio" in folder.run("scan", "--all", ".")[1]
    assert (b"decode_audio" in folder.run("scan", ".")[1]) == is_reached


def test_a_default_argument_is_reached_and_so_is_all_of_a_library(folder):
    folder.write("train.py", f"{TF}def f(x={BLOCKER}): pass\nprint(1)")
    folder.write("library/model.py", f"{TF}def f():\n    {BLOCKER}")
    assert stoppers(folder, "train.py") == stoppers(folder, ".") == [("train.py", 2)]
    assert stoppers(folder, "library") == stoppers(folder, "library/model.py") == [("library/model.py", 3)]


def test_a_folder_is_judged_by_its_main_script_and_the_programs_beside_it(folder):
    folder.write("train.py", TF + "print(1)")
    folder.write("download.py", f"import not_installed_anywhere\n{MAIN}print(1)")
    folder.write("model_test.py", TF + MAIN + BLOCKER)
    folder.write("old/export.py", TF + MAIN + BLOCKER)
    assert stoppers(folder, ".") == []
    assert folder.json("scan", ".")[1]["blocked_scripts"] == ["old/export.py"]
    assert b"1 other script (old/export.py)" in folder.run("scan", ".")[1]
    folder.write("export.py", TF + MAIN + BLOCKER)
    assert stoppers(folder, ".") == [("export.py", 3)]


@pytest.mark.parametrize("failure", ["tf.nn.l2_norm(x)", "tf.concat(1, xs)", "import not_installed_anywhere"])
@pytest.mark.parametrize(
    "use, is_sure",
    [
        ("f()", True),
        (MAIN + "f()", True),
        ("def main(_):\n    with tf.Session():\n        f()\ntf.app.run()", True),
        ("if rare:\n    f()", False),
        ("def main():\n    if usual:\n        return\n    f()\nmain()", False),
    ],
)
def test_what_working_runs_did_without_blocks_only_if_every_run_comes_to_it(folder, failure, use, is_sure):
    folder.write("train.py", f"{TF}def f():\n    {failure}\n{use}\nprint(1)")
    assert bool(stoppers(folder, "train.py")) == is_sure
    out = folder.run("scan", "train.py")[1].decode()
    assert "  train.py:3: " in out and ("Verdict: ready, unless" in out) != is_sure


@pytest.mark.parametrize("line, is_importable", [(b"x = 1  # caf\xe9", True), (b"x = 'caf\xe9'", False)])
def test_latin_1_must_be_declared(folder, line, is_importable):
    folder.write("helper.py", b"import os\n" + line)
    folder.write("train.py", "import helper")
    assert stoppers(folder, "helper.py") == [("helper.py", 2)]
    assert b"coding: latin-1" in folder.run("scan", "helper.py")[1]
    assert stoppers(folder, "train.py") == ([] if is_importable else [("helper.py", 2)])


def test_the_report_fits_a_screen_and_all_shows_the_rest(folder):
    folder.write("train.py", TF + f"{BLOCKER}\ntf.set_random_seed(1)\ntf.layers.dense(x)\n" * 100)
    short, full = (folder.run("scan", *flags, ".")[1].decode() for flags in ([], ["--all"]))
    assert len(short.splitlines()) < 40 and "and 95 more" in short and "tf.layers.dense" not in short
    assert full.count("  train.py:") == 300


def test_notebooks_as_colab_and_old_jupyter_save_them(folder):
    lines = ["% tensorflow_version 1.x", "% matplotlib inline", "x = !ls", "found['a'] = !ls", "import helper"]
    lines += ["text = ('%s'", "        % name)", "helper.build()"]
    cell = {"cell_type": "code", "input": [f"{line}\n" for line in lines], "language": "python"}
    folder.write("a.ipynb", json.dumps({"nbformat": 3, "metadata": {"name": ""}, "worksheets": [{"cells": [cell]}]}))
    folder.write("helper.py", f"{TF}def build():\n    {BLOCKER}")
    assert stoppers(folder, "a.ipynb") == [("helper.py", 3)]
    assert folder.json("scan", "a.ipynb")[1]["unreadable"] == []
