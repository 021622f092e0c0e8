"""The layers, models and optimizers of stand-alone Keras 2.2, which also took Keras 1's arguments."""

import functools
from typing import Any, Dict, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.keras import keras2
from tf1compat._backend.keras.keras_hooks import StandaloneHooks, note_static_shape
from tf1compat._legacy.keras import layers, losses, models
from tf1compat._legacy.keras.functions import data_format_of
from tf1compat._legacy.keras.stand_ins import Mixin, stand_in

VERSION = "2.2.4"

_OPTIMIZERS = {name.lower(): name for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax", "Nadam")}


def _renames(pairs: str) -> Dict[str, str]:
    return dict(pair.split("=") for pair in pairs.split())


_WEIGHTED = """init=kernel_initializer bias=use_bias W_regularizer=kernel_regularizer b_regularizer=bias_regularizer
    W_constraint=kernel_constraint b_constraint=bias_constraint """
_SLIDING = "border_mode=padding dim_ordering=data_format "

#: Keras 1's names for arguments, by a word in the name of the class. The first word that is found decides.
_KERAS1_ARGUMENTS = {
    "Dense": _renames(_WEIGHTED + "output_dim=units"),
    "Dropout": _renames("p=rate dim_ordering=data_format"),
    "Embedding": _renames(
        "init=embeddings_initializer W_regularizer=embeddings_regularizer W_constraint=embeddings_constraint"
    ),
    "Conv": _renames(
        _WEIGHTED + _SLIDING + "nb_filter=filters filter_length=kernel_size subsample=strides subsample_length=strides"
    ),
    "Pooling": _renames(_SLIDING + "pool_length=pool_size stride=strides"),
    "UpSampling": _renames("length=size dim_ordering=data_format"),
    "ZeroPadding": _renames("dim_ordering=data_format"),
    "BatchNormalization": _renames("beta_init=beta_initializer gamma_init=gamma_initializer"),
    "GaussianNoise": _renames("sigma=stddev"),
    **dict.fromkeys(
        ("GRU", "LSTM", "SimpleRNN"),
        _renames(
            _WEIGHTED
            + """output_dim=units inner_init=recurrent_initializer inner_activation=recurrent_activation
            U_regularizer=recurrent_regularizer dropout_W=dropout dropout_U=recurrent_dropout"""
        ),
    ),
}


def _renamed(arguments: Dict[str, Any], names: Dict[str, str]) -> Dict[str, Any]:
    for old in set(arguments) & set(names):
        if names[old] in arguments:
            raise errors.InvalidTypeError(f"{old} is the old name of {names[old]}, and both were given. Keep one.")
    return {names.get(name, name): value for name, value in arguments.items()}


def _from_keras1(kind: str, args: Tuple[Any, ...], kwargs: Dict[str, Any]) -> Tuple[Any, Dict[str, Any]]:
    names = next((names for word, names in _KERAS1_ARGUMENTS.items() if word in kind), {})
    if "dim_ordering" in kwargs:
        kwargs["dim_ordering"] = data_format_of(kwargs["dim_ordering"])
    # Conv2D(32, 3, 3) has a 3 x 3 kernel here, and a stride of 3 in tf.keras.
    rank = {"Conv2D": 2, "Conv2DTranspose": 2, "SeparableConv2D": 2, "Conv3D": 3}.get(kind)
    if rank and len(args) == rank + 1 and all(isinstance(size, int) for size in args[1:]):
        args = (args[0], args[1:])
    if rank == 2 and "nb_row" in kwargs and "nb_col" in kwargs:
        kwargs["kernel_size"] = (kwargs.pop("nb_row"), kwargs.pop("nb_col"))
    if kind == "BatchNormalization" and kwargs.get("mode") == 0:
        del kwargs["mode"]
    return args, _renamed(kwargs, names)


def _as_tuples(shapes: Any) -> Any:
    def convert(shape: Any) -> Any:
        return tuple(shape.as_list()) if isinstance(shape, tf.TensorShape) and shape.ndims is not None else shape

    return tf.nest.map_structure(convert, shapes)


class _Shared(StandaloneHooks, Mixin):
    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        build = vars(cls).get("build")
        if build:
            cls.build = functools.wraps(build)(lambda self, input_shape: build(self, _as_tuples(input_shape)))

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        outputs = super().__call__(*args, **kwargs)
        tf.nest.map_structure(note_static_shape, outputs)
        return outputs

    def add_weight(self, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and isinstance(args[0], (tuple, list)):
            return super().add_weight(shape=args[0], **kwargs)
        return super().add_weight(*args, **kwargs)


@functools.lru_cache(maxsize=None)
def _with_keras1_arguments(kind: str) -> type:
    class Keras1Arguments(_Shared):
        def __init__(self, *args: Any, **kwargs: Any) -> None:
            args, kwargs = _from_keras1(kind, args, kwargs)
            super().__init__(*args, **kwargs)

        def get_config(self) -> Dict[str, Any]:
            # Keras 2 refuses to save a layer with arguments unless this is overridden; stand-alone Keras did not.
            return super().get_config()

    return Keras1Arguments


def _layer_class(name: str) -> Any:
    return layers.layer_class(name, _with_keras1_arguments(keras2.public(f"layers.{name}").__name__))


class _Optimizer(Mixin):
    """Takes Keras 2.3's `learning_rate` as well as `lr`, and Keras 1's `get_updates(params, constraints, loss)`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **_renamed(kwargs, {"learning_rate": "lr"}))

    @property
    def learning_rate(self) -> Any:
        return self.lr

    def get_updates(self, *args: Any, **kwargs: Any) -> Any:
        if len(args) != 3:
            return super().get_updates(*args, **kwargs)
        params, constraints, loss = args
        if constraints:
            raise errors.UnsupportedError("get_updates no longer takes constraints. Set them on the layers' weights.")
        return super().get_updates(loss, params)


def _optimizer_class(name: str) -> Any:
    return stand_in(keras2.internal("optimizer_v1", name), _Optimizer)


def deserialize_optimizer(config: Dict[str, Any], custom_objects: Any = None) -> Any:
    name = _OPTIMIZERS.get(config["class_name"].lower())
    if name and config["class_name"] not in (custom_objects or {}):
        return _optimizer_class(name).from_config(config["config"])
    return keras2.public("optimizers.deserialize")(config, custom_objects)


def get_optimizer(identifier: Any) -> Any:
    """Names stand for stand-alone Keras's optimizers: its "adadelta" has a rate of 1, and tf.keras's 0.001."""
    if isinstance(identifier, str):
        identifier = {"class_name": identifier, "config": {}}
    if isinstance(identifier, dict):
        return deserialize_optimizer(identifier)
    return keras2.public("optimizers.get")(identifier)


class _Model(_Shared):
    _cosine = staticmethod(losses.negative_cosine)

    def compile(self, optimizer: Any, *args: Any, **kwargs: Any) -> None:
        super().compile(get_optimizer(optimizer) if isinstance(optimizer, str) else optimizer, *args, **kwargs)


def Input(shape: Any = None, batch_shape: Any = None, name: Any = None, dtype: Any = None, **kwargs: Any) -> Any:
    if batch_shape is not None:
        shape, kwargs = batch_shape[1:], {**kwargs, "batch_size": batch_shape[0]}
    tensor = keras2.public("Input")(shape=shape, name=name, dtype=dtype, **kwargs)
    note_static_shape(tensor)
    return tensor


def __getattr__(name: str) -> Any:
    """`layers/Dense`, `models/Sequential` or `optimizers/Adam`."""
    module, _, member = name.partition("/")
    if module == "layers":
        return _layer_class(member) if member[0].isupper() else layers.merge_function(_layer_class(member.title()))
    if module == "models":
        return models.member(member, _layer_class, lambda: models.model_classes(_Model))
    if module == "optimizers":
        return _optimizer_class(_OPTIMIZERS[member.lower()])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
