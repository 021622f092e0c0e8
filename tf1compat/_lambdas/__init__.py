"""Opens the functions in a saved Keras model, which are byte code of the Python that saved it.

One call wires any Keras. It serves `Lambda`, and the `Merge` of Keras 2.0 and 2.1::

    from_config = classmethod(reading_old_functions(Lambda.from_config.__func__))

Keras then loads the functions as it always does, with its own globals, and can save them again.

- Byte code of the running Python is left as it is.
- That of Python 2.7 and 3.5 to 3.7 is translated: expressions, assignments, `if`, `for`, comprehensions, inner
  functions and imports, but not `while`, `break`, `try`, `with` or classes. Python 2's `/` still floors integers.
- Any other function, or a damaged one, raises an error that names the layer. The user then supplies the function:
  `load_model(path, custom_objects={"lambda_1.function": f})`, where `lambda_1` is the layer's name.
  `lambda_1.output_shape` and `lambda_1.mask` work alike. A function supplied in this way always wins.
"""

import inspect
from typing import Callable, Dict, Mapping, Optional, TypeVar

from tf1compat import errors
from tf1compat._lambdas import dumps

Config = Dict[str, object]
_Layer = TypeVar("_Layer")


def for_this_python(config: Config, custom_objects: Optional[Mapping[str, object]] = None) -> Config:
    """A copy of a layer's config, whose functions the running Python can load."""
    config = dict(config)
    layer = config.get("name")
    for role in [role for role in config if config.get(f"{role}_type") == "lambda"]:
        key = f"{layer}.{role}"
        if custom_objects and key in custom_objects:
            # Keras takes a layer's main function only by name, and the others as they are.
            value, kind = (key, "function") if role == "function" else (custom_objects[key], "raw")
            config.update({role: value, f"{role}_type": kind})
            continue
        try:
            config[role] = dumps.for_this_python(config[role])
        except (errors.InvalidValueError, errors.UnsupportedError) as error:
            raise type(error)(
                f"Cannot load the {role} of the layer {layer!r}: {error}.\n"
                f"Supply it when you load the model: custom_objects={{{key!r}: your_function}}. "
                "Or build the model in code and call load_weights."
            ) from None
    return config


def for_saving(layer: object, config: Config) -> Config:
    """A copy of a layer's config, whose functions need nothing that our repairs gave their module."""
    config = dict(config)
    for role in [role for role in config if config.get(f"{role}_type") == "lambda"]:
        function, dump = vars(layer).get(f"_{role}", vars(layer).get(role)), config[role]
        if inspect.isfunction(function) and "__tf1compat__" in function.__globals__ and isinstance(dump, tuple):
            from tf1compat._lambdas import saving

            config[role] = (saving.self_contained(function, dump[0]), *dump[1:])
    return config


def reading_old_functions(from_config: Callable[..., _Layer]) -> Callable[..., _Layer]:
    """Wraps the function behind a layer's class method `from_config`."""
    takes_objects = "custom_objects" in inspect.signature(from_config).parameters

    # Without `functools.wraps`: Keras passes `custom_objects` only if the signature shows it.
    def wrapper(cls: type, config: Config, custom_objects: Optional[Mapping[str, object]] = None) -> _Layer:
        options = {"custom_objects": custom_objects} if takes_objects else {}
        return from_config(cls, for_this_python(config, custom_objects), **options)

    wrapper.__name__, wrapper.__doc__ = from_config.__name__, from_config.__doc__
    return wrapper
