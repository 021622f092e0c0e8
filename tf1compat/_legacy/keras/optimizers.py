"""`tf.keras.optimizers`. An Adagrad that is made from its name or from an older config starts at zero."""

from typing import Any, Dict, Mapping, Optional

from tf1compat._backend.keras import keras2
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in


class _StartsAtZero(Mixin):
    @classmethod
    def from_config(cls, config: Mapping[str, object], custom_objects: Optional[Mapping[str, object]] = None) -> object:
        return super().from_config({"initial_accumulator_value": 0.0, **config}, custom_objects)


def _adagrad() -> type:
    return plain_stand_in(keras2.public("optimizers.Adagrad"), _StartsAtZero)


def by_name() -> Dict[str, type]:
    """Custom objects by which Keras makes ours."""
    return {} if keras2.public("utils.get_registered_object")("adagrad") else {"adagrad": _adagrad()}


def deserialize(config: Dict[str, Any], custom_objects: Optional[Mapping[str, object]] = None) -> object:
    return keras2.public("optimizers.deserialize")(config, {**by_name(), **(custom_objects or {})})


def get(identifier: object) -> object:
    with keras2.public("utils.custom_object_scope")(by_name()):
        return keras2.public("optimizers.get")(identifier)


def __getattr__(name: str) -> type:
    if name == "Adagrad":
        return _adagrad()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
