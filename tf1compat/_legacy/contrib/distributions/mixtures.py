"""Distributions that first choose one of several components."""

from typing import Any, Callable, List

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import util
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Op
from tf1compat.errors import InvalidTypeError, InvalidValueError


@never_calls("_expand_to_event_rank _cat_probs _pad_sample_dims")
class _Mixture(base.Family):
    """Works on the components' statistics stacked between the batch axes and the event axes."""

    def __init__(self, choice: Any, component: Any, validate_args: bool, allow_nan_stats: bool, name: str) -> None:
        self._choice, self._event_ndims = choice, component.event_shape.ndims
        if self._event_ndims is None:
            raise InvalidValueError(
                "A mixture needs the rank of its components' events. Use set_shape on their inputs."
            )
        self._axis = -1 - self._event_ndims
        super().__init__(component.dtype, base.NOT_REPARAMETERIZED, validate_args, allow_nan_stats, name=name)

    def _stacked(self, statistic: str) -> Any:
        raise NotImplementedError

    def _stacked_at(self, method: str, x: Any) -> Any:
        raise NotImplementedError

    def _logits(self) -> Any:
        """The odds of the components, behind whatever checks were asked for."""
        raise NotImplementedError

    def _average(self, values: Any, event_ndims: int, weights: Any = None) -> Any:
        weights = tf.nn.softmax(self._logits()) if weights is None else weights
        return tf.reduce_sum(values * weights[(...,) + (None,) * event_ndims], -1 - event_ndims)

    def _pick(self, draws: Any, choices: Any) -> Any:
        chosen = tf.one_hot(choices, tf.shape(self._logits())[-1], dtype=draws.dtype)
        return self._average(draws, self._event_ndims, chosen)

    def _log_prob(self, x: Any) -> Any:
        return tf.reduce_logsumexp(tf.nn.log_softmax(self._logits()) + self._stacked_at("log_prob", x), -1)

    def _log_cdf(self, x: Any) -> Any:
        return tf.reduce_logsumexp(tf.nn.log_softmax(self._logits()) + self._stacked_at("log_cdf", x), -1)

    def _mean(self) -> Any:
        return self._average(self._stacked("mean"), self._event_ndims)

    def _offsets(self) -> Any:
        return self._stacked("mean") - tf.expand_dims(self._mean(), self._axis)

    def _variance(self) -> Any:
        return self._average(self._stacked("variance") + tf.square(self._offsets()), self._event_ndims)


def _same_shape(one: Callable[[], Any], other: Callable[[], Any]) -> Any:
    def check(_: object) -> Op:
        # With the rank in front, or an empty shape would broadcast and equal any other.
        ranked = [tf.concat([[tf.size(sizes)], sizes], 0) for sizes in (one(), other())]
        return tf.assert_equal(*ranked, message="the shapes of the choice and the components disagree")

    return check


