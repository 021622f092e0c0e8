"""Helpers choose a decoder's samples and next inputs.

Subclasses in old code read attributes such as `_input_tas` and `_embedding_fn`, so those keep 1.15's names.
"""

import abc
from typing import Any, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib.rnn.parts import swap_batch_and_time
from tf1compat._legacy.contrib.seq2seq import arguments, sampling

Name = Optional[str]


class Helper(metaclass=abc.ABCMeta):
    """The interface that BasicDecoder uses. It passes every argument by keyword."""

    @property
    @abc.abstractmethod
    def batch_size(self) -> Any:
        """A scalar int32 tensor."""

    @property
    @abc.abstractmethod
    def sample_ids_shape(self) -> Any:
        """The TensorShape of one example's sample."""

    @property
    @abc.abstractmethod
    def sample_ids_dtype(self) -> Any:
        """The type of the samples."""

    @abc.abstractmethod
    def initialize(self, name: Name = None) -> Any:
        """Returns (finished, first inputs)."""

    @abc.abstractmethod
    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:
        """Returns the samples."""

    @abc.abstractmethod
    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Name = None) -> Any:
        """Returns (finished, next inputs, next state)."""


class _SizedHelper(Helper):
    """Reports its sizes from attributes. Unless they say otherwise, a sample is one int32."""

    _batch_size: Any = None
    _sample_ids_shape: Any = ()
    _sample_ids_dtype: Any = tf.int32

    @property
    def batch_size(self) -> Any:
        if self._batch_size is None:
            raise errors.InvalidValueError("The helper's batch_size is not known yet.\nCall initialize first.")
        return self._batch_size

    @property
    def sample_ids_shape(self) -> Any:
        return tf.TensorShape(self._sample_ids_shape)

    @property
    def sample_ids_dtype(self) -> Any:
        return self._sample_ids_dtype


class CustomHelper(_SizedHelper):
    """A helper made of three functions."""

    def __init__(
        self,
        initialize_fn: Any,
        sample_fn: Any,
        next_inputs_fn: Any,
        sample_ids_shape: Any = None,
        sample_ids_dtype: Any = None,
    ) -> None:
        self._initialize_fn, self._sample_fn, self._next_inputs_fn = initialize_fn, sample_fn, next_inputs_fn
        self._sample_ids_shape, self._sample_ids_dtype = sample_ids_shape or (), sample_ids_dtype or tf.int32

    def initialize(self, name: Name = None) -> Tuple[Any, Any]:
        with tf.name_scope(name, f"{type(self).__name__}Initialize"):
            finished, inputs = self._initialize_fn()
            self._batch_size = tf.size(finished) if self._batch_size is None else self._batch_size
        return finished, inputs

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:
        with tf.name_scope(name, f"{type(self).__name__}Sample"):
            return self._sample_fn(time=time, outputs=outputs, state=state)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Name = None) -> Any:
        with tf.name_scope(name, f"{type(self).__name__}NextInputs"):
            return self._next_inputs_fn(time=time, outputs=outputs, state=state, sample_ids=sample_ids)


def unstack_steps(inp: Any) -> Any:
    """A TensorArray of the steps of a time-major tensor."""
    return tf.TensorArray(inp.dtype, size=tf.shape(inp)[0], element_shape=inp.shape[1:]).unstack(inp)


class TrainingHelper(_SizedHelper):
    """Feeds the given inputs whatever the decoder emits. Its samples are the likeliest ids."""

    def __init__(self, inputs: Any, sequence_length: Any, time_major: bool = False, name: Name = None) -> None:
        with tf.name_scope(name, "TrainingHelper"):
            self._inputs = tf.convert_to_tensor(inputs, name="inputs")
            self._sequence_length = arguments.tensor("sequence_length", sequence_length, ranks=[1])
            steps = self._inputs if time_major else swap_batch_and_time(self._inputs)
            self._input_tas, self._zero_inputs = unstack_steps(steps), tf.zeros_like(steps[0])
            self._batch_size = tf.size(self._sequence_length)

    @property
    def inputs(self) -> Any:
        return self._inputs

    @property
    def sequence_length(self) -> Any:
        return self._sequence_length

    def _inputs_at(self, time: Any) -> Tuple[Any, Any]:
        finished = self._sequence_length <= time

        def read() -> Any:
            return tf.nest.map_structure(lambda array: array.read(time), self._input_tas)

        return finished, tf.cond(tf.reduce_all(finished), lambda: self._zero_inputs, read)

    def initialize(self, name: Name = None) -> Tuple[Any, Any]:
        with tf.name_scope(name, "TrainingHelperInitialize"):
            return self._inputs_at(0)

    def sample(self, time: Any, outputs: Any, name: Name = None, **unused_kwargs: Any) -> Any:  # type: ignore[override]
        with tf.name_scope(name, "TrainingHelperSample"):
            return tf.argmax(outputs, -1, output_type=tf.int32)

    def next_inputs(  # type: ignore[override]
        self, time: Any, outputs: Any, state: Any, name: Name = None, **unused_kwargs: Any
    ) -> Any:
        with tf.name_scope(name, "TrainingHelperNextInputs"):
            return (*self._inputs_at(time + 1), state)


