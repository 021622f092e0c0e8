"""What old Keras needs beyond the view and the repairs of the user's code."""

import functools
import importlib
import sys
from types import ModuleType
from typing import Mapping, Optional

import numpy as np

from tf1compat import _backend, _lambdas, _patches, errors
from tf1compat._backend.session import hook
from tf1compat._legacy.keras.estimator_protocol import Estimator
from tf1compat._legacy.keras.lambda_loading import save_functions_whole
from tf1compat._neighbours import consent

_replace = functools.partial(_patches.replace, "real Keras")


def _pass_functions_on(module: ModuleType, layer: type) -> None:
    from_config = _lambdas.reading_old_functions(vars(layer)["from_config"].__func__)
    from_config.__annotations__ = {}  # Keras 2.0 reads it with `getargspec`
    _replace(layer, "from_config", classmethod(from_config))
    save_functions_whole(layer)


def _suit_scikit_learn(module: ModuleType, wrapper: type) -> None:
    for method in ("get_params", "__sklearn_tags__", "__sklearn_is_fitted__"):
        _replace(wrapper, method, getattr(Estimator, method))


def _list_no_names(module: ModuleType, group: type) -> None:
    """Keras tests the names of a layer's weights for truth, which NumPy 2 refuses for an empty array."""
    read = vars(group)["__getitem__"]

    def __getitem__(self: object, key: object) -> object:
        value = read(self, key)
        return [] if key == "weight_names" and isinstance(value, np.ndarray) and not value.size else value

    _replace(group, "__getitem__", __getitem__)


def _ask_before_yaml_objects(module: ModuleType, load: type) -> None:
    """Keras writes an array as a Python object, and its caller cannot choose YAML's loader."""

    @functools.wraps(load)
    def model_from_yaml(yaml_string: str, custom_objects: Optional[Mapping[str, object]] = None) -> object:
        yaml = importlib.import_module("yaml")
        if consent.to_pickles:
            return module.model_from_config(yaml.load(yaml_string, yaml.Loader), custom_objects)
        try:
            return load(yaml_string, custom_objects)
        except yaml.constructor.ConstructorError as error:
            raise errors.UnsupportedError(
                f"This model's YAML holds a Python object, which could run any code:\n{error.problem_mark}\n"
                "If you trust the file, run with --allow-pickle."
            ) from None

    _replace(module, "model_from_yaml", model_from_yaml)


def _count_steps_first(module: ModuleType, optimizer: type) -> None:
    if not _backend.IS_ORIGINAL:
        hook.order_keras(fully=False)


#: By the name of a class or function, whose module depends on the release.
_REPAIRS = {
    "BaseWrapper": _suit_scikit_learn,
    "H5Dict": _list_no_names,
    "Lambda": _pass_functions_on,
    "Merge": _pass_functions_on,
    "Optimizer": _count_steps_first,
    "model_from_yaml": _ask_before_yaml_objects,
}


def apply(module: ModuleType) -> None:
    """Repairs what `module`, which has just been loaded, defines."""
    for name, repair in _REPAIRS.items():
        found = vars(module).get(name)
        if found is not None and found.__module__ == module.__name__:
            repair(module, found)


def apply_beside_original() -> None:
    """1.15's own stand-alone Keras needs no repair. But the user's functions that it saves have had theirs."""
    core = sys.modules.get("keras.layers.core")
    if hasattr(core, "Lambda"):
        save_functions_whole(core.Lambda)  # type: ignore[union-attr]
