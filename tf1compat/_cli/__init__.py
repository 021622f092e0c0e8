"""The commands. Each is a module with `configure(parser)` and `main(options) -> exit status`."""

import argparse
import importlib
import sys
from typing import List, Optional

import tf1compat
from tf1compat import errors
from tf1compat._cli import launch

_COMMANDS = {
    "setup": "build an environment in which a repository runs",
    "run": "run a TensorFlow 1 script, unedited",
    "scan": "list what stands in the way, without running anything",
    "check": "run a few steps and name the silent faults",
    "compare": "hold a run against TensorFlow 1.15",
    "migrate": "rewrite the code so that it runs under plain python",
    "export": "write a model that plain TensorFlow 2 loads",
}


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tf1compat", description=tf1compat.__doc__)
    parser.add_argument("--version", action="store_true", help="show the versions of tf1compat and TensorFlow")
    commands = parser.add_subparsers(metavar="COMMAND")
    for name, summary in _COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


def _without_command(arguments: List[str]) -> int:
    parser = _overview()
    if not parser.parse_args(arguments).version:
        parser.print_help(sys.stderr)
        return 2
    print(f"tf1compat {tf1compat.__version__}, TensorFlow {launch.tensorflow_version() or 'not installed'}")
    return 0


def main(arguments: Optional[List[str]] = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if not arguments or arguments[0] not in _COMMANDS:
        return _without_command(arguments)
    name = arguments[0]
    command = importlib.import_module(f"{__name__}.{name}")
    parser = argparse.ArgumentParser(prog=f"tf1compat {name}", description=_COMMANDS[name], allow_abbrev=False)
    command.configure(parser)
    try:
        return command.main(launch.parse(parser, arguments[1:]))
    except errors.Error as error:
        print(f"tf1compat {name}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
