import importlib

import pytest

from tests.support import RELEASE
from tf1compat import _cli


@pytest.fixture
def export(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, its check too, in an empty folder. Gives its status and all that it said."""
    if RELEASE < (2, 0):
        pytest.skip("export needs TensorFlow 2")
    program = importlib.import_module("tf1compat._backend.plain_program")

    def in_this_process(steps, folder, _):
        with monkeypatch.context() as patch:
            patch.chdir(folder)
            return program.perform(steps)

    monkeypatch.setattr("tf1compat._export.checking.in_plain_process", in_this_process)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = _cli.main(["export", *map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return run
