"""Keeps child Pythons inside the sandbox, and notes what other programs are pointed at before they start."""

import functools
import os
import re
import shlex
import subprocess
import sys

from . import files, ledger
from .python_hooks import path_of

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, Iterable, List, Mapping, Optional, Sequence, Set, Union  # noqa: F401

    Command = Union[files.AnyPath, Sequence[files.AnyPath]]

VARIABLE = "TF1COMPAT_SANDBOX_FOLDER"
_MOST_ENTRIES, _MOST_BYTES = 2000, 64 * 2**20
_MOST_SCRIPT_BYTES = 2**16
_SCRIPTS = (".bash", ".perl", ".pl", ".sh")
_SYSTEM_FOLDERS = ("/bin", "/lib", "/lib64", "/sbin", "/usr/bin", "/usr/lib", "/usr/sbin")
_NEVER_MATCHES = [-1.0]
_STARTERS = "execv execve posix_spawn posix_spawnp"
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*"|\\."""
_SETS_PYTHONPATH = re.compile(_QUOTED + r"|((?:^|[;&|(\n])\s*(?:(?:env|export|\w+=\S*)\s+)*?PYTHONPATH=)")


def _inside(environment):
    # type: (Mapping[Any, Any]) -> Dict[str, str]
    """The environment, with what a Python needs to find the sandbox."""
    result = {files.text(name): files.text(value) for name, value in environment.items()}
    folders = [folder for folder in result.get("PYTHONPATH", "").split(os.pathsep) if folder]
    if files.rules.startup not in folders:
        # Under `run`, this child would not be redirected either.
        result.pop("TF1COMPAT_SETTINGS", None)
    folders = [files.rules.startup] + [folder for folder in folders if folder != files.rules.startup]
    result.update({VARIABLE: files.rules.folder, "PYTHONPATH": os.pathsep.join(folders)})
    return result


def _shell_line(line):
    # type: (files.AnyPath) -> str
    """`PYTHONPATH=. python ...` would leave the sandbox."""
    if files.rules.is_all_covered:
        return files.text(line)
    ours = "'" + files.rules.startup.replace("'", "'\\''") + "':"
    return _SETS_PYTHONPATH.sub(lambda found: found.group() + (ours if found.group(1) else ""), files.text(line))


def _words(command):
    # type: (Command) -> List[str]
    """Whatever in a command may be a path: its arguments, and the words inside those."""
    arguments = [command] if files.is_path(command) else list(command)  # type: ignore[arg-type]
    words = [files.text(argument) for argument in arguments if files.is_path(argument)]  # type: ignore[arg-type]
    for line in list(words):
        try:
            words += shlex.split(line)
        except ValueError:
            pass
        words += re.split(r"""[\s;&|<>()=,'"]+""", line)
    return [os.path.expanduser(os.path.expandvars(word)) for word in set(words) if word and "\0" not in word]


def _paths_named(command, start):
    # type: (Command, str) -> Set[str]
    """By the command, and by the scripts that it names, to any depth."""
    found, waiting = set(), _words(command)  # type: Set[str], List[str]
    while waiting:
        path = os.path.join(start, waiting.pop())
        if path not in found:
            found.add(path)
            waiting += _words(_script_lines(path))
    return found


def _script_lines(path):
    # type: (str) -> List[bytes]
    """Empty, unless it is a script that runs outside the hooks."""
    try:
        content = files.to_inspect(path)
        if not os.path.isfile(content) or os.path.getsize(content) > _MOST_SCRIPT_BYTES or _is_systems(path):
            return []
        with open(content, "rb") as file:
            source = file.read()
    except EnvironmentError:
        return []
    return source.splitlines() if source.startswith(b"#!") or path.endswith(_SCRIPTS) else []


def _is_systems(path):
    # type: (str) -> bool
    return any(ledger.is_within(path, system) for system in _SYSTEM_FOLDERS)


