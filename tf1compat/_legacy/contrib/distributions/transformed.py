"""The distribution of a bijector's output."""

from typing import Any, Optional

from tf1compat._backend import tf
from tf1compat._backend.contrib import distributions as core
from tf1compat._backend.contrib.kinds import Shape
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import never_calls
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError, UnsupportedError


def _override(shape: Any, replaced: Any, name: str, validate: bool) -> Any:
    """`shape` as a tensor, or None where it asks for nothing."""
    shape = tf.convert_to_tensor([] if shape is None else shape, tf.int32)
    if shape.shape.with_rank(1).num_elements() == 0:
        return None
    shape = tf.ensure_shape(shape, [None]) if shape.shape.ndims is None else shape
    if replaced.ndims and shape.shape.num_elements():
        raise InvalidValueError(f"{name} can only replace a scalar shape, but the distribution has {replaced}.")
    return shape if tf.get_static_value(shape) is not None and not validate else base.positive(validate, shape)


def _roll_axes(x: Any, count: TensorLike) -> Any:
    rank = tf.rank(x) if x.shape.ndims is None else x.shape.ndims
    return tf.transpose(x, (tf.range(rank) - count) % rank)


def _overridden(copies: Optional[Tensor], own: Tensor) -> Tensor:
    """The shape in force. Copies of unknown length may turn out to be none; else `own` is empty."""
    if copies is None:
        return own
    return tf.identity(copies) if copies.shape.num_elements() else tf.concat([copies, own], 0)


def _as_vector(shape: Any) -> Any:
    shape = tf.convert_to_tensor(shape, tf.int32)
    if shape.shape.ndims == 0:
        return tf.stack([shape])  # unlike a reshape, this leaves a constant readable
    return shape if shape.shape.ndims == 1 else tf.reshape(shape, [-1])


