"""`tf1compat export`."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import Iterable, List, TextIO

from tf1compat import errors
from tf1compat._cli import launch
from tf1compat._cli.sources import printable
from tf1compat._redirect import settings


def _names(text: str) -> List[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _tolerance(text: str) -> float:
    if not 0 <= float(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 0 and less than 1")
    return float(text)


def configure(parser: argparse.ArgumentParser) -> None:
    def add_list(flag: str, metavar: str, summary: str) -> None:
        parser.add_argument(flag, action="append", type=_names, default=[], metavar=f"{metavar},...", help=summary)

    parser.add_argument("old", type=Path, metavar="OLD", help="a SavedModel, a frozen graph or a checkpoint")
    parser.add_argument("new", type=Path, metavar="NEW", help="where to write; it must not exist")
    parser.add_argument("--format", choices=["savedmodel", "tflite", "onnx"], default="savedmodel", help="of NEW")
    add_list("--inputs", "[NAME=]TENSOR", "what the model takes (default: the placeholders that it needs)")
    add_list("--outputs", "[NAME=]TENSOR", "what it gives, where no signature says")
    parser.add_argument("--set", action="append", default=[], metavar="TENSOR=VALUE", help="such as is_training=false")
    add_list("--signature", "NAME", "the signatures of a SavedModel to keep (default: all)")
    add_list("--tags", "TAG", "which graph of a SavedModel (default: the only one, or serve)")
    parser.add_argument("--graph", type=Path, metavar="FILE", help="a graph to use in place of the checkpoint's own")
    parser.add_argument("--sample", type=Path, metavar="FILE.npz", help="inputs for the check (default: seeded ones)")
    parser.add_argument("--tolerance", type=_tolerance, default=1e-4, help="relative, for floats (default: 1e-4)")


def _show(lines: Iterable[str], stream: TextIO) -> None:
    print("\n".join(map(printable, lines)), file=stream)


def main(options: argparse.Namespace) -> int:
    release = launch.tensorflow_version()
    if release is None or release.startswith("1."):
        raise errors.UnsupportedError(
            f"this needs TensorFlow 2, to prove that the result runs there, and {sys.executable} has "
            f"{release or 'none'}. Run it where TensorFlow 2 is installed: it reads what TensorFlow 1 wrote."
        )
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    from tf1compat._backend import tf
    from tf1compat._export import checking, job

    tf.logging.set_verbosity(tf.logging.ERROR)
    inputs, outputs, signatures, tags = (
        [name for names in lists for name in names]
        for lists in (options.inputs, options.outputs, options.signature, options.tags)
    )
    request = job.Request(
        *(options.old, options.new, options.format, inputs, outputs, options.set, signatures, tags),
        *(options.graph, options.sample, options.tolerance),
    )
    # As an exception, the signal lets the unfinished files be removed.
    former = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        _show(job.export(request, settings.plain_environment()), sys.stdout)
    except (errors.Error, OSError, tf.errors.OpError) as error:
        _show(f"tf1compat export: {error}".splitlines(), sys.stderr)
        return 1 if isinstance(error, checking.CheckFailedError) else 2
    finally:
        signal.signal(signal.SIGTERM, former)
    return 0
