import json
import subprocess
import textwrap

import pytest

from tf1compat import _cli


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
