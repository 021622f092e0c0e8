"""Runs a script so that the user's files, checkpoints above all, are afterwards as they were.

    with Sandbox() as sandbox:
        sandbox.run(command, environment)

The half that works inside the script's processes is `bootstrap/tf1compat_sandbox`. It needs nothing installed.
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
from typing import Any, Callable, Dict, Iterator, List, Mapping, Optional, Sequence

_BOOTSTRAP = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bootstrap")
_POLL_SECONDS = 0.1
_SHELL = "import sys; from tf1compat_sandbox import shell; sys.exit(shell.main(*sys.argv[1:]))"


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


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ends a process and the workers that it has left behind."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


class Sandbox:
    """Existing files are changed in a private copy, and new ones are removed on leaving the `with` block.

    With `hide_checkpoints`, the script does not find the TensorFlow checkpoints that exist already, except in the
    folders `visible`. Whatever lies in the folder `shared` is read and written for real: reports go there.
    """

    def __init__(self, shared: str = "", hide_checkpoints: bool = False, visible: Sequence[str] = ()) -> None:
        self._folder = Path(os.path.realpath(tempfile.mkdtemp(prefix="tf1compat-sandbox-")))
        for part in ("bin", "changed", "gone", "made"):
            (self._folder / part).mkdir()
        self._rules = {
            "folder": str(self._folder),
            "shared": shared and os.path.realpath(shared),
            "hide_checkpoints": hide_checkpoints,
            "visible": [os.path.realpath(folder) for folder in visible],
        }
        for program in ("cp", "mkdir", "mv", "rm"):
            command = " ".join(map(shlex.quote, [sys.executable, "-c", _SHELL, program]))
            (self._folder / "bin" / program).write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
            (self._folder / "bin" / program).chmod(0o755)

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *exception: Any) -> None:
        made = [os.fsdecode(note.read_bytes()) for note in (self._folder / "made").iterdir()]
        for path in sorted(made, key=len, reverse=True):
            # A folder that holds something we did not see being made stays.
            with contextlib.suppress(OSError):
                (os.rmdir if os.path.isdir(path) and not os.path.islink(path) else os.remove)(path)
        shutil.rmtree(self._folder, ignore_errors=True)

    def environment(self, base: Mapping[str, str]) -> Dict[str, str]:
        """`base`, changed so that every Python started with it is inside this sandbox."""
        result = dict(base, TF1COMPAT_SANDBOX=json.dumps(self._rules))
        result["PYTHONPATH"] = os.pathsep.join(filter(None, [_BOOTSTRAP, base.get("PYTHONPATH")]))
        result["PATH"] = os.pathsep.join([str(self._folder / "bin"), base.get("PATH", os.defpath)])
        return result

    def run(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        is_done: Callable[[], bool] = lambda: False,
        **options: Any,
    ) -> Optional[int]:
        """The command's exit status, or None if it was ended because `is_done()`. `options` are those of Popen."""
        with unwinding_on_termination():
            process = subprocess.Popen(command, env=self.environment(environment), start_new_session=True, **options)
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
