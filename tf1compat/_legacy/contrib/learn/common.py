"""What the estimators' files share."""

import inspect
from typing import Any, Callable, Dict, List, Optional, Sequence, Tuple

from tf1compat.errors import InvalidValueError

#: A tensor, a sparse tensor, or a dict of them.
Tensors = Any
#: An array, a pandas object or a dict of arrays; or an iterator over single examples.
Data = Any
#: An estimator of tf.contrib.learn or of tf.estimator.
AnyEstimator = Any
#: A RunConfig of either.
Config = Any
#: A SessionRunHook or a monitor.
Hook = Any

Hooks = Optional[Sequence[Hook]]
InputFn = Optional[Callable[[], Any]]
Engineering = Optional[Callable[[Tensors, Tensors], Tuple[Tensors, Tensors]]]
#: By name: a MetricSpec or a function where metrics are asked for, a (value, update) pair once they are built.
Metrics = Dict[Any, Any]
Scores = Dict[str, Any]


class NotFittedError(InvalidValueError, AttributeError):
    """The estimator has no checkpoint yet."""


def parameters(function: Callable[..., Any]) -> List[str]:
    """The names that a caller may pass. Those that a partial has settled are left out."""
    settled = getattr(function, "keywords", ())
    listed = inspect.signature(function).parameters.values()
    return [
        one.name
        for one in listed
        if one.kind is one.POSITIONAL_OR_KEYWORD or one.kind is one.KEYWORD_ONLY
        if one.name not in settled
    ]


def taken_by(function: Callable[..., Any], **offers: object) -> Dict[str, Any]:
    return {name: offers[name] for name in parameters(function) if name in offers}


def arguments(local_names: Dict[str, Any]) -> Dict[str, Any]:
    """A method's arguments, given `locals()` on its first line."""
    return {name: value for name, value in local_names.items() if name not in ("self", "__class__")}
