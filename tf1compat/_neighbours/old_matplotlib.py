"""Importing this lets Matplotlib take a LaTeX preamble as a list of lines again, as it did before 3.5."""

import functools
import importlib
from typing import Any, Callable

from tf1compat import _repairs


def _joined(key: str, validate: Callable[[Any], Any], value: Any) -> Any:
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
        validators[key] = functools.partial(_joined, key, validators[key])


_accept_lists()
