"""`tf.keras.optimizers`, which clip as on 1.15. An Adagrad made from its name or an older config starts at zero."""

from typing import Any, Dict, Mapping, Optional

from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.training_hooks import ClipsWhenComputing
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in

_NAMES = ("Adadelta", "Adagrad", "Adam", "Adamax", "Ftrl", "Nadam", "RMSprop", "SGD")


class _StartsAtZero(Mixin):
    @classmethod
    def from_config(cls, config: Mapping[str, object], custom_objects: Optional[Mapping[str, object]] = None) -> object:
        return super().from_config({"initial_accumulator_value": 0.0, **config}, custom_objects)


def _optimizer_class(name: str) -> type:
    start = [_StartsAtZero] if name == "Adagrad" else []
    return plain_stand_in(keras2.public(f"optimizers.{name}"), *start, ClipsWhenComputing)


def by_name() -> Dict[str, type]:
    """Custom objects by which Keras makes ours."""
    is_taken = keras2.public("utils.get_registered_object")
    return {name.lower(): _optimizer_class(name) for name in _NAMES if not is_taken(name.lower())}


def deserialize(config: Dict[str, Any], custom_objects: Optional[Mapping[str, object]] = None) -> object:
    return keras2.public("optimizers.deserialize")(config, {**by_name(), **(custom_objects or {})})


def get(identifier: object) -> object:
    with keras2.public("utils.custom_object_scope")(by_name()):
        return keras2.public("optimizers.get")(identifier)


def __getattr__(name: str) -> type:
    if name in (*_NAMES, "Optimizer"):
        return _optimizer_class(name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
