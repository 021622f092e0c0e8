"""`tf.keras.models`: models with 1.15's methods, which are saved as HDF5 and come back with our layers."""

import functools
import inspect
import operator
import os
from typing import Any, Callable, Dict, Optional

from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.keras_hooks import holder_of
from tf1compat._backend.keras.masks import MasksAsWeights
from tf1compat._backend.keras.one_family import RefusesTfLayers, refuse_tf_layers
from tf1compat._backend.keras.training_hooks import CountsSharedLosses
from tf1compat._backend.keras.weight_files import OneWeightsFormat
from tf1compat._legacy.keras import losses, metrics, optimizers
from tf1compat._legacy.keras.layers import OldMethods, layer_class
from tf1compat._legacy.keras.parameters import OldModelParameters
from tf1compat._legacy.keras.stand_ins import Mixin, describes_graph, in_plural, stand_in

Classes = Dict[str, Any]


def _converted(given: object, convert: Callable[[Any], object]) -> object:
    """The nest `given` itself, unless `convert` changes something in it."""
    before = tf.nest.flatten(given)
    after = [convert(each) for each in before]
    return given if all(map(operator.is_, before, after)) else tf.nest.pack_sequence_as(given, after)


class ModelMethods(OldMethods, RefusesTfLayers, MasksAsWeights, OneWeightsFormat, CountsSharedLosses):
    _cosine = staticmethod(losses.cosine_proximity)

    def compile(self, *args: Any, **kwargs: Any) -> None:
        for name, convert in [
            ("loss", self._loss_for_compile),
            ("metrics", metrics.for_compile),
            ("weighted_metrics", metrics.for_compile),
        ]:
            if name in kwargs:
                kwargs[name] = _converted(kwargs[name], convert)
        with keras2.public("utils.custom_object_scope")({**losses.cosine_names(self._cosine), **optimizers.by_name()}):
            super().compile(*args, **kwargs)
        self._weigh_by_masks_eagerly()

    def _loss_for_compile(self, loss: object) -> object:
        keeps_its_sign = self._cosine is losses.negative_cosine and type(loss).__name__ == "CosineSimilarity"
        return loss if keeps_its_sign else losses.for_compile(loss)

    def save(
        self,
        filepath: Any,
        overwrite: bool = True,
        include_optimizer: bool = True,
        save_format: Optional[str] = None,
        signatures: Any = None,
        **options: Any,
    ) -> None:
        save_model(self, filepath, overwrite, include_optimizer, save_format, signatures, **options)


class _MayBecomeGraph(Mixin):
    """Turns a subclass that passes on inputs and outputs into a functional model. Keras 2.4 trips on mixins there."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if describes_graph(args, kwargs):
            model, functional = keras2.public("Model"), keras2.internal("functional", "Functional")
            for cls in type(self).__mro__:
                if _MayBecomeGraph in cls.__bases__ and not issubclass(cls, functional):
                    cls.__bases__ = tuple(functional if issubclass(base, model) else base for base in cls.__bases__)
            # Making an instance is what has Keras choose between its classes for graph mode and for eager mode.
            type(self).__new__(type(self))
        super().__init__(*args, **in_plural(kwargs))


class _SequentialMethods(Mixin):
    def add(self, layer: Any) -> None:
        refuse_tf_layers([layer])
        super().add(layer)

    def predict_proba(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        return self.predict(x, batch_size, verbose)

    def predict_classes(self, x: Any, batch_size: int = 32, verbose: int = 0) -> Any:
        """The likeliest class; a single output is the probability of class 1."""
        scores = self.predict(x, batch_size, verbose)
        return (scores > 0.5).astype("int32") if scores.shape[-1] == 1 else scores.argmax(axis=-1)


def model_classes(*mixins: type) -> Classes:
    """The stand-ins for Keras's models, with further `mixins` in front, by the names that configs give them."""
    mixins = (OldModelParameters, *mixins, ModelMethods)
    keras2.public("Model")  # without Keras 2, the error is to name what the user asked for
    functional = stand_in(keras2.internal("functional", "Functional"), *mixins, name="Model")
    return {
        "Functional": functional,
        "Model": stand_in(keras2.public("Model"), _MayBecomeGraph, *mixins, for_graphs=functional),
        "Sequential": stand_in(keras2.public("Sequential"), _SequentialMethods, *mixins),
    }


def save_model(
    model: Any,
    filepath: Any,
    overwrite: bool = True,
    include_optimizer: bool = True,
    save_format: Optional[str] = None,
    signatures: Any = None,
    **options: Any,
) -> None:
    """Writes HDF5 whatever the file is called, unless `save_format` is "tf"."""
    path = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
    save = keras2.internal("save", "save_model")
    save(model, path, overwrite, include_optimizer, save_format or "h5", signatures, **options)


def _load_weights(loader: str, group: Any, layers: Any, **options: Any) -> None:
    load = keras2.internal("hdf5_format", loader)
    takes_layers = "layers" in inspect.signature(load).parameters
    load(group, layers if takes_layers else holder_of(layers), **options)


def load_weights_from_hdf5_group(f: Any, layers: Any) -> None:
    """Loads the weights of a list of layers, where Keras 2 came to want a model."""
    _load_weights("load_weights_from_hdf5_group", f, layers)


def load_weights_from_hdf5_group_by_name(f: Any, layers: Any, skip_mismatch: bool = False) -> None:
    _load_weights("load_weights_from_hdf5_group_by_name", f, layers, skip_mismatch=skip_mismatch)


def reviving(path: str, find_layer: Callable[[str], Any], find_models: Callable[[], Classes]) -> Callable[..., Any]:
    """Keras's function `path`, made to build the stand-ins where a config names one of Keras's classes."""
    revive = keras2.public(path)

    def with_stand_ins(source: Any, custom_objects: Optional[Classes] = None, *args: Any, **kwargs: Any) -> Any:
        ours = {**{name: find_layer(name) for name in keras2.layer_names()}, **find_models()}
        ours["Model"] = ours["Functional"]
        ours.pop("Identity", None)  # a new layer, which would be taken for the initializer
        # No plain function, which Keras 2.4 would put in place of a loss's name.
        cosine = functools.update_wrapper(functools.partial(ours["Model"]._cosine), ours["Model"]._cosine)
        ours.update(losses.cosine_names(cosine), **optimizers.by_name())
        # Old code has classes of its own under names that Keras has taken since, such as Attention.
        is_taken = keras2.public("utils.get_registered_object")
        classes = {name: value for name, value in ours.items() if not is_taken(name)}
        return revive(source, {**classes, **(custom_objects or {})}, *args, **kwargs)

    first = next(iter(inspect.signature(revive).parameters))

    @functools.wraps(revive)
    def by_any_name(*args: Any, **kwargs: Any) -> Any:
        return with_stand_ins(*(args or [kwargs.pop(first)]), **kwargs)

    return by_any_name


_REVIVERS = {
    "deserialize": "layers.deserialize",
    "load_model": "models.load_model",
    "model_from_config": "models.model_from_config",
    "model_from_json": "models.model_from_json",
}


def member(name: str, find_layer: Callable[[str], Any], find_models: Callable[[], Classes]) -> Any:
    if name in _REVIVERS:
        return reviving(_REVIVERS[name], find_layer, find_models)
    if name in ("Functional", "Model", "Sequential"):
        return find_models()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __getattr__(name: str) -> Any:
    return member(name, layer_class, model_classes)
