"""What scripts do with files every day, in each kind of sandbox."""

import contextlib
import os
import signal
import socket
import sqlite3
import subprocess
import sys
import textwrap
import time

import pytest

from tests.sandbox.kit import NOBODY, as_this_user, contents, hooks_only, overlay_only, trial_or_skip
from tf1compat import errors
from tf1compat._sandbox import Sandbox

pytestmark = pytest.mark.process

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
        assert os.system("mv -n best/weights.pkl best/other/log; mv -T -- best out; rm -R out/deep") == 0
        assert open("out/other/log").read() == "one\\n" and sorted(os.listdir("out")) == ["other", "weights.pkl"]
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
    "children_with_their_own_environment": """
        remove = "import os; os.remove('out/weights.pkl')"
        assert os.system('PYTHONPATH=. %s -c "%s"' % (sys.executable, remove)) == 0
        subprocess.check_call([sys.executable, "-c", "open('out/deep/log', 'w')"], env={"ONLY": "this"})
        assert os.listdir("out") == ["deep"] and os.path.getsize("out/deep/log") == 0
        os.environ["PYTHONPATH"] = "."
        assert os.spawnv(os.P_WAIT, sys.executable, [sys.executable, "-c", "open('out/deep/log', 'w').write('x')"]) == 0
        assert open("out/deep/log").read() == "x"
        echoed = subprocess.check_output("echo 'PYTHONPATH=a' PYTHONPATH=b", shell=True)
        assert echoed == b"PYTHONPATH=a PYTHONPATH=b\\n"
    """,
    "pool": """
        with multiprocessing.Pool(1) as pool:
            pool.map(os.remove, ["out/weights.pkl"])
        assert not os.path.exists("out/weights.pkl")
    """,
    "archive": """
        with tarfile.open("out/weights.pkl", "w") as archive:
            archive.add("out/deep")
        shutil.rmtree("out/deep")
        shutil.unpack_archive("out/weights.pkl", format="tar")
        assert open("out/deep/log").read() == "one\\n"
    """,
    "devices": """
        assert len(open("/dev/urandom", "rb").read(4)) == 4 and open(os.devnull, "w").write("x")
        assert os.path.samefile("/proc/self/cwd", ".") and isinstance(open("out/deep/log", "rb", 0), io.FileIO)
    """,
    "outside": """
        other = os.path.abspath("../../beside")
        assert open(other).read() == "old" and open(other, "w").write("new") and open(other).read() == "new"
        assert open(other, "a").name == other
        os.mkdir(tempfile.mkdtemp() + "/scratch")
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


def test_the_script_sees_its_changes_and_the_user_does_not(trial, folder):
    source = (
        "import glob, io, multiprocessing, os, shutil, subprocess, sys, tarfile, tempfile\nfrom pathlib import Path\n"
    )
    (folder / "beside").write_text("old")
    (folder / "temporary").mkdir()
    for name, script in SCRIPTS.items():
        top = folder / "work" / name
        (top / "out" / "deep").mkdir(parents=True)
        (top / "out" / "weights.pkl").write_text("old")
        (top / "out" / "deep" / "log").write_text("one\n")
        (top / "link").symlink_to(top / "out")
        source += f"os.chdir({str(top)!r})\ntempfile.tempdir = '../../temporary'\n{textwrap.dedent(script)}"
    trial.give(folder)
    before = contents(folder)
    promise = trial.leaves_alone(folder / "work", source)["promise"]
    assert contents(folder) == before
    assert ("other programs write for real" in promise) == (trial.mode == "hooks")


def test_the_shared_folder_is_written_for_real(trial, folder):
    (folder / "reports").mkdir()
    trial.give(folder)
    assert not trial.run(folder, "-c", "open('reports/one', 'w').write('kept')", shared="reports")["real_writes"]
    assert (folder / "reports" / "one").read_text() == "kept"


def test_checkpoints_are_hidden_unless_their_folder_is_visible(trial, folder):
    for name in ("checkpoint", "model.index", "model.data-00000-of-00001", "words.index"):
        for part in ("out", "pretrained"):
            (folder / part).mkdir(exist_ok=True)
            (folder / part / name).write_text("old")
    trial.give(folder)
    source = """
        import os, shutil
        assert os.listdir("out") == ["words.index"] and os.path.exists("pretrained/model.index")
        open("out/checkpoint", "a").write("new")
        assert open("out/checkpoint").read() == "new"
        shutil.rmtree("out")
    """
    assert trial.leaves_alone(folder, source, hide_checkpoints=True, visible=["pretrained"])["hidden"] == [
        str(folder / "out")
    ]


def test_the_scripts_backup_survives_a_shell_and_sqlite(trial, folder):
    source = """
        import os, sqlite3
        os.rename("train.log", "train.log.old")
        os.system("echo started > train.log")
        assert open("train.log").read() == "started\\n"
        os.rename("runs.db", "runs.db.old")
        sqlite3.connect("file:runs.db", uri=True).execute("create table runs(loss)")
        open("scratch", "w").close()
    """
    (folder / "train.log").write_text("a week of training")
    (folder / "runs.db").write_text("a year of runs")
    trial.give(folder)
    writes = trial.run(folder, "-c", textwrap.dedent(source))["real_writes"]
    left = {path.name: path.read_text() for path in folder.iterdir()}
    assert left.pop("runs.db") == "a year of runs"
    if trial.mode == "overlay":
        assert (left, writes) == ({"train.log": "a week of training"}, {})
    else:
        assert left == {"train.log": "started\n", "train.log.old": "a week of training"}
        assert writes == {"train.log": ["changed", "train.log.old"], "train.log.old": ["kept", None]}


@hooks_only
def test_what_passes_the_hooks_is_named_and_its_earlier_content_kept(trial, folder):
    for name in ("cut", "cut.before-trial", "grown", "removed", "untouched"):
        (folder / name).write_text(name)
    trial.give(folder)
    unhooked = "import os; open('cut', 'w'); open('grown', 'a').write('!'); os.remove('removed'); open('new', 'w')"
    assert trial.run(folder, "-I", "-c", unhooked)["real_writes"] == {
        "cut": ["changed", "cut.before-trial.1"],
        "grown": ["changed", "grown"],
        "new": ["created", None],
        "removed": ["removed", "removed"],
    }
    assert [(folder / name).read_text() for name in ("cut.before-trial", "cut.before-trial.1", "removed")] == [
        "cut.before-trial",
        "cut",
        "removed",
    ]


def unnamed(job):
    """The same shell script, from whose text the files cannot be told."""
    return job.replace("../", '"${PWD%/*}"/')


def run_with_job(trial, folder, source, job):
    """The files that are kept, with their text. `job` works on files far from the script, and no command names them."""
    (folder / "work").mkdir()
    for name in "abcd":
        (folder / name).write_text(name)
    (folder / "work" / "taken").write_text("mine")
    (folder / "work" / "job.sh").write_text(unnamed(job))
    trial.give(folder)
    writes = trial.run(folder / "work", "-c", textwrap.dedent(source))["real_writes"]
    assert (folder / "work" / "taken").read_text() == "mine"
    return {name: (folder / "work" / name).read_text() for name, (change, _) in writes.items() if change == "kept"}


@hooks_only
def test_the_scripts_copies_stay_when_a_program_overwrites_the_originals(trial, folder):
    source = "import os, shutil; shutil.copy('../a', 'backup'); shutil.copy('../b', 'taken'); os.system('sh job.sh')"
    assert run_with_job(trial, folder, source, ": > ../a; : > ../b") == {"backup": "a", "taken.from-trial": "b"}


@hooks_only
def test_a_file_that_a_program_has_filled_is_the_users_from_then_on(trial, folder):
    source = """
        import os, subprocess
        log = open("log", "w")
        for _ in range(2):
            for name in ("only_read", "replaced", "filled"):
                open(name, "w").close()
            os.system("cat only_read")
        os.chmod("only_read", 0o600)
        subprocess.call(["sh", "job.sh"], stdout=open("output", "w"))
        os.rename("replaced", "renamed")
        print("done", file=log)
    """
    job = "/bin/mv ../a replaced; cat ../b > filled; cat ../c; /bin/rm ../b ../c"
    assert run_with_job(trial, folder, source, job) == {"replaced": "a", "filled": "b", "output": "c"}


FAR_WRITES = {
    "rare flag": ("os.system('sh job.sh')", "mv -b ../far ../old; echo new > ../far"),
    "drained by a script": ("open('rows', 'wb').write(subprocess.check_output(['sh', 'job.sh']))", "sh inner.sh"),
    "attached": ("sqlite3.connect('new').execute('attach ? as far', ['../far']).executescript(DROP)", ""),
}


def far_database(folder):
    (folder / "work").mkdir()
    with contextlib.closing(sqlite3.connect(str(folder / "far"))) as database:
        database.executescript("create table runs(loss); insert into runs values (1)")
    return "import os, sqlite3, subprocess; DROP = 'drop table runs'; "


@hooks_only
@pytest.mark.parametrize("source, job", FAR_WRITES.values(), ids=FAR_WRITES)
def test_a_far_file_that_a_script_or_a_statement_names_is_watched(trial, folder, source, job):
    start, earlier = far_database(folder), (folder / "far").read_bytes()
    (folder / "work" / "job.sh").write_text(job)
    (folder / "work" / "inner.sh").write_text("cat ../far; : > ../far")
    trial.give(folder)
    change, kept = trial.run(folder / "work", "-c", start + source)["real_writes"]["../far"]
    assert change == "changed" and (folder / "work" / kept).read_bytes() == earlier


@hooks_only
def test_sqlites_class_and_a_python_in_a_shell_script_stay_inside(trial, folder):
    start = far_database(folder)
    (folder / "work" / "job.sh").write_text("export PYTHONPATH=.; python3 -c \"open('../far', 'w').write('new')\"")
    trial.give(folder)
    before = contents(folder)
    source = "sqlite3.Connection('../far').executescript(DROP); os.system('sh job.sh'); print(open('../far').read())"
    path = {"PATH": os.pathsep.join([os.path.dirname(trial.python), os.defpath])}
    with trial.start(folder / "work", trial.command("-c", start + source), env=path) as process:
        assert process.communicate()[0].startswith("new\n")
    assert contents(folder) == before


@as_this_user
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_run_that_is_cut_short_loses_nothing(trial, folder, number):
    for name in ("work", "temporary", "reports"):
        (folder / name).mkdir()
    (folder / "work" / "weights").write_text("old")
    before = contents(folder / "work")
    source = """
        import os, time
        open("weights", "w").write("new"), open("fresh", "w").close()
        os.symlink(str(os.getpid()), "../reports/pid")
        time.sleep(30)
    """
    command = trial.command("-c", textwrap.dedent(source), shared="../reports")
    with trial.start(folder / "work", command, env={"TMPDIR": str(folder / "temporary")}) as process:
        while not os.listdir(folder / "reports") and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        process.wait()
        if number == signal.SIGKILL:
            os.kill(int(os.readlink(folder / "reports" / "pid")), signal.SIGKILL)
    assert os.listdir(folder / "reports") and process.returncode
    after = contents(folder / "work")
    if number == signal.SIGKILL and trial.mode == "hooks":
        del after[str(folder / "work" / "fresh")]
    assert after == before
    assert number == signal.SIGKILL or not os.listdir(folder / "temporary")


@overlay_only
def test_a_server_and_a_pipe_are_still_reached(trial, folder):
    os.mkfifo(folder / "pipe")
    pipe = os.open(folder / "pipe", os.O_RDWR | os.O_NONBLOCK)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "socket"))
        server.listen()
        trial.give(folder)
        source = "import os, socket; socket.socket(socket.AF_UNIX).connect('socket'); "
        trial.run(folder, "-c", source + "os.write(os.open('pipe', os.O_WRONLY | os.O_NONBLOCK), b'rows')")
    assert os.read(pipe, 9) == b"rows"
    os.close(pipe)


@overlay_only
def test_other_mounts_below_and_beside_the_working_folder(trial, folder):
    if os.geteuid() != 0:
        pytest.skip("needs root, to mount")
    for name in ("work/data", "beside"):
        (folder / name).mkdir(parents=True)
    (folder / "work" / "log").write_text("old")
    source = """
        import os
        open("log", "w").write("new")
        assert os.system("echo new > data/file && echo new > ../beside/file") == 0
        assert open("data/file").read() == open("../beside/file").read() == "new\\n"
    """
    user = NOBODY if trial.is_nobody else 0
    line = f"""
        for at in data ../beside; do mount -t tmpfs none $at && echo old > $at/file; done; chown -R {user}:{user} ..
        setpriv --reuid {user} --regid {user} --clear-groups "$@" && cat log data/file ../beside/file
    """
    command = ["unshare", "-m", "sh", "-c", line, "sh", *trial.command("-c", textwrap.dedent(source))]
    output = trial._replace(is_nobody=False).plain(folder / "work", command)
    assert output.endswith("\noldold\nold\n") and '"real_writes": {}' in output
    # Without privileges, the files of a folder that has a mount below it are left to the hooks.
    assert ("other programs write for real" in output) == trial.is_nobody


def test_a_backup_under_the_overlay_is_brought_out_if_the_original_is_overwritten_beside_it(folder):
    trial = trial_or_skip("overlay")
    if os.geteuid() != 0:
        pytest.skip("needs root, to mount")
    (folder / "work").mkdir()
    (folder / "far").write_text("precious")
    (folder / "work" / "job.sh").write_text(unnamed(": > ../far"))
    command = trial.command("-c", "import os, shutil; shutil.copy('../far', 'backup'); os.system('sh job.sh')")
    trial.plain(folder / "work", ["unshare", "-m", "sh", "-c", 'mount --bind ../far ../far && "$@"', "sh", *command])
    assert (folder / "far").read_text() == "" and (folder / "work" / "backup.from-trial").read_text() == "precious"


def test_files_of_another_group_are_left_to_the_hooks(folder):
    trial = trial_or_skip("overlay", is_nobody=True)._replace(mode="")
    (folder / "log").write_text("old")
    trial.give(folder)
    os.chown(folder / "log", NOBODY, NOBODY + 1)
    assert "other programs" in trial.leaves_alone(folder, "open('log', 'a').write('new')")["promise"]
    with trial._replace(mode="overlay").start(folder, trial.command("-c", "")) as process:
        assert "log, which has another owner or group" in process.communicate()[1]


def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv("TF1COMPAT_SANDBOX", "off")
    with pytest.raises(errors.InvalidValueError, match="overlay or hooks"):
        Sandbox()


def test_a_python_whose_sandbox_is_broken_does_not_run(folder):
    from tf1compat._redirect import settings

    environment = {"PYTHONPATH": settings.BOOTSTRAP, "TF1COMPAT_SANDBOX_FOLDER": str(folder / "missing")}
    done = subprocess.run([sys.executable, "-c", "print('ran')"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and "cannot start" in done.stderr
