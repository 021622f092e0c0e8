"""Attention mechanisms. Called with (query, state), each returns (alignments, next state).

Subclasses in old code read attributes such as `_keys` and `_probability_fn`, so those keep 1.15's names.
"""

import functools
from typing import Any, Dict, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.cells import zero_state_tensors
from tf1compat._legacy.contrib.rnn.parts import size_of
from tf1compat._legacy.contrib.seq2seq import arguments, scores
from tf1compat._legacy.layers import Dense


class AttentionMechanism:
    @property
    def alignments_size(self) -> Any:
        raise NotImplementedError

    @property
    def state_size(self) -> Any:
        raise NotImplementedError


def _attribute(name: str) -> Any:
    return property(lambda self: getattr(self, name))


class BaseAttentionMechanism(AttentionMechanism):
    """Holds the memory as `values`, with its padding zeroed, and its projection as `keys`."""

    memory_layer = _attribute("_memory_layer")
    query_layer = _attribute("_query_layer")
    keys = _attribute("_keys")
    values = _attribute("_values")
    batch_size = _attribute("_batch_size")
    alignments_size = _attribute("_alignments_size")
    state_size = _attribute("_alignments_size")

    def __init__(
        self,
        query_layer: Any,
        memory: Any,
        probability_fn: Any,
        memory_sequence_length: Any = None,
        memory_layer: Any = None,
        check_inner_dims_defined: bool = True,
        score_mask_value: Any = None,
        custom_key_value_fn: Any = None,
        name: Optional[str] = None,
    ) -> None:
        self._query_layer = arguments.optional_layer("query_layer", query_layer)
        self._memory_layer = arguments.optional_layer("memory_layer", memory_layer)
        arguments.function("probability_fn", probability_fn)
        padding_score = float("-inf") if score_mask_value is None else score_mask_value

        def masked_probability(score: Any, prev: Any) -> Any:
            return probability_fn(scores.mask_score(score, memory_sequence_length, None, padding_score), prev)

        self._probability_fn = masked_probability
        with tf.name_scope(name, "BaseAttentionMechanismInit"):
            values = scores.prepare_memory(memory, memory_sequence_length, None, check_inner_dims_defined)
            keys = self.memory_layer(values) if self.memory_layer else values
            self._keys, self._values = custom_key_value_fn(keys, values) if custom_key_value_fn else (keys, values)
            self._batch_size, self._alignments_size = size_of(self._keys, 0), size_of(self._keys, 1)
        self.dtype = keys.dtype.name

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Any:
        return zero_state_tensors(self._alignments_size, batch_size, dtype)

    def initial_state(self, batch_size: Any, dtype: Any) -> Any:
        return self.initial_alignments(batch_size, dtype)


class BaseMonotonicAttentionMechanism(BaseAttentionMechanism):
    """Starts at the memory's first step."""

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Any:
        return tf.one_hot(tf.fill([batch_size], 0), self._alignments_size, dtype=dtype)


def _projections(num_units: int, dtype: Any, of_query: bool) -> Dict[str, Any]:
    def dense(name: str) -> Any:
        return Dense(num_units, use_bias=False, dtype=dtype or tf.float32, name=name)

    return {"query_layer": dense("query_layer") if of_query else None, "memory_layer": dense("memory_layer")}


def _ignoring_state(probability_fn: Any) -> Any:
    normalize = arguments.function("probability_fn", probability_fn or tf.nn.softmax)
    return lambda score, _: normalize(score)


def _multiplicative(mechanism: Any, query: Any) -> Any:
    gain = tf.get_variable("attention_g", (), query.dtype, tf.ones_initializer()) if mechanism._scale else None
    return scores.luong_score(query, mechanism._keys, gain)


