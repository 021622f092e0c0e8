"""The private parts of a Keras 2 layer that 1.15's behaviour has to reach."""

import re
from typing import Any, Callable, Dict, List, Optional


def exported_names(real: type) -> Dict[str, Any]:
    """Class attributes by which Keras writes a subclass into a model's config as the real class."""
    return {name: value for name, value in vars(real).items() if name.startswith("_keras_api_names")}


class _Draws:
    """A layer's random generator, with some of its methods replaced."""

    def __init__(self, generator: Any, methods: Dict[str, Callable[..., Any]]) -> None:
        vars(self).update(methods, generator=generator)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "generator"), name)


def draw_with(layer: Any, **methods: Callable[..., Any]) -> None:
    """Makes a layer draw through these functions. Releases without generators call the backend as 1.15 did."""
    generator = vars(layer).get("_random_generator")
    if generator is not None:
        vars(layer)["_random_generator"] = _Draws(generator, methods)


def note_static_shape(tensor: Any) -> None:
    """Gives a tensor the attribute from which code for stand-alone Keras reads its shape."""
    if hasattr(tensor, "shape") and tensor.shape.ndims is not None:
        tensor._keras_shape = tuple(tensor.shape.as_list())


class StandaloneHooks:
    """Stand-alone Keras numbered layers from `dense_1`, and let a layer assign its lists of weights."""

    def _init_set_name(self, name: Optional[str], *args: Any, **kwargs: Any) -> None:
        set_name = super()._init_set_name  # type: ignore[misc]
        set_name(name, *args, **kwargs)
        if not name and not re.search(r"_\d+$", self.name):  # type: ignore[attr-defined]
            set_name(name, *args, **kwargs)

    @property
    def trainable_weights(self) -> List[Any]:
        return super().trainable_weights  # type: ignore[misc]

    @trainable_weights.setter
    def trainable_weights(self, weights: List[Any]) -> None:
        vars(self)["_trainable_weights"] = list(weights)

    @property
    def non_trainable_weights(self) -> List[Any]:
        return super().non_trainable_weights  # type: ignore[misc]

    @non_trainable_weights.setter
    def non_trainable_weights(self, weights: List[Any]) -> None:
        # Keras has already listed each variable that is an attribute, by that variable's own flag.
        others = [weight for weight in vars(self)["_trainable_weights"] if all(weight is not one for one in weights)]
        vars(self).update(_trainable_weights=others, _non_trainable_weights=list(weights))