class _ScheduledHelper(TrainingHelper):
    """Scheduled sampling (Bengio et al., 2015): some examples are fed what the decoder made of them."""

    _sampling_probability: Any

    def _choose(self, seed: Optional[int]) -> Any:
        probability = self._sampling_probability
        return tf.random_uniform([self.batch_size], dtype=probability.dtype, seed=seed) < probability

    def _is_chosen(self, sample_ids: Any) -> Any:
        raise NotImplementedError

    def _substitutes(self, rows: Any, time: Any, outputs: Any, sample_ids: Any) -> Any:
        """The next inputs of the chosen examples."""
        raise NotImplementedError

    def _mixed_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Name = None) -> Any:
        """The subclasses' `next_inputs`. Above them, that name has to lead to TrainingHelper's."""
        with tf.name_scope(name, f"{type(self).__name__}NextInputs"):
            finished, given = self._inputs_at(time + 1)
            chosen = self._is_chosen(sample_ids)

            def substitute() -> Any:
                # With int64 rows, the gradient of a gather cannot leave the condition.
                rows = tf.cast(tf.where(chosen), tf.int32)
                return tf.tensor_scatter_nd_update(given, rows, self._substitutes(rows, time, outputs, sample_ids))

            is_needed = tf.logical_and(tf.reduce_any(chosen), tf.logical_not(tf.reduce_all(finished)))
            return finished, tf.cond(is_needed, substitute, lambda: given), state


