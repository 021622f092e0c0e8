"""Eager code has no session. There, a training step is a tape's gradient of trainable variables."""

import functools
from typing import Callable

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Fetches, Results


def call_before_each(begin_step: Callable[[], None]) -> None:
    plain = tf.GradientTape.gradient

    @functools.wraps(plain)
    def gradient(self: object, target: Fetches, sources: Fetches, *rest: object, **options: object) -> Results:
        if tf.executing_eagerly() and any(getattr(source, "trainable", False) for source in tf.nest.flatten(sources)):
            begin_step()
        return plain(self, target, sources, *rest, **options)

    _patches.replace("eager steps", tf.GradientTape, "gradient", gradient)