def _additive(mechanism: Any, query: Any) -> Any:
    units, dtype = mechanism._num_units, query.dtype
    projected = mechanism.query_layer(query) if mechanism.query_layer else query
    weights = [tf.get_variable("attention_v", [units], dtype)]
    if mechanism._normalize:
        weights.append(tf.get_variable("attention_g", (), dtype, tf.constant_initializer(units**-0.5)))
        weights.append(tf.get_variable("attention_b", [units], dtype, tf.zeros_initializer()))
    return scores.bahdanau_score(projected, mechanism._keys, *weights)


def _align(mechanism: Any, scope: str, score_of: Any, query: Any, state: Any, bias: Any = None) -> Tuple[Any, Any]:
    """Scores the query in a scope of its own. `bias` is the start of a learned offset, if there is to be one."""
    with tf.variable_scope(None, scope, [query]):
        score = score_of(mechanism, query)
        if bias is not None:
            score += tf.get_variable("attention_score_bias", dtype=score.dtype, initializer=bias)
    alignments = mechanism._probability_fn(score, state)
    return alignments, alignments


class LuongAttention(BaseAttentionMechanism):
    """Multiplicative attention (Luong et al., 2015). The query must have `num_units` columns."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            **_projections(num_units, dtype, of_query=False),
            memory=memory,
            memory_sequence_length=memory_sequence_length,
            probability_fn=_ignoring_state(probability_fn),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._scale, self._name = num_units, scale, name

    def __call__(self, query: Any, state: Any) -> Tuple[Any, Any]:
        return _align(self, "luong_attention", _multiplicative, query, state)


class BahdanauAttention(BaseAttentionMechanism):
    """Additive attention (Bahdanau et al., 2015), with weight normalization if `normalize`."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            **_projections(num_units, dtype, of_query=True),
            memory=memory,
            memory_sequence_length=memory_sequence_length,
            probability_fn=_ignoring_state(probability_fn),
            score_mask_value=score_mask_value,
            custom_key_value_fn=custom_key_value_fn,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name

    def __call__(self, query: Any, state: Any) -> Tuple[Any, Any]:
        return _align(self, "bahdanau_attention", _additive, query, state)


def _monotonic(noise: float, seed: Optional[int], mode: str) -> Any:
    return functools.partial(scores.monotonic_probability, sigmoid_noise=noise, mode=mode, seed=seed)


class LuongMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Luong's scores, with alignments that never move back."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: Optional[int] = None,
        score_bias_init: Any = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "LuongMonotonicAttention",
    ) -> None:
        super().__init__(
            **_projections(num_units, dtype, of_query=False),
            memory=memory,
            memory_sequence_length=memory_sequence_length,
            probability_fn=_monotonic(sigmoid_noise, sigmoid_noise_seed, mode),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._scale, self._score_bias_init, self._name = num_units, scale, score_bias_init, name

    def __call__(self, query: Any, state: Any) -> Tuple[Any, Any]:
        return _align(self, "luong_monotonic_attention", _multiplicative, query, state, self._score_bias_init)


class BahdanauMonotonicAttention(BaseMonotonicAttentionMechanism):
    """Bahdanau's scores, with alignments that never move back."""

    def __init__(
        self,
        num_units: int,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        score_mask_value: Any = None,
        sigmoid_noise: float = 0.0,
        sigmoid_noise_seed: Optional[int] = None,
        score_bias_init: Any = 0.0,
        mode: str = "parallel",
        dtype: Any = None,
        name: str = "BahdanauMonotonicAttention",
    ) -> None:
        super().__init__(
            **_projections(num_units, dtype, of_query=True),
            memory=memory,
            memory_sequence_length=memory_sequence_length,
            probability_fn=_monotonic(sigmoid_noise, sigmoid_noise_seed, mode),
            score_mask_value=score_mask_value,
            name=name,
        )
        self._num_units, self._normalize, self._name = num_units, normalize, name
        self._score_bias_init = score_bias_init

    def __call__(self, query: Any, state: Any) -> Tuple[Any, Any]:
        return _align(self, "bahdanau_monotonic_attention", _additive, query, state, self._score_bias_init)
