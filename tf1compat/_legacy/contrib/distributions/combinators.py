"""Bijectors made of other bijectors, or of plain functions."""

import functools
from typing import Any, Iterable, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector, hook, is_injective
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat.errors import InvalidValueError, UnsupportedError


def _by_name(method: str) -> Any:
    """A hook that leaves the work to `_perform`."""
    return lambda self, value, **conditions: self._perform(method, value, conditions)


class _Delegating(Bijector):
    def _perform(self, method: str, value: Any, conditions: Any) -> Any:
        raise NotImplementedError

    _forward, _inverse = _by_name("forward"), _by_name("inverse")
    _forward_log_det_jacobian = _by_name("forward_log_det_jacobian")
    _inverse_log_det_jacobian = _by_name("inverse_log_det_jacobian")
    _forward_event_shape, _inverse_event_shape = _by_name("forward_event_shape"), _by_name("inverse_event_shape")
    _forward_event_shape_tensor = _by_name("forward_event_shape_tensor")
    _inverse_event_shape_tensor = _by_name("inverse_event_shape_tensor")


def _need_injective(bijector: Any) -> None:
    if not is_injective(bijector):
        raise UnsupportedError(f"{bijector.name} is not injective. Give it a TransformedDistribution of its own.")


@exposes("bijector")
class Invert(_Delegating):
    def __init__(self, bijector: Any, validate_args: bool = False, name: Optional[str] = None) -> None:
        _need_injective(bijector)
        self._bijector = bijector
        ranks = bijector.inverse_min_event_ndims, bijector.forward_min_event_ndims
        name = name or f"invert_{bijector.name}"
        super().__init__(
            bijector.graph_parents, bijector.is_constant_jacobian, validate_args, bijector.dtype, *ranks, name
        )

    def _perform(self, method: str, value: Any, conditions: Any) -> Any:
        opposite = method.replace("forward", "inverse") if "forward" in method else method.replace("inverse", "forward")
        return hook(self.bijector, opposite)(value, **conditions)


def _ranks(bijector: Bijector) -> Tuple[int, int]:
    """How many axes of an event it takes, and how many it gives. As in 1.15, Reshape itself claims none."""
    if isinstance(bijector, Invert):
        return _ranks(bijector.bijector)[::-1]
    declared = bijector.forward_min_event_ndims, bijector.inverse_min_event_ndims
    return getattr(bijector, "reshaped_ranks", None) or declared


def _least_rank(steps: Iterable[Tuple[int, int]]) -> int:
    """The rank that an event needs to pass steps which each turn so many of its axes into so many."""
    least = gained = 0
    for taken, given in steps:
        least = max(least, taken - gained)
        gained += given - taken
    return least


@exposes("bijectors")
@never_calls("_shape_helper")
class Chain(_Delegating):
    """Applies the last bijector first, as in f(g(x))."""

    def __init__(self, bijectors: Any = None, validate_args: bool = False, name: Optional[str] = None) -> None:
        self._bijectors = links = () if bijectors is None else bijectors
        for link in links:
            _need_injective(link)
        dtypes = {link.dtype for link in links} - {None}
        if len(dtypes) > 1:
            raise InvalidValueError(f"A Chain needs one dtype, but got {sorted(dtype.name for dtype in dtypes)}.")
        super().__init__(
            [parent for link in links for parent in link.graph_parents],
            all(link.is_constant_jacobian for link in links),
            validate_args,
            next(iter(dtypes), None),
            _least_rank(_ranks(link) for link in reversed(links)),
            _least_rank(_ranks(link)[::-1] for link in links),
            name or ("_of_".join(["chain", *(link.name for link in links)]) if links else "identity"),
        )

    def _perform(self, method: str, value: Any, conditions: Any) -> Any:
        direction = method.partition("_")[0]
        links = list(reversed(self.bijectors) if direction == "forward" else self.bijectors)

        def through(value: Any, link: Any, method: str = method, **more: Any) -> Any:
            return getattr(link, method)(value, **more, **conditions.get(link.name, {}))

        if not method.endswith("jacobian"):
            return functools.reduce(through, links, value)
        total, rank = tf.zeros([], value.dtype.base_dtype), getattr(self, f"{direction}_min_event_ndims")
        for link in links:
            total += through(value, link, event_ndims=rank)
            value = through(value, link, direction)
            taken, given = _ranks(link)
            rank += given - taken if direction == "forward" else taken - given
        return total


class Inline(_Delegating):
    def __init__(
        self,
        forward_fn: Any = None,
        inverse_fn: Any = None,
        inverse_log_det_jacobian_fn: Any = None,
        forward_log_det_jacobian_fn: Any = None,
        forward_event_shape_fn: Any = None,
        forward_event_shape_tensor_fn: Any = None,
        inverse_event_shape_fn: Any = None,
        inverse_event_shape_tensor_fn: Any = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        forward_min_event_ndims: Optional[int] = None,
        inverse_min_event_ndims: Optional[int] = None,
        name: str = "inline",
    ) -> None:
        self._functions = {key: value for key, value in locals().items() if key.endswith("_fn")}
        ranks = forward_min_event_ndims, inverse_min_event_ndims
        super().__init__(None, is_constant_jacobian, validate_args, None, *ranks, name)

    def _perform(self, method: str, value: Any, conditions: Any) -> Any:
        function = self._functions[f"{method}_fn"]
        if function is not None:
            return function(value, **conditions)
        if "event_shape" in method:
            return value
        raise UnsupportedError(f"{self.name} cannot compute {method}. Pass {method}_fn to Inline.")


class TransformDiagonal(Bijector):
    def __init__(self, diag_bijector: Any, validate_args: bool = False, name: str = "transform_diagonal") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=2, name=name)
        self._inner = diag_bijector

    def _forward(self, x: Any) -> Any:
        return tf.matrix_set_diag(x, self._inner.forward(tf.matrix_diag_part(x)))

    def _inverse(self, y: Any) -> Any:
        return tf.matrix_set_diag(y, self._inner.inverse(tf.matrix_diag_part(y)))

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return self._inner.forward_log_det_jacobian(tf.matrix_diag_part(x), 1)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return self._inner.inverse_log_det_jacobian(tf.matrix_diag_part(y), 1)
