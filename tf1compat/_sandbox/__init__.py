"""Runs a script so that the user's files, checkpoints above all, are afterwards as they were.

    with Sandbox() as sandbox:
        sandbox.run(command, environment)
    sandbox.real_writes

Three things protect a file: a kernel overlay where there is one (`overlay`); elsewhere, hooks in the script's Python
processes (`bootstrap/tf1compat_sandbox`, which needs nothing installed); and for what passes those, a ledger of the
files as they were, which `cleanup` goes through.
"""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Callable, Dict, Iterator, List, Mapping, Optional, Sequence, Union

from tf1compat import errors
from tf1compat._redirect import settings
from tf1compat._sandbox import cleanup, overlay
from tf1compat._sandbox.bootstrap.tf1compat_sandbox import ledger
from tf1compat._sandbox.cleanup import RealWrite

#: The user's choice: "overlay" insists on one, and "hooks" does without.
MODE_VARIABLE = "TF1COMPAT_SANDBOX"
_FOLDER_VARIABLE = "TF1COMPAT_SANDBOX_FOLDER"
_POLL_SECONDS = 0.1
_SHELL = "import sys; from tf1compat_sandbox import shell; sys.exit(shell.main(*sys.argv[1:]))"

Stream = Union[None, int, IO[bytes], IO[str]]


@contextlib.contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Turns a polite kill into an exception, so that whatever has to be cleaned up is."""
    names = ("SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """A second Ctrl-C waits until the user's files are seen to."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process and the workers that it has left behind."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _places(start: str, arguments: Sequence[str]) -> List[str]:
    """Where the script is likely to work: the folder that it starts in, its own, and the paths that it is given."""
    words = [word.partition("=")[2] if word.startswith("-") else word for word in arguments]
    paths = [os.path.realpath(os.path.join(start, word)) for word in words if word]
    folders = [os.path.dirname(path) for path in paths[:1] if os.path.isfile(path)]
    crowded = (os.sep, os.path.realpath(tempfile.gettempdir()))
    return list(dict.fromkeys([start, *(path for path in (*folders, *paths) if path not in crowded)]))


