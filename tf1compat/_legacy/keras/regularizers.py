"""`tf.keras.regularizers`. 1.15 had one class for both penalties, where Keras 2 has three."""

import functools
from typing import Callable, Dict, Optional, Union

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in
from tf1compat._types import Tensor

Factor = Union[float, str, np.number, np.ndarray]
Regularizer = Callable[[Tensor], Tensor]
Config = Union[str, Dict[str, object]]


class _Penalties(Mixin):
    def __init__(self, l1: Factor = 0.0, l2: Factor = 0.0) -> None:
        # Keras 2's constructor refuses all but Python's numbers.
        self.l1, self.l2 = (np.asarray(factor, keras2.public("backend.floatx")()) for factor in (l1, l2))

    def __call__(self, x: Tensor) -> Tensor:
        terms = [
            factor * tf.reduce_sum(size(x)) for factor, size in [(self.l1, tf.abs), (self.l2, tf.square)] if factor
        ]
        return sum(terms[1:], terms[0]) if terms else keras2.public("backend.constant")(0.0)


# Made on import, so that pickle finds it even if the script never names the class.
L1L2 = plain_stand_in(keras2.public("regularizers.L1L2"), _Penalties)
L1L2.__module__ = __name__


def l1(l: Factor = 0.01) -> Regularizer:  # noqa: E741
    return L1L2(l1=l)


def l2(l: Factor = 0.01) -> Regularizer:  # noqa: E741
    return L1L2(l2=l)


def l1_l2(l1: Factor = 0.01, l2: Factor = 0.01) -> Regularizer:
    return L1L2(l1, l2)


@functools.lru_cache(maxsize=None)
def _is_of_keras2(kind: type) -> bool:
    return any(kind is keras2.public(f"regularizers.{name}") for name in ("l1", "l2", "L1L2"))


def as_l1l2(regularizer: Optional[Regularizer]) -> Optional[Regularizer]:
    """Replaces what Keras 2 makes from a name or a config. Any other regularizer stays the object that it is."""
    kind: type = type(regularizer)
    if not _is_of_keras2(kind):
        return regularizer
    return L1L2(getattr(regularizer, "l1", 0.0), getattr(regularizer, "l2", 0.0))


def deserialize(config: Config, custom_objects: Optional[Dict[str, object]] = None) -> Optional[Regularizer]:
    return as_l1l2(keras2.public("regularizers.deserialize")(config, custom_objects))


def get(identifier: Union[Config, Regularizer, None]) -> Optional[Regularizer]:
    return as_l1l2(keras2.public("regularizers.get")(identifier))