@files.on_real_files
def watch(paths):
    # type: (Iterable[str]) -> Set[str]
    """Takes copies of what something beyond the hooks is about to work on. Returns the real paths."""
    paths = list(paths)
    links = [os.path.split(path) for path in paths if os.path.islink(path)]
    named = set(map(os.path.realpath, paths)) | {os.path.join(os.path.realpath(at), name) for at, name in links}
    named -= {sys.executable, os.path.realpath(sys.executable)}
    # Others work in these too.
    named -= {os.sep, os.path.realpath(os.environ.get("TMPDIR", "/tmp")), os.path.realpath(os.path.expanduser("~"))}

    def is_skipped(path):
        # type: (str) -> bool
        return _is_systems(path) or files.is_direct(path) or files.is_made(path) or path == "/dev"

    files.rules.ledger.watch(sorted(named), is_skipped, _MOST_ENTRIES, _MOST_BYTES)
    return named


@files.on_real_files
def _before_start(command, folder=None, outputs=()):
    # type: (Command, Optional[files.AnyPath], Iterable[Any]) -> None
    named = watch(_paths_named(command, files.text(folder) if folder else os.curdir))
    descriptors = [output.fileno() if hasattr(output, "fileno") else output for output in outputs]
    written = {path_of(descriptor) for descriptor in descriptors if isinstance(descriptor, int) and descriptor > 2}
    _expect_of_made_files(named | written)


def _expect_of_made_files(handed_over):
    # type: (Set[str]) -> None
    """A program may put something of the user's into a file that the script has made, or in its place."""
    descriptors = os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else []
    still_being_written = {path_of(int(number)) for number in descriptors} - handed_over
    for path, state in ledger.notes(files.rules.folder, "made").items():
        now = ledger.signature(path) or _NEVER_MATCHES
        expected = now[:2] if path in still_being_written else now
        if expected != state and not ledger.has_changed(path, state):
            files.set_note("made", path, expected)


def _hook_popen():
    # type: () -> None
    plain = subprocess.Popen.__init__  # type: Callable[..., None]
    order = "bufsize executable stdin stdout stderr preexec_fn close_fds shell cwd env".split()

    @functools.wraps(plain)
    def start(process, args, *arguments, **options):
        # type: (object, Any, *Any, **Any) -> None
        options.update(zip(order, arguments))
        if not files.is_path(args):
            args = list(args)
        _before_start(args, options.get("cwd"), [options.get("stdout"), options.get("stderr")])
        options["env"] = _inside(os.environ if options.get("env") is None else options["env"])
        if options.get("shell") and files.is_path(args):
            args = _shell_line(args)
        later = dict(zip(("universal_newlines", "startupinfo", "creationflags"), arguments[len(order) :]))
        plain(process, args, **dict(options, **later))

    subprocess.Popen.__init__ = start  # type: ignore[method-assign,assignment]


def _keep_own_environment_inside():
    # type: () -> None
    inside = _inside(os.environ)
    for name in (VARIABLE, "PYTHONPATH"):
        os.putenv(name, inside[name])


def _through_shell(plain, line, *arguments, **options):
    # type: (Callable[..., object], files.AnyPath, *object, **object) -> object
    _before_start(line)
    _keep_own_environment_inside()
    return plain(_shell_line(line), *arguments, **options)


def _execute(plain, program, words, *environment, **options):
    # type: (Callable[..., object], files.AnyPath, Command, *Mapping[str, str], **object) -> object
    _before_start(words)
    _keep_own_environment_inside()
    return plain(program, words, *[given if given is None else _inside(given) for given in environment], **options)


def install():
    # type: () -> None
    _hook_popen()
    # Python 3's `os.popen` goes through Popen.
    for names, hook in (("system popen" if bytes is str else "system", _through_shell), (_STARTERS, _execute)):
        for name in names.split():
            if hasattr(os, name):
                setattr(os, name, functools.partial(hook, getattr(os, name)))
