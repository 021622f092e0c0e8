"""Runs commands in a sandbox of each kind, as this user and as one without privileges."""

import functools
import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(__file__).parent / "data"
NOBODY = 54321


def contents(folder):
    """All that a user could miss: names, bytes, links, modes and times."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for path in (Path(parent, name) for name in folders + names):
            status = path.lstat()
            if path.is_symlink():
                found[str(path)] = os.readlink(path)
            else:
                found[str(path)] = (status.st_mode, path.is_file() and (path.read_bytes(), status.st_mtime_ns))
    return found


def _become_nobody():
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


class Trial(NamedTuple):
    mode: str
    is_nobody: bool
    python: str

    def give(self, folder):
        if self.is_nobody:
            subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", str(folder)], check=True)

    def start(self, folder, command, env=None):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(ROOT), "TF1COMPAT_SANDBOX": self.mode, **(env or {})},
            preexec_fn=_become_nobody if self.is_nobody else None,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def plain(self, folder, command):
        with self.start(folder, command) as process:
            output, errors = process.communicate()
        assert process.returncode == 0, errors
        return output

    def command(self, *arguments, python=None, **rules):
        return [self.python, DATA / "sandboxed.py", json.dumps(rules), python or self.python, *arguments]

    def run(self, folder, *arguments, **rules):
        """Runs Python in a sandbox. Returns `output`, `hidden`, `promise`, and `real_writes` by path."""
        output, _, last = self.plain(folder, self.command(*arguments, **rules)).rstrip("\n").rpartition("\n")
        return dict(json.loads(last), output=output)

    def leaves_alone(self, folder, source, **rules):
        before = contents(folder)
        result = self.run(folder, "-c", textwrap.dedent(source), **rules)
        assert result["real_writes"] == {}
        assert contents(folder) == before
        return result


@functools.lru_cache(maxsize=None)
def find_trial(mode, is_nobody):
    """None if this machine does not allow it."""
    if is_nobody and os.geteuid() != 0:
        return None
    # Root's interpreter may be out of another user's reach.
    for python in (sys.executable, "/usr/bin/python3") if is_nobody else (sys.executable,):
        trial = Trial(mode, is_nobody, python)
        try:
            with trial.start("/", [python, "-c", f"open({str(DATA / 'sandboxed.py')!r})"]) as process:
                process.communicate()
        except OSError:
            continue
        if process.returncode == 0:
            return trial if mode == "hooks" or _allows_overlays(trial) else None
    return None


def _allows_overlays(trial):
    """Asked of the system's own programs, so that a fault of ours does not skip the tests."""
    flags, option = ("-m", "") if os.geteuid() == 0 and not trial.is_nobody else ("-Urm", "userxattr,")
    mount = f"mount -t overlay -o {option}lowerdir=l,upperdir=u,workdir=w none l"
    line = f"unshare {flags} sh -c 'mount -t tmpfs none /tmp && cd /tmp && mkdir l u w && {mount}'"
    with trial.start("/", ["sh", "-c", line]) as process:
        process.communicate()
    return process.returncode == 0


def trial_or_skip(mode, is_nobody=False):
    return find_trial(mode, is_nobody) or pytest.skip(f"this machine has no {mode} for this user")


hooks_only = pytest.mark.parametrize("trial", ["hooks", "hooks-nobody"], indirect=True)
overlay_only = pytest.mark.parametrize("trial", ["overlay", "overlay-nobody"], indirect=True)
as_this_user = pytest.mark.parametrize("trial", ["overlay", "hooks"], indirect=True)
