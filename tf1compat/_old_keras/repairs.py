"""What old Keras needs beyond the view and the repairs of the user's code."""

from types import ModuleType

from tf1compat import _lambdas, _patches
from tf1compat._legacy.keras.estimator_protocol import Estimator

#: The layers whose configs hold byte code, by module. Keras 2.2 dropped `Merge`.
_HOLD_FUNCTIONS = {"keras.layers.core": "Lambda", "keras.legacy.layers": "Merge"}


def apply(name: str, module: ModuleType) -> None:
    """`module` has just been loaded."""
    layer = vars(module).get(_HOLD_FUNCTIONS.get(name, ""))
    if layer:
        from_config = _lambdas.reading_old_functions(layer.from_config.__func__)
        _patches.replace("real Keras", layer, "from_config", classmethod(from_config))
    if name == "keras.wrappers.scikit_learn":
        for method in ("get_params", "__sklearn_tags__", "__sklearn_is_fitted__"):
            _patches.replace("real Keras", module.BaseWrapper, method, getattr(Estimator, method))
