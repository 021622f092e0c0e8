import datetime

import pytest

from tests.support import ROOT, python
from tf1compat import _project, errors
from tf1compat._redirect import settings
from tf1compat._setup import plan


def test_version_1_opens():
    stored = plan.stored(_project.read(str(ROOT / "tests" / "setup" / "data" / "tf1compat.toml")))
    assert (stored.tensorflow, stored.python, stored.as_of) == ("2.15.1", "3.9", datetime.date(2018, 7, 23))
    assert (stored.include, stored.python2, stored.keras[0]) == (["networkx"], True, "keras==2.2.4")


def test_the_search_ends_at_the_repositorys_root(tmp_path):
    (tmp_path / "repo" / "src").mkdir(parents=True)
    (tmp_path / _project.FILE).write_bytes(b"\xef\xbb\xbfversion = 1\r\n[run]\r\ninclude = ['gym']\r\n")
    script = str(tmp_path / "repo" / "src" / "train.py")
    assert _project.find(script).include == ["gym"]
    (tmp_path / "repo" / ".git").mkdir()
    assert _project.find(script) is None


def test_the_command_line_overrules_the_file():
    project = _project.Project("", include=["gym", "sonnet"], python2=True)
    wanted = settings.with_project(settings.Settings(exclude=["gym"]), project)
    assert (wanted.include, wanted.exclude, wanted.python2) == (["sonnet"], ["gym"], True)


ENVIRONMENT = "version = 1\n[environment]\npython = '3.9'\nas_of = 2019-01-01\n"


@pytest.mark.parametrize(
    "text, message",
    [
        ("version = 2", "later tf1compat"),
        ("[run", "cannot be read"),
        ("version = 1\n[run]\ninclude = 'gym'", "list of strings"),
        ("version = 1\n[run]\npython_2 = true", "unknown key 'python_2'"),
        (ENVIRONMENT + "pins = ['--index-url=https://example.com']", "NAME==RELEASE"),
        (ENVIRONMENT + "paths = ['..']", "outside the repository"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    (tmp_path / _project.FILE).write_text(text)
    with pytest.raises(errors.InvalidValueError, match=message):
        plan.stored(_project.find(str(tmp_path)))


@pytest.mark.process
def test_migrated_code_finds_the_file(tmp_path):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "old.py").write_text("import tensorflow as tf\nVERSION = tf.contrib and tf.VERSION\n")
    (tmp_path / _project.FILE).write_text("version = 1\n[run]\ninclude = ['old']\n")
    (tmp_path / "train.py").write_text("import tf1compat.v1 as tf\nimport old\nprint(old.VERSION)\n")
    run = python(tmp_path / "train.py", env={"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}"})
    assert run.stdout == "1.15.5\n", run.stderr
