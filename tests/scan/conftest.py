import importlib
import importlib.machinery
import json
import subprocess
import textwrap

import pytest

from tf1compat import _cli
from tf1compat._scan import installed, verdicts


class Folder:
    """A working folder, and the commands run in it."""

    def __init__(self, path, capture):
        self.path, self.capture = path, capture

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def run(self, *arguments):
        status = _cli.main(list(arguments))
        return (status, *self.capture.readouterr())

    def json(self, *arguments):
        status, out, _ = self.run(*arguments, "--format", "json")
        return status, json.loads(out)

    def git(self, *arguments, **options):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "core.autocrlf=false"]
        subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, **options)


@pytest.fixture
def folder(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)
    return Folder(tmp_path, capsysbinary)


class Site:
    """Packages that `scan` takes for installed, ahead of the real ones, which this process may have imported."""

    def __init__(self, path):
        self.path, self.hidden = path, set()

    def install(self, name, release, source=""):
        (self.path / name).mkdir()
        (self.path / name / "__init__.py").write_text(source)
        (self.path / f"{name}-{release}.dist-info").mkdir()
        self.forget()

    def hide(self, *names):
        self.hidden.update(names)
        self.forget()

    @staticmethod
    def forget():
        importlib.invalidate_caches()
        for function in (installed.release, verdicts.judge_here, verdicts.judge):
            function.cache_clear()


@pytest.fixture
def site(tmp_path_factory, monkeypatch):
    site, find = Site(tmp_path_factory.mktemp("environment") / "site-packages"), installed.find
    site.path.mkdir()

    def find_here_first(top):
        here = importlib.machinery.PathFinder.find_spec(top, [str(site.path)])
        return here or (None if top in site.hidden else find(top))

    monkeypatch.setattr(installed, "find", find_here_first)
    site.forget()
    yield site
    site.forget()