class Sandbox:
    """One run, of a script with these `arguments`, that starts in the folder `start`.

    With `hide_checkpoints`, the script does not find the TensorFlow checkpoints that exist already, except in the
    folders `visible`. Whatever lies in the folder `shared` is read and written for real: reports go there.
    """

    def __init__(
        self,
        shared: str = "",
        hide_checkpoints: bool = False,
        visible: Sequence[str] = (),
        arguments: Sequence[str] = (),
        start: str = os.curdir,
    ) -> None:
        mode = os.environ.get(MODE_VARIABLE, "")
        if mode not in ("", "overlay", "hooks"):
            raise errors.InvalidValueError(f"{MODE_VARIABLE} is {mode!r}. Set it to overlay or hooks, or unset it.")
        self._places = _places(os.path.realpath(start), arguments)
        self._folder = Path(os.path.realpath(tempfile.mkdtemp(prefix="tf1compat-sandbox-")))
        self._real_folders = [os.path.realpath(folder) for folder in (shared, self._folder) if folder]
        #: Once the `with` block is left: what has reached the user's files. Each is also said on standard error.
        self.real_writes: List[RealWrite] = []
        try:
            for part in ("bin", "changed", "folders", "gone", "layers", "made", "originals"):
                (self._folder / part).mkdir()
            self._overlay = None if mode == "hooks" else self._find_overlay(is_required=mode == "overlay")
            self._write_rules(hide_checkpoints, visible)
        except BaseException:
            cleanup.remove_tree(self._folder)
            raise

    def _find_overlay(self, is_required: bool) -> Optional[overlay.Overlay]:
        try:
            return overlay.Overlay(self._folder / "layers", self._real_folders, self._places)
        except overlay.UnavailableError as reason:
            if is_required:
                message = f"{MODE_VARIABLE} asks for an overlay, but {reason}. Unset it to do without."
                raise errors.InvalidValueError(message) from None
            return None

    @property
    def is_all_covered(self) -> bool:
        """Whether the kernel catches every write to where the script is likely to work."""
        return self._overlay is not None and not self._overlay.gaps

    @property
    def promise(self) -> str:
        """What may be said beforehand."""
        if self.is_all_covered:
            return "your files stay as they are"
        return "Python and TensorFlow leave your files as they are, but other programs write for real"

    def _write_rules(self, hide_checkpoints: bool, visible: Sequence[str]) -> None:
        rules = {
            "real_folders": self._real_folders,
            "hide_checkpoints": hide_checkpoints,
            "visible": [os.path.realpath(folder) for folder in visible],
            "startup": settings.BOOTSTRAP,
            "is_all_covered": self.is_all_covered,
        }
        (self._folder / "rules.json").write_text(json.dumps(rules))
        (self._folder / "layers.json").write_text("{}")
        (self._folder / "ledger").touch()
        for program in () if self.is_all_covered else ("cp", "mkdir", "mv", "rm"):
            command = " ".join(map(shlex.quote, [sys.executable, "-c", _SHELL, program]))
            inside = f"PYTHONPATH={shlex.quote(settings.BOOTSTRAP)} {_FOLDER_VARIABLE}={shlex.quote(str(self._folder))}"
            self._stand_in_for(program, f'unset {settings.VARIABLE}\n{inside} exec {command} "$@"')

    def _stand_in_for(self, program: str, lines: str) -> None:
        (self._folder / "bin" / program).write_bytes(os.fsencode(f"#!/bin/sh\n{lines}\n"))
        (self._folder / "bin" / program).chmod(0o755)

    def _keep_pythons_inside(self, search_path: str) -> None:
        """A shell script may set PYTHONPATH anew before it calls one."""
        ours = shlex.quote(settings.BOOTSTRAP)
        restore = f'unset {settings.VARIABLE}; export PYTHONPATH={ours}"${{PYTHONPATH:+:$PYTHONPATH}}"'
        for name in ("python", "python2", "python3"):
            real = shutil.which(name, path=search_path)
            if real:
                check = f'case ":$PYTHONPATH:" in *:{ours}:*) ;; *) {restore} ;; esac'
                self._stand_in_for(name, f'{check}\nexec {shlex.quote(os.path.abspath(real))} "$@"')

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: object) -> None:
        with _uninterrupted():
            accounts = cleanup.Cleanup(self._folder)
            self.real_writes = accounts.run()
            if not accounts.needs_the_folder:
                cleanup.remove_tree(self._folder)
            # Here, so that it is said however the run has ended.
            for sentence in map(str, self.real_writes):
                harmless = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in sentence)
                print(f"tf1compat: {harmless}", file=sys.stderr)

    def _environment(self, base: Mapping[str, str]) -> Dict[str, str]:
        """`base`, changed so that every Python started with it is inside this sandbox."""
        others = [folder for folder in base.get("PYTHONPATH", "").split(os.pathsep) if folder != settings.BOOTSTRAP]
        result = {**base, _FOLDER_VARIABLE: str(self._folder)}
        result["PYTHONPATH"] = os.pathsep.join([settings.BOOTSTRAP, *(others if any(others) else ())])
        result["PATH"] = os.pathsep.join([str(self._folder / "bin"), base.get("PATH", os.defpath)])
        # An import writes its cache past the hooks.
        result["PYTHONDONTWRITEBYTECODE"] = "1"
        return result

    def _is_unwatched(self, path: str) -> bool:
        is_covered = self._overlay is not None and self._overlay.covers(path)
        return is_covered or any(ledger.is_within(path, folder) for folder in (*self._real_folders, "/proc", "/sys"))

    def run(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        is_done: Callable[[], bool] = lambda: False,
        stdin: Stream = None,
        stdout: Stream = None,
        stderr: Stream = None,
    ) -> Optional[int]:
        """The command's exit status, or None if it was ended because `is_done()`."""
        if not self.is_all_covered:
            self._keep_pythons_inside(environment.get("PATH", os.defpath))
        environment = self._environment(environment)
        if self._overlay:
            command = self._overlay.command(command, environment, self._folder / "layers.json")
        with unwinding_on_termination():
            if not self.is_all_covered:
                gaps = self._overlay.gaps if self._overlay else []
                ledger.Ledger(str(self._folder)).watch([*self._places, *gaps], self._is_unwatched)
            process = subprocess.Popen(
                command,
                env=environment,
                cwd=self._places[0],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
            try:
                while not is_done():
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        return process.wait(_POLL_SECONDS)
                return None
            finally:
                _end(process)

    def hidden(self) -> List[str]:
        """The folders in which the script has looked for a hidden checkpoint, the latest last."""
        log = self._folder / "hidden"
        folders = [os.fsdecode(line) for line in log.read_bytes().split(b"\0")[:-1]] if log.exists() else []
        return list(dict.fromkeys(reversed(folders)))[::-1]
