"""Run TensorFlow 1 training code on every TensorFlow from 1.15 to the newest."""

import importlib
from typing import Any, List

from tf1compat import _former_paths, errors

__version__ = "0.1.0"

_former_paths.install()

# Resolved on first use, so that importing this package does not import TensorFlow.
_HOMES = {
    "and_mask": "_train",
    "build_momentum_graph": "_train",
    "build_train_op": "_train",
    "center_loss": "_train",
    "check_finite": "_train",
    "check_graph": "_check.graph",
    "clip_by_global_norm": "_train",
    "optimizer_initializer": "_train",
    "optimizer_variables": "_train",
    "per_example_gradients": "_train",
    "print_shape": "_train",
    "resizable": "_train",
    "install": "_redirect",
}

__all__ = ["errors", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tf1compat' has no attribute {name!r}")
    return getattr(importlib.import_module(f"tf1compat.{_HOMES[name]}"), name)


def __dir__() -> List[str]:
    return sorted(__all__)


def load_ipython_extension(shell: object) -> None:
    """Called by `%load_ext tf1compat`."""
    importlib.import_module("tf1compat._redirect.ipython").load(shell)
