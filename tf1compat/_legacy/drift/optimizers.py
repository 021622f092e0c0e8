"""Optimizers that refuse an argument which they took."""

import functools

from tf1compat._backend import tf
from tf1compat._legacy.drift.subclassing import StandsForItsBase
from tf1compat._types import TensorLike


class FtrlOptimizer(tf.train.FtrlOptimizer, metaclass=StandsForItsBase):
    """Follow the regularized leader. The learning rate may be an integer."""

    def __init__(self, learning_rate: TensorLike, *arguments: object, **options: object) -> None:
        rate = float(learning_rate) if isinstance(learning_rate, int) else learning_rate
        super().__init__(rate, *arguments, **options)

    functools.update_wrapper(__init__, tf.train.FtrlOptimizer.__init__)
