"""Makes TensorFlow's basic classes, which no view can replace, behave as on 1.15."""

import contextlib
import warnings
from typing import Iterator

from tf1compat import _repairs
from tf1compat._backend import IS_ORIGINAL, tf
from tf1compat._backend.core import (
    datasets,
    feeds,
    fusion,
    lifting,
    messages,
    private_members,
    reductions,
    shapes,
    tensors,
    variables,
)
from tf1compat._backend.session import hook


@contextlib.contextmanager
def optional(what: str) -> Iterator[None]:
    """For a repair that rests on private names. It must look them all up before it changes anything."""
    try:
        yield
    except (AttributeError, ImportError) as error:
        warnings.warn(
            f"tf1compat cannot repair {what} on TensorFlow {tf.__version__}, which lacks a private name: {error}.\n"
            "Upgrade tf1compat, or install a release of TensorFlow that it is tested with.",
            RuntimeWarning,
            stacklevel=3,
        )


def repair_classes(
    is_users: shapes.IsUsers, is_trying: tensors.IsTrying, sees_the_script: datasets.SeesTheScript
) -> None:
    """Call it once, before the first tensor is made. `is_users` tells whether a frame runs the user's code."""
    if IS_ORIGINAL:
        return
    if not _repairs.is_off("TensorShape"):
        with optional("Dimensions"):
            shapes.repair_dimensions(is_users)
        with optional("the comparison of shapes"):
            shapes.repair_shapes(is_users)
    if not _repairs.is_off("Tensor"):
        with optional("the class of tensors"):
            tensors.unite_tensor_classes(is_trying)
    with optional("the constructor of tf.Operation"):
        tensors.construct_operations()
    with optional("reductions over a repeated axis"):
        reductions.accept_repeated_axes()
    with optional("variables that functions make"):
        lifting.follow_the_present_mode()
    if not _repairs.is_off("data"):
        with optional("datasets that run ahead"):
            datasets.keep_in_step(sees_the_script)
        with optional("iterators over another graph's dataset"):
            datasets.read_across_graphs()
        datasets.interleave_by_cores()
    with optional("a fusion of ops that has no kernel"):
        fusion.prevent()
    private_members.restore()
    messages.accept_bools()
    variables.restore_initialized_value()
    if not _repairs.is_off("feeds"):
        hook.register(hook.Place.FEEDS, feeds.even_out)
