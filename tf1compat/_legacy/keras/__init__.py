"""`tf.keras` as 1.15 had it, and stand-alone Keras 2.2, over Keras 2. The real Keras is never changed.

The catalog asks this module for Keras 2's own objects as `layers/InputSpec`, or as `node:Node` for those that Keras
does not export. Every module here imports without Keras, which is needed only when a name is used.
"""

from typing import Any

from tf1compat._backend.keras import keras2


def __getattr__(name: str) -> Any:
    if "/" in name:
        return keras2.public(name.strip("/").replace("/", "."))
    if ":" in name:
        return keras2.internal(*name.split(":"))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
