"""The library: train ops, optimizer state, resizing and gradient tools."""

from tf1compat._train.center_loss import center_loss
from tf1compat._train.gradients import and_mask, check_finite, clip_by_global_norm, per_example_gradients
from tf1compat._train.momentum import build_momentum_graph
from tf1compat._train.print_shape import print_shape
from tf1compat._train.resizable import resizable
from tf1compat._train.state import optimizer_initializer, optimizer_variables
from tf1compat._train.train_op import build_train_op

__all__ = [
    "and_mask",
    "build_momentum_graph",
    "build_train_op",
    "center_loss",
    "check_finite",
    "clip_by_global_norm",
    "optimizer_initializer",
    "optimizer_variables",
    "per_example_gradients",
    "print_shape",
    "resizable",
]
