"""TensorFlow's freeze_graph tool, with other loaders than its own."""

import functools
import types
from typing import Any, Callable, Tuple

from tensorflow.python.tools import freeze_graph as tool


def _rebound(function: Any, **names: Any) -> Callable[..., Any]:
    """A copy of the function that sees `names` in place of the globals of its module."""
    scope = {**function.__globals__, **names}
    copy = types.FunctionType(function.__code__, scope, None, function.__defaults__, function.__closure__)
    return functools.wraps(function)(copy)


def freezers(loaders: Any) -> Tuple[Callable[..., Any], Callable[..., Any]]:
    """`freeze_graph` and `freeze_graph_with_def_protos`, which load through the functions of the module `loaders`."""
    from_protos = _rebound(tool.freeze_graph_with_def_protos, importer=loaders, saver_lib=loaders, loader=loaders)
    return _rebound(tool.freeze_graph, freeze_graph_with_def_protos=from_protos), from_protos
