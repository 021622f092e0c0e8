"""The questions for git. Without git, nothing is ignored, has a date, or can be brought back."""

import datetime
import os
import subprocess
import tempfile
from typing import Optional, Sequence, Set


def _ask(folder: str, *arguments: str) -> Optional[bytes]:
    # A repository's configuration could name a program to run as its file monitor.
    command = ["git", "-c", "core.fsmonitor=", *arguments]
    # Inside a git hook, these would point at another repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        answer = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return None
    return answer.stdout if answer.returncode == 0 else None


def ignored(folder: str) -> Set[str]:
    """The files and folders below `folder` that git ignores, or would if it were a repository."""
    question = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    listing = _ask(folder, *question)
    if listing is None and os.path.isfile(os.path.join(folder, ".gitignore")):
        with tempfile.TemporaryDirectory() as empty:
            _ask(empty, "init", "--bare", "--quiet")
            listing = _ask(folder, "--git-dir", empty, "--work-tree", ".", *question)
    return {os.path.normpath(os.path.join(folder, os.fsdecode(name))) for name in (listing or b"").split(b"\0") if name}


def has_committed(path: str, content: bytes) -> bool:
    folder, name = os.path.split(path)
    return _ask(folder, "cat-file", "blob", f"HEAD:./{name}") == content


def last_change(folder: str, patterns: Sequence[str]) -> Optional[datetime.date]:
    """The day of the last commit that changed such a file."""
    seconds = (_ask(folder, "log", "-1", "--no-show-signature", "--format=%ct", "--", *patterns) or b"").strip()
    return datetime.datetime.fromtimestamp(int(seconds), datetime.timezone.utc).date() if seconds.isdigit() else None
