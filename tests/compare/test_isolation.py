import os
import subprocess
import sys
import textwrap

import pytest

from tf1compat._sandbox import Sandbox


def contents(folder):
    paths = sorted(folder.rglob("*"))
    return {str(path): path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


def run(folder, source, **rules):
    """Runs `source` in a sandbox, checks that `folder` is as it was, and returns where it met hidden checkpoints."""
    before = contents(folder)
    with Sandbox(**rules) as sandbox:
        status = sandbox.run([sys.executable, "-c", textwrap.dedent(source)], os.environ, cwd=folder)
        hidden = sandbox.hidden()
    assert status == 0
    assert contents(folder) == before
    return hidden


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out" / "deep").mkdir(parents=True)
    (tmp_path / "out" / "weights.pkl").write_text("old")
    (tmp_path / "out" / "deep" / "log").write_text("one\n")
    (tmp_path / "link").symlink_to(tmp_path / "out")
    return tmp_path


SCRIPTS = {
    "overwrite": """
        Path("link/weights.pkl").write_text("new")
        assert open(os.path.abspath("out/weights.pkl")).read() == "new"
    """,
    "append": """
        with open("out/deep/log", "a") as log:
            log.write("two")
        assert Path("out/deep/log").read_text() == "one\\ntwo" and os.path.getsize("out/deep/log") == 7
    """,
    "clear": """
        shutil.rmtree("out")
        assert not os.path.exists("out") and not os.path.exists("out/weights.pkl") and "out" not in os.listdir(".")
        os.makedirs("out/deep")
        open("out/fresh", "x").close()
        assert sorted(glob.glob("out/**", recursive=True)) == ["out/", "out/deep", "out/fresh"]
    """,
    "shell": """
        assert os.system("cp -r out best && cp out/deep/log out/weights.pkl && mv out/deep best/other") == 0
        assert open("out/weights.pkl").read() == open("best/other/log").read() == "one\\n"
        assert os.system("rm -rf out; mkdir -p out") == 0 and os.listdir("out") == []
        assert os.system("rm nothing 2>/dev/null") != 0
    """,
    "replace": """
        with tempfile.NamedTemporaryFile("w", dir="out", delete=False) as file:
            file.write("new")
        os.replace(file.name, "out/weights.pkl")
        assert sorted(os.listdir("out")) == ["deep", "weights.pkl"] and open("out/weights.pkl").read() == "new"
    """,
    "back_up": """
        shutil.move("out", "out.old")
        assert open("out.old/deep/log").read() == "one\\n" and not Path("out").exists()
        shutil.copytree("out.old", "out")
        assert open("out/weights.pkl").read() == "old"
    """,
    "child": """
        subprocess.check_call([sys.executable, "-c", "open('out/weights.pkl', 'w').write('child')"])
        assert open("out/weights.pkl").read() == "child"
    """,
    "errors": """
        os.remove("out/weights.pkl")
        for act, kind in [(open, FileNotFoundError), (os.remove, FileNotFoundError)]:
            try:
                act("out/weights.pkl")
            except kind as error:
                assert error.filename == "out/weights.pkl"
            else:
                sys.exit(1)
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_script_sees_its_changes_and_the_user_does_not(folder, name):
    imports = "import glob, os, shutil, subprocess, sys, tempfile\nfrom pathlib import Path\n"
    run(folder, imports + textwrap.dedent(SCRIPTS[name]))


def test_the_shared_folder_is_written_for_real(tmp_path):
    with Sandbox(shared=str(tmp_path)) as sandbox:
        sandbox.run([sys.executable, "-c", "open('report', 'w').write('kept')"], os.environ, cwd=tmp_path)
    assert (tmp_path / "report").read_text() == "kept"


def test_checkpoints_are_hidden_unless_their_folder_is_visible(folder):
    for name in ("checkpoint", "model.index", "model.data-00000-of-00001", "words.index"):
        (folder / "out" / name).write_text("")
    look = "import os; assert sorted(os.listdir('out')) == ['deep', 'weights.pkl', 'words.index']"
    assert run(folder, look, hide_checkpoints=True) == [str(folder / "out")]
    look = "import os; assert os.path.exists('out/model.index')"
    assert run(folder, look, hide_checkpoints=True, visible=[str(folder / "out")]) == []


TRAINER = """
    import os, sys
    import h5py
    import tensorflow.compat.v1 as tf
    tf.disable_v2_behavior()
    out = os.path.abspath("out")
    w = tf.get_variable("w", initializer=1.0)
    grow = w.assign_add(1.0)
    with tf.io.TFRecordWriter("out/data.tfrecord") as writer:
        writer.write(b"%d" % os.getpid())
    record = tf.data.make_one_shot_iterator(tf.data.TFRecordDataset("out/data.tfrecord")).get_next()
    step = tf.train.get_or_create_global_step().assign_add(1)
    plain, tracked = tf.train.Saver(max_to_keep=1), tf.train.Checkpoint(w=w)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run(record) == b"%d" % os.getpid()
        tracked.save("out/deep/tracked")
        session.run(w.assign(os.getpid()))
        assert plain.save(session, "out/deep/plain") == "out/deep/plain"
        assert tf.train.load_variable("out/deep", "w") == os.getpid()
    start = tf.train.load_variable(out, "w") if tf.train.latest_checkpoint(out) else 1.0
    assert start == float(sys.argv[1] if sys.argv[1:] else 3.0)
    for _ in range(2):
        with tf.train.MonitoredTrainingSession(checkpoint_dir=out) as session:
            value = session.run([grow, step])[0]
    assert value == start + 2
    with h5py.File("out/weights.h5", "w") as file:
        file["w"] = value
    if not sys.argv[1:]:
        tf.gfile.DeleteRecursively(out)
        assert not tf.gfile.Exists(out) and tf.train.latest_checkpoint(out) is None
"""


def test_tensorflow_saves_and_resumes_inside(folder):
    source = textwrap.dedent(TRAINER)
    subprocess.run([sys.executable, "-c", source, "1"], cwd=folder, check=True)
    run(folder, source)
