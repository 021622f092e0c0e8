"""What later releases of scikit-learn ask of Keras's wrappers, stand-alone Keras's included."""

import importlib
from typing import Callable, Dict, Optional


class Estimator:
    build_fn: Optional[Callable[..., object]]
    sk_params: Dict[str, object]

    def get_params(self, **params: object) -> Dict[str, object]:
        """The very objects and no copies, which `clone` insists on."""
        return {**self.sk_params, "build_fn": self.build_fn}

    def __sklearn_tags__(self) -> object:
        """Never a classifier's: the wrapper was not taken for one, so `cv=5` did not stratify its folds."""
        return importlib.import_module("sklearn.base").BaseEstimator().__sklearn_tags__()

    def __sklearn_is_fitted__(self) -> bool:
        return "model" in vars(self)
