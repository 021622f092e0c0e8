"""`tf.keras.wrappers.scikit_learn`: Keras models as estimators of scikit-learn."""

import copy
import inspect
from typing import Any, Callable, Dict, Optional, cast

import numpy as np
from numpy import ndarray

from tf1compat import errors
from tf1compat._legacy.keras import models
from tf1compat._legacy.keras.estimator_protocol import Estimator
from tf1compat._legacy.keras.functions import to_categorical
from tf1compat._types import Layer

Settings = Dict[str, Any]
_METHODS = ("fit", "predict", "predict_classes", "evaluate")


def _of_sequential(method: str) -> Callable[..., object]:
    return getattr(models.model_classes()["Sequential"], method)


def _takes(function: Callable[..., object], name: str) -> bool:
    parameter = inspect.signature(function).parameters.get(name)
    return parameter is not None and parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)


def _in_form_for(loss: object, y: ndarray) -> ndarray:
    """Classes become one-hot rows where the loss wants those."""
    function = getattr(loss, "fn", loss)
    wants_rows = getattr(function, "__name__", function) == "categorical_crossentropy"
    return to_categorical(y) if wants_rows and np.ndim(y) != 2 else y


class BaseWrapper(Estimator):
    """`build_fn`, or a subclass's `__call__`, returns a compiled model. Each setting goes to whatever takes it."""

    def __init__(self, build_fn: Optional[Callable[..., Layer]] = None, **sk_params: object) -> None:
        self.build_fn, self.sk_params = build_fn, sk_params
        self.check_params(sk_params)

    def _builder(self) -> Callable[..., Layer]:
        return cast(Callable[..., Layer], self if self.build_fn is None else self.build_fn)

    def check_params(self, params: Settings) -> None:
        takers = [self._builder(), *map(_of_sequential, _METHODS)]
        for name in params:
            if name != "nb_epoch" and not any(_takes(taker, name) for taker in takers):
                raise errors.InvalidValueError(f"{name} is not a legal parameter of build_fn, fit or predict.")

    def set_params(self, **params: object) -> "BaseWrapper":
        self.check_params(params)
        self.sk_params.update(params)
        return self

    def filter_sk_params(self, fn: Callable[..., object], override: Optional[Settings] = None) -> Settings:
        return {**{name: value for name, value in self.sk_params.items() if _takes(fn, name)}, **(override or {})}

    def fit(self, x: ndarray, y: ndarray, **kwargs: object) -> object:
        """Trains a new model, and returns its history."""
        self.model = self._builder()(**self.filter_sk_params(self._builder()))
        # Callbacks keep state, which is not to pass from one fold to the next.
        settings = {**copy.deepcopy(self.filter_sk_params(_of_sequential("fit"))), **kwargs}
        return self.model.fit(x, _in_form_for(self.model.loss, y), **settings)

    def _ask(self, method: str, *data: ndarray, **kwargs: object) -> Any:
        return getattr(self.model, method)(*data, **self.filter_sk_params(_of_sequential(method), kwargs))


class KerasClassifier(BaseWrapper):
    def fit(self, x: ndarray, y: ndarray, **kwargs: object) -> object:
        y = np.array(y)
        if y.ndim not in (1, 2):
            raise errors.InvalidValueError(f"Invalid shape for y: {y.shape}. It holds classes, or one-hot rows.")
        is_one_hot = y.ndim == 2 and y.shape[1] > 1
        self.classes_ = np.arange(y.shape[1]) if is_one_hot else np.unique(y)
        self.n_classes_ = len(self.classes_)
        return super().fit(x, y if is_one_hot else self.classes_.searchsorted(y), **kwargs)

    def predict(self, x: ndarray, **kwargs: object) -> ndarray:
        return self.classes_[self._ask("predict_classes", x, **kwargs)]

    def predict_proba(self, x: ndarray, **kwargs: object) -> ndarray:
        """A column for each class, also where the model has a single output."""
        scores = self._ask("predict_proba", x, **kwargs)
        return np.concatenate([1 - scores, scores], 1) if scores.shape[1] == 1 else scores

    def score(self, x: ndarray, y: ndarray, **kwargs: object) -> float:
        """The accuracy."""
        targets = _in_form_for(self.model.loss, self.classes_.searchsorted(y))
        values = np.atleast_1d(self._ask("evaluate", x, targets, **kwargs))
        accuracies = [value for name, value in zip(self.model.metrics_names, values) if name in ("acc", "accuracy")]
        if not accuracies:
            raise errors.InvalidValueError('The model computes no accuracy. Compile it with metrics=["accuracy"].')
        return accuracies[0]


class KerasRegressor(BaseWrapper):
    def predict(self, x: ndarray, **kwargs: object) -> ndarray:
        return np.squeeze(self._ask("predict", x, **kwargs))

    def score(self, x: ndarray, y: ndarray, **kwargs: object) -> float:
        """The negative loss."""
        return -np.ravel(self._ask("evaluate", x, y, **kwargs))[0]
