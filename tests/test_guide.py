"""Follows docs/migrating.md: runs each command, and finds each line that is shown below it in its output."""

import os
import re
import shlex
import shutil
import sys

import pytest

from tests.support import REAL_REFERENCE, RELEASE, ROOT, python

GUIDE = (ROOT / "docs" / "migrating.md").read_text(encoding="utf-8")
# The script uses contrib, so only 1.15 will do.
REFERENCE = sys.executable if sys.version_info < (3, 8) else REAL_REFERENCE


def apply_the_fix(script):
    lines = re.search(r"```diff\n(.*?)```", GUIDE, re.DOTALL)[1].splitlines()
    added_import, context, removed, added = (line[1:] for line in lines)
    source = script.read_text()
    assert context in source and removed in source
    script.write_text(source.replace(context, f"{added_import}\n{context}").replace(removed, added))


@pytest.mark.extra
@pytest.mark.process
def test_the_migration_guide(tmp_path):
    script = tmp_path / "train.py"
    shutil.copy(str(ROOT / "examples" / "migration" / "train.py"), str(script))
    steps = re.findall(r"^\$ (\S+) (.*)\n((?:[^$`].*\n)*)", GUIDE, re.MULTILINE)
    assert [words.split()[0] for _, words, _ in steps] == "scan run check compare migrate train.py export".split()
    # In the place of `setup`, which needs the network.
    (tmp_path / "tf1compat.toml").write_text("version = 1")
    reference = tmp_path / ".venv-tf1" / "reference" / "bin" / "python"
    reference.parent.mkdir(parents=True)
    reference.write_text(f'#!/bin/sh\nexec {shlex.quote(REFERENCE)} "$@"\n')
    reference.chmod(0o755)
    accuracies = []
    for program, words, shown in steps:
        if (
            words.startswith("compare")
            and not os.path.exists(REFERENCE)
            or words.startswith("export")
            and RELEASE < (2,)
        ):
            continue
        if words.startswith("migrate"):
            apply_the_fix(script)
        done = python(*([] if program == "python" else ["-m", program]), *words.split(), cwd=tmp_path)
        assert done.returncode == (1 if words.startswith("check") else 0), done.stderr
        assert [line for line in shown.splitlines() if line.partition("...")[0] not in done.stdout] == [], done.stdout
        accuracies += map(float, re.findall(r"^accuracy (.*)", done.stdout, re.MULTILINE))
    assert accuracies[0] < 0.9 and accuracies[1] > 0.97
