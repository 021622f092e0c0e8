"""Bools in integer fields, as in `Int64List(value=[is_difficult])`. Protobuf refuses them from its release 7 on."""

from collections.abc import Iterator, Mapping
from typing import Type

import google.protobuf
import numpy as np

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._types import Message


def _as_integers(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _as_integers(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, np.ndarray)):
        return [_as_integers(item) for item in value]
    return int(value) if isinstance(value, (bool, np.bool_)) else value


def _take_bools(kind: Type[Message], *integer_fields: str) -> None:
    initialize = kind.__init__

    def __init__(self: Message, **fields: object) -> None:
        for name in integer_fields:
            given = fields.get(name)
            if isinstance(given, Iterator):
                fields[name] = list(given)
        try:
            return initialize(self, **fields)
        except TypeError:
            self.Clear()
        fields.update({name: _as_integers(fields[name]) for name in integer_fields if name in fields})
        initialize(self, **fields)

    _patches.replace("bools in messages", kind, "__init__", __init__)


def accept_bools() -> None:
    if int(google.protobuf.__version__.split(".")[0]) >= 7:
        _take_bools(tf.train.Int64List, "value")
        _take_bools(tf.ConfigProto, "device_count")