@never_calls(
    "_finish_log_prob_for_one_fiber _finish_prob_for_one_fiber _maybe_get_static_event_ndims "
    "_maybe_rotate_dims _maybe_validate_shape_override"
)
class TransformedDistribution(base.Family):
    """`bijector.forward(x)` for x from `distribution`.

    `batch_shape` and `event_shape` first turn a scalar batch or event into that many independent copies.
    """

    def __init__(
        self,
        distribution: Any,
        bijector: Any = None,
        batch_shape: Any = None,
        event_shape: Any = None,
        validate_args: bool = False,
        name: Optional[str] = None,
    ) -> None:
        name = name or (bijector.name if bijector else "") + distribution.name
        self._distribution, self._bijector = distribution, bijector or core.Identity(validate_args)
        self._batch_copies = _override(batch_shape, distribution.batch_shape, "batch_shape", validate_args)
        self._event_copies = _override(event_shape, distribution.event_shape, "event_shape", validate_args)
        self._copied_axes = self._leading_axes = 0
        if self._event_copies is not None:
            self._copied_axes = self._event_copies.shape.num_elements() or tf.size(self._event_copies)
            # The distribution's own batch must be innermost for it, so the copies that form an event pass it in front.
            rank = distribution.batch_shape.ndims
            if rank is None:
                self._leading_axes = self._copied_axes * tf.sign(tf.size(distribution.batch_shape_tensor()))
            elif rank:
                self._leading_axes = self._copied_axes
        kind, allow_nan_stats = distribution.reparameterization_type, distribution.allow_nan_stats
        super().__init__(distribution.dtype, kind, validate_args, allow_nan_stats, name=name)

    distribution = property(lambda self: self._distribution)
    bijector = property(lambda self: self._bijector)

    def _batch_shape(self) -> Any:
        copies = self._batch_copies
        return self.distribution.batch_shape if copies is None else core.constant_value_as_shape(copies)

    def _batch_shape_tensor(self) -> Any:
        return _overridden(self._batch_copies, self.distribution.batch_shape_tensor())

    def _source_event_shape(self) -> Shape:
        copies = self._event_copies
        return self.distribution.event_shape if copies is None else core.constant_value_as_shape(copies)

    def _event_shape(self) -> Any:
        return self.bijector.forward_event_shape(self._source_event_shape())

    def _event_shape_tensor(self) -> Any:
        source = _overridden(self._event_copies, self.distribution.event_shape_tensor())
        return self.bijector.forward_event_shape_tensor(source)

    def _rolls(self) -> bool:
        return tf.is_tensor(self._leading_axes) or self._leading_axes > 0

    def _event_ndims(self) -> Any:
        return tf.size(self.event_shape_tensor()) if self.event_shape.ndims is None else self.event_shape.ndims

    def _sample_n(self, n: TensorLike, seed: Optional[int] = None, **conditions: Any) -> Tensor:
        """`n` inputs for the bijector."""
        counts = [_as_vector(n)] + ([] if self._batch_copies is None else [self._batch_copies])
        if self._event_copies is not None:
            counts = [self._event_copies[: self._leading_axes], *counts, self._event_copies[self._leading_axes :]]
        x = self.distribution.sample(tf.concat(counts, 0), seed=seed, **(conditions.get("distribution_kwargs") or {}))
        return _roll_axes(x, -self._leading_axes) if self._rolls() else x

    def _call_sample_n(self, sample_shape: Any, seed: Any, name: str, **conditions: Any) -> Any:
        # All shaping comes before the bijector, which remembers its input by its output and so need not invert it.
        with tf.name_scope(self.name), tf.name_scope(name):
            leading = _as_vector(sample_shape)
            known = core.constant_value_as_shape(leading)
            draws = self._sample_n(known.num_elements() or tf.reduce_prod(leading), seed, **conditions)
            x = tf.reshape(draws, tf.concat([leading, tf.shape(draws)[1:]], 0))
            outer = known.concatenate(self.batch_shape)
            x.set_shape(outer.concatenate(self._source_event_shape()))
            y = self.bijector.forward(x, **(conditions.get("bijector_kwargs") or {}))
            y.set_shape(outer.concatenate(self.event_shape))
            return y

    def _source_log_prob(self, x: Any, conditions: Any) -> Any:
        if self._event_copies is None:
            return self.distribution.log_prob(x, **conditions)
        if not self._rolls():
            return base.sum_last(self.distribution.log_prob(x, **conditions), self._copied_axes)
        leading = self._leading_axes
        batch = self.distribution.batch_shape_tensor()
        batch = batch[: tf.size(batch) * tf.sign(leading)] if tf.is_tensor(leading) else batch
        x += tf.zeros(tf.concat([batch, tf.ones([leading], tf.int32)], 0), x.dtype)
        log_probs = self.distribution.log_prob(_roll_axes(x, leading), **conditions)
        # From the copies that stayed behind, counted from the end, to those in front.
        return tf.reduce_sum(log_probs, tf.range(leading - self._copied_axes, leading))

    def _log_prob(self, y: Any, bijector_kwargs: Any = None, distribution_kwargs: Any = None) -> Any:
        sources = self.bijector.inverse(y, **(bijector_kwargs or {}))
        stretches = self.bijector.inverse_log_det_jacobian(
            y, event_ndims=self._event_ndims(), **(bijector_kwargs or {})
        )

        def through(x: Any, stretch: Any) -> Any:
            log_prob = self._source_log_prob(x, distribution_kwargs or {})
            return log_prob + tf.cast(stretch, log_prob.dtype)

        if not core.is_injective(self.bijector):
            return tf.reduce_logsumexp(tf.stack(list(map(through, sources, stretches))), 0)
        log_prob = through(sources, stretches)
        if self._event_copies is not None and self.event_shape.ndims and y.shape.ndims:
            log_prob.set_shape(tf.broadcast_static_shape(y.shape[: -self.event_shape.ndims], self.batch_shape))
        return log_prob

    def _prob(self, y: Any, **conditions: Any) -> Any:
        return tf.exp(self._log_prob(y, **conditions))

    def _need_order(self, method: str) -> None:
        if self._event_copies is not None or not core.is_injective(self.bijector):
            raise UnsupportedError(
                f"{method} needs an injective bijector and no event_shape. Estimate it from samples."
            )

    def _of_source(self, method: str, y: Any, bijector_kwargs: Any = None, distribution_kwargs: Any = None) -> Any:
        self._need_order(method)
        x = self.bijector.inverse(y, **(bijector_kwargs or {}))
        return getattr(self.distribution, method)(x, **(distribution_kwargs or {}))

    def _cdf(self, y: Any, **conditions: Any) -> Any:
        return self._of_source("cdf", y, **conditions)

    def _log_cdf(self, y: Any, **conditions: Any) -> Any:
        return self._of_source("log_cdf", y, **conditions)

    def _survival_function(self, y: Any, **conditions: Any) -> Any:
        return self._of_source("survival_function", y, **conditions)

    def _log_survival_function(self, y: Any, **conditions: Any) -> Any:
        return self._of_source("log_survival_function", y, **conditions)

    def _quantile(self, value: Any) -> Any:
        self._need_order("quantile")
        return self.bijector.forward(self.distribution.quantile(value))

    def _entropy(self) -> Any:
        if not (self.bijector.is_constant_jacobian and core.is_injective(self.bijector)):
            raise UnsupportedError(
                "entropy needs an injective bijector of constant Jacobian. Average -log_prob instead."
            )
        entropy = self.distribution.entropy()
        if self._event_copies is not None:
            entropy *= tf.cast(tf.reduce_prod(self._event_copies), entropy.dtype)
        anywhere = tf.zeros(tf.concat([self.batch_shape_tensor(), self.event_shape_tensor()], 0), self.dtype)
        entropy -= tf.cast(self.bijector.inverse_log_det_jacobian(anywhere, self._event_ndims()), entropy.dtype)
        return tf.ensure_shape(tf.broadcast_to(entropy, self.batch_shape_tensor()), self.batch_shape)


class ConditionalTransformedDistribution(core.ConditionalDistribution, TransformedDistribution):
    """A TransformedDistribution whose methods take `bijector_kwargs` and `distribution_kwargs`."""
