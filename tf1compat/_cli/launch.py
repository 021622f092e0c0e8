"""What the commands that start a user's script share."""

import argparse
import glob
import importlib.util
import os
import subprocess
import sys
from typing import List, Optional

from tf1compat import _project, errors
from tf1compat._redirect import owners, settings


def add_script_arguments(parser: argparse.ArgumentParser) -> None:
    """`options.target` will be what follows `python` on a command line: the script or module, and its arguments."""
    parser.usage = "%(prog)s [options] (script.py | -m module) [args ...]"
    parser.set_defaults(target=[])
    packages = dict(action="append", default=[], metavar="PACKAGE")
    parser.add_argument("--include", help="treat an installed package as your code", **packages)  # type: ignore
    parser.add_argument("--exclude", help="treat a package as a library: real TensorFlow", **packages)  # type: ignore
    parser.add_argument("--python2", action="store_true", help="translate your files from Python 2, in memory")
    parser.add_argument("--allow-pickle", action="store_true", help="let np.load read pickles, which can run code")


def parse(parser: argparse.ArgumentParser, arguments: List[str]) -> argparse.Namespace:
    """Like `parse_args`, but everything from the script on is the script's, word for word."""
    if parser.get_default("target") is None:
        return parser.parse_args(arguments)
    end = 0
    while end < len(arguments) and arguments[end].startswith("-") and arguments[end] not in ("-", "--", "-m"):
        action = parser._option_string_actions.get(arguments[end])
        end += 2 if action and action.nargs != 0 else 1
    options = parser.parse_args(arguments[:end])
    options.target = arguments[end + 1 :] if arguments[end : end + 1] == ["--"] else arguments[end:]
    if options.target in ([], ["-m"]):
        parser.error("name a script, or a module after -m")
    return options


def tensorflow_version() -> Optional[str]:
    """The installed release, found without the seconds that importing it takes."""
    found = importlib.util.find_spec("tensorflow")
    if found is None or not found.has_location:
        return None
    packages = glob.escape(os.path.dirname(os.path.dirname(str(found.origin))))
    for info in sorted(glob.glob(os.path.join(packages, "t*-info"))):
        name, _, rest = os.path.splitext(os.path.basename(info))[0].partition("-")
        if name in ("tensorflow", "tensorflow_cpu", "tensorflow_gpu", "tensorflow_macos", "tf_nightly"):
            return rest.partition("-")[0]
    return "of an unknown release"


def _installed_package(module: str) -> List[str]:
    """The package of a `-m` module, which is the user's even if it is installed."""
    top = module.partition(".")[0]
    sys.path.insert(0, os.getcwd())
    try:
        found = importlib.util.find_spec(top) if top.isidentifier() else None
    finally:
        del sys.path[0]
    if found is None:
        raise errors.InvalidValueError(f"no module named {module!r}. Run this from the folder that holds it.")
    return [] if found.has_location and owners.is_standard_library(str(found.origin)) else [top]


def script_settings(options: argparse.Namespace) -> settings.Settings:
    """The settings for the arguments of `add_script_arguments`. Raises if the script cannot be started."""
    include, exclude = (
        [name for names in given for name in names.split(",")] for given in (options.include, options.exclude)
    )
    script = options.target[0]
    if script == "-m":
        include += [package for package in _installed_package(options.target[1]) if package not in exclude]
    elif script != "-" and not os.path.exists(script):
        raise errors.InvalidValueError(f"cannot open {script!r}: no such file.")
    elif script.endswith(".ipynb"):
        raise errors.InvalidValueError(f"{script!r} is a notebook. Put `%load_ext tf1compat` in its first cell.")
    if tensorflow_version() is None:
        raise errors.UnsupportedImportError(f"{sys.executable} has no TensorFlow. Run: pip install tensorflow")
    wanted = settings.Settings(
        include, exclude, python2=options.python2, script=os.path.abspath(script), allow_pickle=options.allow_pickle
    )
    wanted = settings.with_project(wanted, _project.find(os.curdir if script in ("-", "-m") else script))
    settings.validate(wanted)
    return wanted


def command(target: List[str], python2: bool = False) -> List[str]:
    """The command line that starts `target` in this interpreter, with its flags. Give it `settings.environment`."""
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    # These three would keep the redirect from starting.
    flags = [flag for flag in flags if flag not in ("-E", "-I", "-S")]
    # Python then reports the comparisons of bytes with text that the translation leaves.
    flags += ["-b"] * (python2 and not sys.flags.bytes_warning)
    unbuffered = ["-u"] if getattr(sys.stdout, "write_through", False) else []
    return [sys.executable, *flags, *unbuffered, *target]
