"""The recurrent layers with TensorFlow 2's defaults, which 1.15 kept in `keras.layers.recurrent_v2`."""

import functools
from typing import Callable, Dict, Union

from tf1compat._legacy.keras.layers import layer_class

Activation = Union[str, Callable[..., object], None]

_LSTM: Dict[str, object] = {"implementation": 2}
_GRU = {**_LSTM, "reset_after": True}
_DEFAULTS = {"GRU": _GRU, "GRUCell": _GRU, "LSTM": _LSTM, "LSTMCell": _LSTM}


@functools.lru_cache(maxsize=None)
def __getattr__(name: str) -> type:
    if name not in _DEFAULTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    base = layer_class(name)

    def __init__(
        self: object,
        units: int,
        activation: Activation = "tanh",
        recurrent_activation: Activation = "sigmoid",
        use_bias: bool = True,
        **kwargs: object,
    ) -> None:
        base.__init__(self, units, activation, recurrent_activation, use_bias, **{**_DEFAULTS[name], **kwargs})

    return type(base)(name, (base,), {"__init__": __init__, "__module__": __name__, "__doc__": base.__doc__})
