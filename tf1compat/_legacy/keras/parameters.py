"""1.15's parameters for Keras's classes: what `inspect` shows, and what an argument means by its position."""

import functools
import inspect
from typing import Callable, Dict, List, Optional, Tuple

from tf1compat._backend.keras.one_family import Mixin

Parameter = inspect.Parameter

#: The parameters that constructors gained, by class. They can still be passed by name.
_GAINED = {
    name: gained.split()
    for gained, names in {
        "axis": "BinaryCrossentropy CategoricalCrossentropy",
        "dilation_rate": "Conv3DTranspose DepthwiseConv2D",
        "groups": "Conv1D Conv2D Conv3D",
        "ignore_class": "SparseCategoricalCrossentropy",
        "keepdims": "GlobalAveragePooling2D GlobalAveragePooling3D GlobalMaxPooling1D GlobalMaxPooling2D "
        "GlobalMaxPooling3D",
        "partitioner": "DenseFeatures",
        "return_state": "ConvLSTM2D",
        "robust_masking": "Softmax",
        "score_mode": "Attention",
        "seed": "GaussianDropout GaussianNoise",
        "sparse": "Embedding",
        "synchronized": "BatchNormalization",
    }.items()
    for name in names.split()
}
#: Those that they now take by name only, with their defaults, and the parameter that they came after.
_BY_NAME_ONLY: Dict[str, Tuple[str, Dict[str, object]]] = {
    **dict.fromkeys(("GRU", "GRUCell", "LSTM", "LSTMCell"), ("recurrent_dropout", {"implementation": 1})),
    "LayerNormalization": ("gamma_constraint", {"trainable": True, "name": None}),
}


def _named(defaults: Dict[str, object]) -> List[Parameter]:
    return [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=value) for name, value in defaults.items()]


def _present_parameters(real: type) -> List[Parameter]:
    """Those of the first constructor that does more than pass its arguments on."""
    constructors = (vars(base)["__init__"] for base in real.__mro__ if "__init__" in vars(base))
    lists = (list(inspect.signature(constructor).parameters.values()) for constructor in constructors)
    return next(each for each in lists if each[1].kind is not Parameter.VAR_POSITIONAL)


def _old_parameters(kind: str, present: List[Parameter]) -> List[Parameter]:
    after, lost = _BY_NAME_ONLY.get(kind, ("", {}))
    old = []
    for parameter in present:
        if parameter.name not in (*_GAINED.get(kind, ()), *lost):
            old += [parameter, *_named(lost if parameter.name == after else {})]
    return old


def _pass_on(mixin: type, method: str, old: List[Parameter], in_place: int) -> None:
    """Gives `mixin` a method with the parameters `old`. It passes on by name all but the first `in_place` arguments."""
    moved = [each.name for each in old if each.kind is Parameter.POSITIONAL_OR_KEYWORD][1 + in_place :]

    def forward(self: object, *args: object, **kwargs: object) -> object:
        inherited = getattr(super(mixin, self), method)  # type: ignore[arg-type]
        if len(args) > in_place + len(moved):
            return inherited(*args, **kwargs)
        return inherited(*args[:in_place], **dict(zip(moved, args[in_place:])), **kwargs)

    forward.__name__ = forward.__qualname__ = method
    vars(forward)["__signature__"] = inspect.Signature(old)
    setattr(mixin, method, forward)


@functools.lru_cache(maxsize=None)
def old_constructor(real: type, *mixins: type) -> Tuple[type, ...]:
    """`mixins`, behind one more if they would hide the parameters of `real`, or if those have changed."""
    present = _present_parameters(real)
    old = _old_parameters(real.__name__, present)
    shown = list(inspect.signature(real.__init__).parameters.values())  # type: ignore[misc]
    if old == shown and not any("__init__" in vars(mixin) for mixin in mixins):
        return mixins
    same = [one.name == other.name and one.kind is one.POSITIONAL_OR_KEYWORD for one, other in zip(old, present)]
    mixin = type("OldConstructor", (), {})
    _pass_on(mixin, "__init__", old, in_place=[*same, False].index(False) - 1)
    return (mixin, *mixins)


class _NewLikeInit:
    """Keras 2's layers have a `__new__` that takes anything, which `inspect` would show in place of `__init__`."""

    def __get__(self, instance: object, owner: type) -> Callable[..., object]:
        def new(*args: object, **kwargs: object) -> object:
            return super(ShowsConstructor, owner).__new__(*args, **kwargs)  # type: ignore[misc]

        vars(new)["__signature__"] = inspect.signature(owner.__init__)  # type: ignore[misc]
        return new


class ShowsConstructor(Mixin):
    """A mixin by which the signature of a class, or of a subclass, is that of its `__init__`."""

    __new__ = _NewLikeInit()  # type: ignore[assignment]


class OldModelParameters(Mixin):
    """A mixin for a model. It passes arguments on by name, as Keras 2's class for eager mode has another order."""


def _model_method(method: str, required: str, defaults: Dict[str, object], rest: Optional[str] = None) -> None:
    first = _named(dict.fromkeys(["self", *required.split()], Parameter.empty))
    last = [Parameter(rest, Parameter.VAR_KEYWORD)] if rest else []
    _pass_on(OldModelParameters, method, [*first, *_named(defaults), *last], in_place=0)


def _none(names: str) -> Dict[str, object]:
    return dict.fromkeys(names.split())


_WORKERS = {"max_queue_size": 10, "workers": 1, "use_multiprocessing": False}
_FIT = {
    **_none("x y batch_size"),
    **{"epochs": 1, "verbose": 1, "callbacks": None, "validation_split": 0.0, "validation_data": None, "shuffle": True},
    **{**_none("class_weight sample_weight"), "initial_epoch": 0},
    **{**_none("steps_per_epoch validation_steps"), "validation_freq": 1},
}
_COMPILE = _none("loss metrics loss_weights sample_weight_mode weighted_metrics target_tensors distribute")
_model_method("compile", "", {"optimizer": "rmsprop", **_COMPILE}, "kwargs")
_model_method("fit", "", {**_FIT, **_WORKERS}, "kwargs")
_model_method(
    "evaluate", "", {**_none("x y batch_size"), "verbose": 1, **_none("sample_weight steps callbacks"), **_WORKERS}
)
_model_method("predict", "x", {"batch_size": None, "verbose": 0, **_none("steps callbacks"), **_WORKERS})
_model_method("train_on_batch", "x", {**_none("y sample_weight class_weight"), "reset_metrics": True})
_model_method("test_on_batch", "x", {**_none("y sample_weight"), "reset_metrics": True})
_model_method("load_weights", "filepath", {"by_name": False})
_model_method("save_weights", "filepath", {"overwrite": True, "save_format": None})
_model_method("summary", "", _none("line_length positions print_fn"))