@exposes("cat components num_components")
class Mixture(_Mixture):
    """A mixture of a list of distributions, which may be of different families."""

    def __init__(
        self,
        cat: Any,
        components: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        use_static_graph: bool = False,
        name: str = "Mixture",
    ) -> None:
        if not isinstance(cat, tf.distributions.Categorical):
            raise InvalidTypeError(f"cat must be a Categorical, not {type(cat).__name__}.")
        if not components:
            raise InvalidValueError("A Mixture needs at least one component.")
        if not isinstance(components, (list, tuple)) or len({getattr(part, "dtype", None) for part in components}) > 1:
            raise InvalidTypeError("components must be a list of distributions that have one dtype.")
        if cat.logits.shape.with_rank_at_least(1)[-1:].num_elements() != len(components):
            raise InvalidValueError(f"cat has logits of shape {cat.logits.shape} for {len(components)} components.")
        self._cat, self._components, self._num_components = cat, list(components), len(components)
        self._draws_from_all = use_static_graph
        self._known_batch, self._known_event = cat.batch_shape, tf.TensorShape(None)
        for component in components:
            self._known_batch = self._known_batch.merge_with(component.batch_shape)
            self._known_event = self._known_event.merge_with(component.event_shape)
        super().__init__(cat, components[0], validate_args, allow_nan_stats, name)

    def _logits(self) -> Any:
        checks = [_same_shape(self.cat.batch_shape_tensor, part.batch_shape_tensor) for part in self.components]
        return base.checked(self.validate_args, self.cat.logits, *checks)

    def _batch_shape(self) -> Any:
        return self._known_batch

    def _batch_shape_tensor(self) -> Any:
        return self.cat.batch_shape_tensor()

    def _event_shape(self) -> Any:
        return self._known_event

    def _event_shape_tensor(self) -> Any:
        return self.components[0].event_shape_tensor()

    def _stacked(self, statistic: str) -> Any:
        return tf.stack([getattr(component, statistic)() for component in self.components], self._axis)

    def _stacked_at(self, method: str, x: Any) -> Any:
        return tf.stack([getattr(component, method)(x) for component in self.components], -1)

    def _draw(self, counts: List[Any], seed: Any) -> List[Any]:
        draws = []
        for component, count in zip(self.components, counts):
            seed = util.gen_new_seed(seed, "mixture")
            draws.append(component.sample(count, seed=seed))
        return draws

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        choices = self.cat.sample(n, seed=seed)
        if self._draws_from_all:
            return self._pick(tf.stack(self._draw([n] * self.num_components, seed), self._axis), choices)
        # A component draws a whole batch for each place where it was chosen, and that place's member is kept.
        flat_choices = tf.cast(tf.reshape(choices, [-1]), tf.int32)
        places = tf.dynamic_partition(tf.range(tf.size(choices)), flat_choices, self.num_components)
        members, event = tf.reduce_prod(self.batch_shape_tensor()), self.event_shape_tensor()
        kept = []
        for where, draws in zip(places, self._draw([tf.size(where) for where in places], seed)):
            rows = tf.reshape(draws, tf.concat([[tf.size(where) * members], event], 0))
            kept.append(tf.gather(rows, tf.range(tf.size(where)) * members + where % members))
        return tf.reshape(tf.dynamic_stitch(places, kept), tf.concat([tf.shape(choices), event], 0))

    def entropy_lower_bound(self, name: str = "entropy_lower_bound") -> Any:
        with tf.name_scope(name):
            return self._average(tf.stack([component.entropy() for component in self.components], -1), 0)


@exposes("mixture_distribution components_distribution")
class MixtureSameFamily(_Mixture):
    """A mixture whose components are the last batch axis of one distribution."""

    def __init__(
        self,
        mixture_distribution: Any,
        components_distribution: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        self._mixture_distribution, self._components_distribution = mixture_distribution, components_distribution
        if not mixture_distribution.dtype.is_integer or mixture_distribution.event_shape.ndims:
            raise InvalidValueError("mixture_distribution must draw single integers, as a Categorical does.")
        odds, batch = mixture_distribution.logits.shape, components_distribution.batch_shape.with_rank_at_least(1)
        both_known = odds.is_fully_defined() and batch.is_fully_defined()
        if not odds[-1:].is_compatible_with(batch[-1:]) or (both_known and odds.ndims > 1 and odds != batch):
            raise InvalidValueError(f"Logits of shape {odds} do not fit components of batch shape {batch}.")
        super().__init__(mixture_distribution, components_distribution, validate_args, allow_nan_stats, name)

    def _logits(self) -> Any:
        logits, batch = self._choice.logits, self.components_distribution.batch_shape_tensor
        return base.checked(
            self.validate_args, logits, _same_shape(lambda: tf.shape(logits), lambda: batch()[-tf.rank(logits) :])
        )

    def _batch_shape(self) -> Any:
        return self.components_distribution.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Any:
        return self.components_distribution.batch_shape_tensor()[:-1]

    def _event_shape(self) -> Any:
        return self.components_distribution.event_shape

    def _event_shape_tensor(self) -> Any:
        return self.components_distribution.event_shape_tensor()

    def _stacked(self, statistic: str) -> Any:
        return getattr(self.components_distribution, statistic)()

    def _stacked_at(self, method: str, x: Any) -> Any:
        return getattr(self.components_distribution, method)(tf.expand_dims(x, self._axis))

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        draws = self.components_distribution.sample(n, seed=seed)
        choices = self._choice.sample(n, seed=util.gen_new_seed(seed, "mixture"))
        # Where the whole batch has one set of odds, it shares each choice.
        shared_axes = tf.ones([tf.size(self.batch_shape_tensor()) + 1 - tf.rank(choices)], tf.int32)
        return self._pick(draws, tf.reshape(choices, tf.concat([tf.shape(choices), shared_axes], 0)))

    def _covariance(self) -> Any:
        if self._event_ndims != 1:
            raise NotImplementedError("Only a mixture of vectors has a covariance. Use variance.")
        offsets = self._offsets()
        return self._average(self._stacked("covariance") + offsets[..., None] * offsets[..., None, :], 2)
