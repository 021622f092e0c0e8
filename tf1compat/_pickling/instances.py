"""Instances of Keras's plain classes, whose attributes differ from one release to the next."""

import copyreg
import functools
import inspect
from typing import Any, Dict

from tf1compat import _patches

_BY_CONFIG = ("keras.losses", "keras.optimizers")
_FILLED_IN = (*_BY_CONFIG, "keras.preprocessing.image", "keras.preprocessing.text")
#: Settings that 1.15's constructors refuse, at the values with which they do as on 1.15.
_GAINED = {"axis": -1, "beta": 0.0, "ignore_class": None}


def _by_call(instance: Any) -> Any:
    return type(instance), tuple(instance.get_config().values())


def _by_config(instance: Any, kind: Any) -> Any:
    # `copy` comes here too, and a config has no slots.
    if getattr(instance, "weights", None):
        return instance.__reduce_ex__(2)
    config = {key: value for key, value in instance.get_config().items() if key != "fn"}  # the class implies it
    config = {key: value for key, value in config.items() if key not in _GAINED or value != _GAINED[key]}
    return kind.from_config, (config,)


def _fill_in(instance: object, state: Dict[str, object], kind: type) -> None:
    """What the pickle lacks keeps its default."""
    if type(instance) is kind:
        vars(instance).update(vars(kind()))
    for name, value in state.items():
        default = vars(instance).get(name)
        if isinstance(default, dict) and isinstance(value, dict):  # an optimizer keeps its settings in one
            value.update({key: setting for key, setting in default.items() if key not in value})
        if isinstance(getattr(kind, name, None), property):
            setattr(instance, name, value)
        else:
            vars(instance)[name] = value


def _has_defaults(kind: type) -> bool:
    parameters = inspect.signature(kind).parameters.values()
    return all(each.default is not each.empty or each.kind is each.VAR_KEYWORD for each in parameters)


@functools.lru_cache(maxsize=None)
def adapt(module: str, kind: type, was_function: bool) -> None:
    """`kind` is a class of the view's `module`."""
    if not module.startswith("keras."):
        return
    if hasattr(kind, "get_config") and (was_function or module in _BY_CONFIG):
        # Keras goes on making instances of the class for which ours stands in.
        for made in (kind, vars(kind).get("_stands_for", kind)):
            copyreg.pickle(made, _by_call if was_function else functools.partial(_by_config, kind=kind))
    if module in _FILLED_IN and _has_defaults(kind):
        _patches.replace("pickles", kind, "__setstate__", functools.partialmethod(_fill_in, kind=kind))
