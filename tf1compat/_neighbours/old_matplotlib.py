"""Importing this lets Matplotlib take a LaTeX preamble as a list of lines again, as it did before 3.5."""

import functools
import importlib

from tf1compat import _patches, _repairs
from tf1compat._neighbours.kinds import Function


def _joined(key: str, validate: Function, value: object) -> object:
    if isinstance(value, (list, tuple)):
        _repairs.note(f"matplotlib.rcParams[{key!r}]", "takes a list of lines")
        value = "\n".join(value)
    return validate(value)


def _accept_lists() -> None:
    # Only values that would have been an error change, so libraries see no difference.
    try:
        validators = importlib.import_module("matplotlib").rcParams.validate
    except (AttributeError, ImportError):  # the script's own import will say what is wrong
        return
    for key in validators.keys() & {"pgf.preamble", "text.latex.preamble"}:
        _patches.record("matplotlib preamble")
        validators[key] = functools.partial(_joined, key, validators[key])


_accept_lists()
