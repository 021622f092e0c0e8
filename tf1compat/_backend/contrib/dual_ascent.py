"""The SDCA model of tensorflow-estimator, with contrib's variable names and its floor under the L2 strength."""

import copy
import importlib
import re
from types import ModuleType
from typing import Any, Callable, Dict, Tuple

from tf1compat._backend import tf
from tf1compat._types import Tensor, Variable
from tf1compat.errors import InvalidValueError

_L2 = "symmetric_l2_regularization"


def _renamed(create: Callable[..., Variable], name: str, **options: Any) -> Variable:
    return create(name=re.sub("_unshrunk$", "_unshrinked/SDCAOptimizer", name), **options)


def sdca_classes(library: ModuleType) -> Tuple[Any, Any]:
    """SdcaModel and SparseFeatureColumn. `library` is the package's `python.estimator`."""
    core: Any = importlib.import_module(f"{library.__name__}.canned.linear_optimizer.python.utils.sdca_ops")

    class SdcaModel(core._SDCAModel):
        def __init__(self, examples: Dict[str, Any], variables: Dict[str, Any], options: Dict[str, Any]) -> None:
            if options[_L2] < 0:
                raise InvalidValueError(f"{_L2} is {options[_L2]}. Pass 0 or more.")
            self._given_options = options
            with tf.variable_creator_scope(_renamed):
                super().__init__(examples, variables, {**options, _L2: max(options[_L2], 1.0)})

        def regularized_loss(self, examples: Dict[str, Any]) -> Tensor:
            """The floor holds for training only."""
            unfloored = copy.copy(self)
            unfloored._options = self._given_options
            return core._SDCAModel.regularized_loss(unfloored, examples)

    return SdcaModel, core._SparseFeatureColumn