class ScheduledEmbeddingTrainingHelper(_ScheduledHelper):
    """Feeds the embedding of an id drawn from the output. The sample is -1 where the given input was fed."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        embedding: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: Optional[int] = None,
        scheduling_seed: Optional[int] = None,
        name: Name = None,
    ) -> None:
        super().__init__(inputs, sequence_length, time_major, name)
        self._sampling_probability = arguments.tensor("sampling_probability", sampling_probability, ranks=[0, 1])
        self._embedding_fn = arguments.embedding_function(embedding)
        self._seed, self._scheduling_seed = seed, scheduling_seed

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:  # type: ignore[override]
        with tf.name_scope(name, "ScheduledEmbeddingTrainingHelperSample"):
            chosen = self._choose(self._scheduling_seed)
            return tf.where_v2(chosen, sampling.categorical_sample(outputs, seed=self._seed), -1)

    next_inputs = _ScheduledHelper._mixed_inputs  # type: ignore[assignment]

    def _is_chosen(self, sample_ids: Any) -> Any:
        return sample_ids >= 0

    def _substitutes(self, rows: Any, time: Any, outputs: Any, sample_ids: Any) -> Any:
        return self._embedding_fn(tf.gather_nd(sample_ids, rows))


class ScheduledOutputTrainingHelper(_ScheduledHelper):
    """Feeds the output itself, through `next_inputs_fn` if given. The sample is 1 where it did so."""

    def __init__(
        self,
        inputs: Any,
        sequence_length: Any,
        sampling_probability: Any,
        time_major: bool = False,
        seed: Optional[int] = None,
        next_inputs_fn: Any = None,
        auxiliary_inputs: Any = None,
        name: Name = None,
    ) -> None:
        self._auxiliary_input_tas = None
        if auxiliary_inputs is not None:
            auxiliary = tf.convert_to_tensor(auxiliary_inputs, name="auxiliary_inputs")
            self._auxiliary_input_tas = unstack_steps(auxiliary if time_major else swap_batch_and_time(auxiliary))
            inputs = tf.concat([inputs, auxiliary], -1)
        super().__init__(inputs, sequence_length, time_major, name)
        self._sampling_probability = arguments.tensor("sampling_probability", sampling_probability, ranks=[0, 1])
        self._seed, self._next_inputs_fn = seed, next_inputs_fn

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:  # type: ignore[override]
        with tf.name_scope(name, "ScheduledOutputTrainingHelperSample"):
            return tf.cast(self._choose(self._seed), tf.int32)

    next_inputs = _ScheduledHelper._mixed_inputs  # type: ignore[assignment]

    def _is_chosen(self, sample_ids: Any) -> Any:
        return tf.cast(sample_ids, tf.bool)

    def _substitutes(self, rows: Any, time: Any, outputs: Any, sample_ids: Any) -> Any:
        inputs = tf.gather_nd(outputs, rows)
        if self._next_inputs_fn is not None:
            inputs = self._next_inputs_fn(inputs)
        if self._auxiliary_input_tas is None:
            return inputs
        return tf.concat([inputs, tf.gather_nd(self._auxiliary_input_tas.read(time + 1), rows)], -1)


class _FreeRunningHelper(_SizedHelper):
    _start_inputs: Any

    def initialize(self, name: Name = None) -> Tuple[Any, Any]:
        return tf.fill([self._batch_size], False), self._start_inputs


class GreedyEmbeddingHelper(_FreeRunningHelper):
    """Feeds the embedding of the likeliest id, until that is `end_token`."""

    def __init__(self, embedding: Any, start_tokens: Any, end_token: Any) -> None:
        self._start_tokens = arguments.tensor("start_tokens", start_tokens, ranks=[1], dtype=tf.int32)
        self._end_token = arguments.tensor("end_token", end_token, ranks=[0], dtype=tf.int32)
        self._embedding_fn = arguments.embedding_function(embedding)
        self._batch_size, self._start_inputs = tf.size(self._start_tokens), self._embedding_fn(self._start_tokens)

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:
        arguments.check_type("outputs", outputs, tf.Tensor)
        return tf.argmax(outputs, -1, output_type=tf.int32)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Name = None) -> Any:
        finished = tf.equal(sample_ids, self._end_token)
        return finished, embed_unless_done(self._embedding_fn, sample_ids, finished, self._start_inputs), state


def embed_unless_done(embed: Any, ids: Any, finished: Any, filler: Any) -> Any:
    """The next inputs. After the last step they go unused, and the end token may have no embedding."""
    return tf.cond(tf.reduce_all(finished), lambda: filler, lambda: embed(ids))


class SampleEmbeddingHelper(GreedyEmbeddingHelper):
    """Draws each id from the output, taken as logits."""

    def __init__(
        self,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        softmax_temperature: Any = None,
        seed: Optional[int] = None,
    ) -> None:
        super().__init__(embedding, start_tokens, end_token)
        self._softmax_temperature, self._seed = softmax_temperature, seed

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:
        arguments.check_type("outputs", outputs, tf.Tensor)
        temperature = self._softmax_temperature
        return sampling.categorical_sample(outputs if temperature is None else outputs / temperature, seed=self._seed)


class InferenceHelper(_FreeRunningHelper):
    """Feeds what `sample_fn` makes of the output, until `end_fn` of that is true."""

    def __init__(
        self,
        sample_fn: Any,
        sample_shape: Any,
        sample_dtype: Any,
        start_inputs: Any,
        end_fn: Any,
        next_inputs_fn: Any = None,
    ) -> None:
        self._sample_fn, self._end_fn, self._next_inputs_fn = sample_fn, end_fn, next_inputs_fn
        self._sample_ids_shape, self._sample_ids_dtype = sample_shape, sample_dtype
        self._start_inputs = tf.convert_to_tensor(start_inputs, name="start_inputs")
        self._batch_size = tf.shape(self._start_inputs)[0]

    def sample(self, time: Any, outputs: Any, state: Any, name: Name = None) -> Any:
        return self._sample_fn(outputs)

    def next_inputs(self, time: Any, outputs: Any, state: Any, sample_ids: Any, name: Name = None) -> Any:
        inputs = sample_ids if self._next_inputs_fn is None else self._next_inputs_fn(sample_ids)
        return self._end_fn(sample_ids), inputs, state
