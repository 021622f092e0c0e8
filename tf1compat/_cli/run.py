"""`tf1compat run`."""

import argparse
import importlib
import os
import signal
import subprocess

from tf1compat._cli import launch
from tf1compat._redirect import settings


def configure(parser: argparse.ArgumentParser) -> None:
    launch.add_script_arguments(parser)
    draws = parser.add_mutually_exclusive_group()
    draws.add_argument("--seed", type=int, metavar="N", help="draw the same numbers on every release")
    draws.add_argument("--replay", metavar="FILE", help="train with the draws of a run kept by `compare --record`")
    parser.add_argument("--max-steps", type=int, metavar="N", help="stop after N training steps")
    parser.add_argument("--tune", action="store_true", help="measure and choose the fastest settings for this graph")
    parser.add_argument("--tf32", action="store_true", help="let a GPU multiply float32 in TF32: faster, less exact")
    parser.add_argument("--verbose", action="store_true", help="list every repair that is used")
    parser.add_argument("--show-deprecations", action="store_true", help="let TensorFlow's deprecation notices through")


def main(options: argparse.Namespace) -> int:
    wanted = launch.script_settings(options)._replace(
        seed=options.seed,
        max_steps=options.max_steps,
        tf32=options.tf32,
        verbose=options.verbose,
        show_deprecations=options.show_deprecations,
    )
    settings.validate(wanted)
    if options.replay:
        wanted = importlib.import_module("tf1compat._cli.replay").prepare(options.replay, wanted)
    if options.tune:
        wanted = importlib.import_module("tf1compat._cli.tune").prepare(options.target, wanted)
    command, environment = launch.command(options.target, wanted.python2), settings.environment(wanted)
    if os.name == "nt":
        # Windows has no exec. The console sends Ctrl-C to the script as well.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        return subprocess.call(command, env=environment)
    os.execve(command[0], command, environment)
