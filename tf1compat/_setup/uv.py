"""Runs uv, in a folder of our own so that it reads no configuration of the repository."""

import contextlib
import importlib.util
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, Iterable, List, Optional, Sequence, Tuple

from tf1compat import errors
from tf1compat._redirect import settings

#: Old packages build with the tools of their time: later ones refuse `use_2to3` and loose version numbers.
_OLD_BUILD_TOOLS = ["setuptools<58", "wheel<0.38"]
_FAILED_BUILD = re.compile(r"Failed to (?:download and )?build `([\w.-]+)==")
_NO_NETWORK = re.compile(r"Failed to fetch|error sending request|network (connectivity|was disabled)|HTTP status")
#: They would point uv at another environment.
_WITHHELD = ("CONDA_PREFIX", "PYTHONHOME", "PYTHONPATH", "UV_PYTHON", "UV_SYSTEM_PYTHON", "VIRTUAL_ENV")


class Refused(errors.InvalidValueError):
    """uv reached the index, and could not do what was asked."""

    @property
    def unbuildable(self) -> str:
        """The package whose source failed to build, if that was the cause."""
        match = _FAILED_BUILD.search(str(self))
        return match[1] if match else ""


def plain_environment() -> Dict[str, str]:
    return {name: value for name, value in settings.plain_environment().items() if name not in _WITHHELD}


class Uv:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        program = importlib.import_module("uv").find_uv_bin() if importlib.util.find_spec("uv") else shutil.which("uv")
        if program is None:
            raise errors.UnsupportedError("setup needs uv. On Python 3.8 or later: pip install uv")
        self._program = program
        # pyenv's shims refuse to start a Python that is not the selected one.
        pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
        path = [*map(str, sorted(pyenv.glob("versions/3.*/bin"))), os.environ.get("PATH", "")]
        self._environment = {**plain_environment(), "PATH": os.pathsep.join(path), "NO_COLOR": "1", "UV_NO_WRAP": "1"}

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=str(self.scratch)))

    def file(self, lines: Iterable[str]) -> str:
        path = self.folder() / "requirements.txt"
        path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return str(path)

    def run(self, *arguments: str, shows_downloads: bool = False) -> str:
        with tempfile.TemporaryFile("w+", encoding="utf-8", dir=str(self.scratch)) as output:
            process = subprocess.Popen(
                [self._program, *arguments],
                cwd=str(self.scratch),
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,  # so that the compilers that it starts can be ended with it
            )
            said: List[str] = []
            with process:
                try:
                    for line in process.stderr or ():
                        said.append(line)
                        if shows_downloads and line.split()[:1] in (["Downloading"], ["Building"]):
                            print(f"  {line.strip()}", file=sys.stderr, flush=True)
                except BaseException:
                    _end(process)
                    raise
            if process.returncode:
                raise _failure("".join(said))
            output.seek(0)
            return output.read()

    def find_python(self, version: str) -> Optional[str]:
        try:
            return self.run("python", "find", "--system", "--no-project", f"cpython@{version}").strip()
        except Refused:
            return None

    def python(self, versions: Sequence[str], may_download: bool) -> Tuple[str, Optional[str]]:
        """The first of the versions, downloaded if need be, or else any that is installed; with its path."""
        path, failure = self.find_python(versions[0]), ""
        if path or not may_download:
            return versions[0], path
        print(f"Downloading Python {versions[0]}", file=sys.stderr, flush=True)
        try:
            # `python install` would put a program on the user's PATH, and ignore a ban on downloads.
            self.run("venv", "--no-project", "--python", f"cpython@{versions[0]}", str(self.folder()))
        except errors.Error as error:
            failure = str(error)
        for version in versions:
            path = self.find_python(version)
            if path:
                return version, path
        raise errors.UnsupportedError(
            f"this needs Python {' or '.join(versions)}, which is not on PATH and could not be downloaded. Install it, "
            f"or choose another release with --tensorflow.\n{failure}"
        )

    def build_options(self, python: str) -> List[str]:
        return ["--build-constraints", self.file(_OLD_BUILD_TOOLS)] if int(python.split(".")[1]) < 12 else []


def _end(process: "subprocess.Popen[str]") -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM) if os.name == "posix" else process.terminate()


def _failure(said: str) -> errors.Error:
    lines = said[max(said.find("error:"), 0) :].strip().splitlines()
    shown = "\n".join(f"  {line}" for line in (lines if len(lines) < 25 else [*lines[:8], "...", *lines[-15:]]))
    if _NO_NETWORK.search(said) and "Failed to build" not in said:
        return errors.InvalidValueError(
            f"the network failed. Try again; UV_DEFAULT_INDEX names a mirror of the package index. uv said:\n{shown}"
        )
    return Refused(f"uv said:\n{shown}")
