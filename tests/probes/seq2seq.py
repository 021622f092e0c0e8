"""tf.contrib.seq2seq."""

import numpy as np

from tests.probes import kit
from tests.probes.rnn import failures, signatures, tensor, trace

LENGTHS, MEMORY_LENGTHS, VOCABULARY = [3, 2], [4, 2], 5


def probe_signatures(tf):
    return signatures(tf.contrib.seq2seq)


def _deep(tf, name):
    return kit.module(tf, f"contrib.seq2seq.python.ops.{name}")


def _decode(tf, helper, width=VOCABULARY, **options):
    cell = tf.nn.rnn_cell.BasicRNNCell(3)
    decoder = tf.contrib.seq2seq.BasicDecoder(cell, helper, tensor(tf, 2, 3), tf.layers.Dense(width))
    return tf.contrib.seq2seq.dynamic_decode(decoder, parallel_iterations=1, **options)


def _table(tf):
    return tf.get_variable("embedding", [VOCABULARY, 2]) * 8


def _helper(make, **options):
    def probe(tf):
        tf.set_random_seed(2)
        return trace(tf, _decode(tf, make(tf.contrib.seq2seq, tf), **options))

    return probe


def _custom(seq2seq, tf):
    return seq2seq.CustomHelper(
        lambda: (tf.constant([False, False]), tensor(tf, 2, 2)),
        lambda time, outputs, state: outputs[:, :1],
        lambda time, outputs, state, sample_ids: (time >= [1, 2], outputs[:, :2], state * 2),
        [1],
        tf.float32,
    )


def _mechanisms(make):
    def probe(tf):
        tf.set_random_seed(2)
        memory, outputs = tensor(tf, 2, 4, 2), []
        for index, mechanism in enumerate(make(tf.contrib.seq2seq, memory, tf)):
            state = mechanism.initial_state(2, tf.float32)
            for step in range(2):
                with tf.variable_scope(f"mechanism_{index}", reuse=step > 0):
                    alignments, state = mechanism(tensor(tf, 2, 3, seed=step), state)
            outputs += [alignments, mechanism.keys, mechanism.values]
        return trace(tf, outputs, wrt=[memory])

    return probe


PROBES = {
    "training": _helper(lambda s, tf: s.TrainingHelper(tensor(tf, 2, 4, 2), LENGTHS), impute_finished=True),
    "training_cut_short": _helper(
        lambda s, tf: s.TrainingHelper(tensor(tf, 4, 2, 2), [4, 0], True),
        output_time_major=True,
        maximum_iterations=2,
        scope="named",
    ),
    "greedy": _helper(lambda s, tf: s.GreedyEmbeddingHelper(_table(tf), [0, 3], 2), maximum_iterations=4),
    "sampled": _helper(lambda s, tf: s.SampleEmbeddingHelper(_table(tf), [0, 3], 2, 0.5, 7), maximum_iterations=6),
    "scheduled_embedding": _helper(
        lambda s, tf: s.ScheduledEmbeddingTrainingHelper(tensor(tf, 2, 6, 2), [6, 4], _table(tf), 0.5, False, 3, 4)
    ),
    "scheduled_output": _helper(
        lambda s, tf: s.ScheduledOutputTrainingHelper(tensor(tf, 2, 6, 2), [6, 4], 0.5, seed=4), width=2
    ),
    "scheduled_output_auxiliary": _helper(
        lambda s, tf: s.ScheduledOutputTrainingHelper(
            tensor(tf, 2, 6, 2), [6, 4], 0.5, False, 4, lambda outputs: outputs[:, :2], tensor(tf, 2, 6, 1)
        )
    ),
    "inference": _helper(
        lambda s, tf: s.InferenceHelper(tf.tanh, [2], tf.float32, tensor(tf, 2, 2), lambda x: x[:, 0] > 0, tf.square),
        width=2,
        maximum_iterations=3,
    ),
    "custom": _helper(_custom),
    "luong": _mechanisms(
        lambda s, memory, tf: [
            s.LuongAttention(3, memory, MEMORY_LENGTHS, scale=True),
            s.LuongAttention(3, memory, probability_fn=s.hardmax, custom_key_value_fn=lambda k, v: (-k, k)),
        ]
    ),
    "bahdanau": _mechanisms(
        lambda s, memory, tf: [
            s.BahdanauAttention(2, memory),
            s.BahdanauAttention(2, memory, MEMORY_LENGTHS, True, tf.sigmoid, -1.0),
        ]
    ),
    "monotonic": _mechanisms(
        lambda s, memory, tf: [
            s.BahdanauMonotonicAttention(2, memory, MEMORY_LENGTHS, True, None, 1.0, 5, -1.0),
            s.LuongMonotonicAttention(3, memory, MEMORY_LENGTHS, True, mode="recursive"),
            s.LuongMonotonicAttention(3, memory, mode="hard"),
        ]
    ),
}


def probe_attention_wrapper(tf):
    seq2seq, memory = tf.contrib.seq2seq, tf.placeholder(tf.float32, [None, None, 2])
    inputs, batch_size = tf.placeholder(tf.float32, [None, None, 2]), tf.shape(memory)[0]
    mechanism = seq2seq.BahdanauAttention(2, memory, MEMORY_LENGTHS)
    cell = seq2seq.AttentionWrapper(tf.nn.rnn_cell.LSTMCell(2), mechanism, 3, alignment_history=True, name="attention")
    start = cell.zero_state(batch_size, tf.float32)
    start = start.clone(cell_state=tf.nn.rnn_cell.LSTMStateTuple(memory[:, 0], memory[:, 1]))
    decoder = seq2seq.BasicDecoder(cell, seq2seq.TrainingHelper(inputs, LENGTHS), start)
    outputs, state, lengths = seq2seq.dynamic_decode(decoder, impute_finished=True)
    state = state._replace(alignment_history=state.alignment_history.stack())
    return trace(tf, [outputs, state, lengths], {memory: kit.data(2, 4, 2), inputs: kit.data(2, 3, 2)}, [memory])


def probe_attention_wrapper_options(tf):
    seq2seq, memory, cells = tf.contrib.seq2seq, tensor(tf, 2, 4, 2), tf.nn.rnn_cell
    pair = [seq2seq.LuongAttention(3, memory, scale=True), seq2seq.BahdanauAttention(2, memory[:, 1:])]

    def doubled(*arguments):
        attention, *rest = _deep(tf, "attention_wrapper")._compute_attention(*arguments)
        return (2 * attention, *rest)

    wrappers = [
        seq2seq.AttentionWrapper(cells.BasicRNNCell(3), pair, [1, 2], initial_cell_state=tensor(tf, 2, 3)),
        seq2seq.AttentionWrapper(cells.BasicRNNCell(3), pair[:1], cell_input_fn=tf.add, output_attention=False),
        seq2seq.AttentionWrapper(
            cells.BasicRNNCell(3), pair[1], attention_layer=tf.layers.Dense(4), attention_fn=doubled
        ),
    ]
    steps = tf.unstack(tensor(tf, 2, 2, 2))
    outputs = [tf.nn.static_rnn(cell, steps, dtype=tf.float32, scope=name) for cell, name in zip(wrappers, "abc")]
    return [trace(tf, outputs), [str(wrapper.state_size).replace("Dimension", "") for wrapper in wrappers]]


def _beam_search(tf, decoder_type, memory, history=True, **options):
    seq2seq, batch_size = tf.contrib.seq2seq, tf.shape(memory)[0]
    memories, lengths = seq2seq.tile_batch((memory, tf.constant(MEMORY_LENGTHS)), 3)
    attending = seq2seq.AttentionWrapper(
        tf.nn.rnn_cell.LSTMCell(3), seq2seq.LuongAttention(3, memories, lengths), alignment_history=history
    )
    cell = tf.nn.rnn_cell.MultiRNNCell([attending, tf.nn.rnn_cell.BasicRNNCell(3)])
    start, tokens = cell.zero_state(batch_size * 3, tf.float32), tf.fill([batch_size], 0)
    output_layer = tf.layers.Dense(VOCABULARY, lambda logits: logits * 3)
    decoder = decoder_type(cell, _table(tf), tokens, 1, start, 3, output_layer, **options)
    return seq2seq.dynamic_decode(decoder, maximum_iterations=6)


def _values(tf, outputs, feed=None):
    with tf.Session() as session:
        kit.initialize(tf, session)
        shapes = [str(output.shape).replace("None", "?") for output in tf.nest.flatten(outputs)]
        return [session.run(outputs, feed), shapes, [variable.op.name for variable in tf.global_variables()]]


def probe_beam_search_with_penalties(tf):
    memory = tf.placeholder(tf.float32, [None, None, 2])
    penalties = dict(length_penalty_weight=1.5, coverage_penalty_weight=0.3)
    outputs = _beam_search(tf, tf.contrib.seq2seq.BeamSearchDecoder, memory, **penalties)
    return _values(tf, outputs, {memory: 4 * kit.data(2, 4, 2)})


def probe_beam_search_with_known_sizes(tf):
    outputs, state, lengths = _beam_search(tf, tf.contrib.seq2seq.BeamSearchDecoder, 4 * tensor(tf, 2, 4, 2))
    return _values(tf, [outputs, lengths, state.lengths, state.cell_state[0].alignment_history.stack()])


def probe_beam_wider_than_the_vocabulary(tf):
    seq2seq, cell = tf.contrib.seq2seq, tf.nn.rnn_cell.GRUCell(3)
    decoder = seq2seq.BeamSearchDecoder(cell, _table(tf), [0], 2, seq2seq.tile_batch(tensor(tf, 1, 3), 5), 5)
    return _values(tf, seq2seq.dynamic_decode(decoder, output_time_major=True, maximum_iterations=9))


def probe_subclassed_beam_search(tf):
    beams = _deep(tf, "beam_search_decoder")

    class NeverThree(beams.BeamSearchDecoder):
        def step(self, time, inputs, state, name=None):
            sizes = self._cell.state_size
            merged = tf.nest.map_structure(self._maybe_merge_batch_beams, state.cell_state, sizes)
            outputs, merged = self._cell(self._merge_batch_beams(inputs, s=inputs.shape[2:]), merged)
            logits = self._output_layer(self._split_batch_beams(outputs, outputs.shape[1:]))
            outputs, state = beams._beam_search_step(
                time=time,
                logits=logits - tf.one_hot(3, VOCABULARY) * 99,
                next_cell_state=tf.nest.map_structure(self._maybe_split_batch_beams, merged, sizes),
                beam_state=state,
                batch_size=self._batch_size,
                beam_width=self._beam_width,
                end_token=self._end_token,
                length_penalty_weight=self._length_penalty_weight,
                coverage_penalty_weight=0.0,
            )
            return outputs, state, self._embedding_fn(outputs.predicted_ids), state.finished

    picks, values = tf.constant([[1, 1, 0], [2, 0, 1]]), tensor(tf, 2, 3, 2)
    gathered = [beams._maybe_tensor_gather_helper(picks, part, 2, 3, [6, -1]) for part in (values, values[0, 0])]
    return _values(tf, [_beam_search(tf, NeverThree, tensor(tf, 2, 4, 2), history=False)[0], gathered])


def probe_subclasses(tf):
    """A helper, a decoder, a mechanism and a wrapper, each leaning on its parent as old code does."""
    seq2seq, wrapper = tf.contrib.seq2seq, _deep(tf, "attention_wrapper")

    class Halving(seq2seq.TrainingHelper):
        def next_inputs(self, time, outputs, state, name=None, **unused_kwargs):
            finished = time + 1 >= self._sequence_length
            inputs = tf.cond(tf.reduce_all(finished), lambda: self._zero_inputs, lambda: self._input_tas.read(time + 1))
            return finished, inputs / 2, state

    class Cumulative(seq2seq.BahdanauAttention):
        def __call__(self, query, state):
            with tf.variable_scope(None, "cumulative", [query]):
                score = wrapper._bahdanau_score(
                    self.query_layer(query), self._keys, tf.get_variable("v", [self._num_units])
                )
            alignments = self._probability_fn(score - state, state)
            return alignments, alignments + state

    class Residual(seq2seq.AttentionWrapper):
        def call(self, inputs, state):
            outputs, state = super().call(inputs, state)
            (mechanism,) = self._attention_mechanisms
            with tf.variable_scope("again"):
                again = wrapper._compute_attention(mechanism, state.cell_state, state.attention_state, None)[0]
            return outputs + again + self._item_or_tuple([inputs]), state

    class Summing(seq2seq.Decoder):
        def __init__(self, inner):
            self.inner = inner

        batch_size = property(lambda self: self.inner.batch_size)
        output_size = {"total": tf.TensorShape([]), "all": 2}
        output_dtype = {"total": tf.float32, "all": tf.float32}

        def initialize(self, name=None):
            return self.inner.initialize()

        def step(self, time, inputs, state, name=None):
            outputs, *rest = self.inner.step(time, inputs, state)
            return ({"total": tf.reduce_sum(outputs.rnn_output, 1), "all": outputs.rnn_output}, *rest)

        def finalize(self, outputs, final_state, sequence_lengths):
            return outputs, final_state.attention_state

    cell = Residual(tf.nn.rnn_cell.BasicRNNCell(3), Cumulative(2, tensor(tf, 2, 4, 2), MEMORY_LENGTHS))
    inner = seq2seq.BasicDecoder(cell, Halving(tensor(tf, 2, 3, 2), LENGTHS), cell.zero_state(2, tf.float32))
    return trace(tf, seq2seq.dynamic_decode(Summing(inner), impute_finished=True))


def probe_gather_tree(tf):
    random = np.random.RandomState(0)
    arguments = random.randint(0, 9, (5, 4, 3)), random.randint(0, 3, (5, 4, 3)), [0, 1, 3, 7], 8
    unknown = [tf.placeholder(tf.int32) for _ in arguments]
    known = tf.contrib.seq2seq.gather_tree(*[tf.constant(value, tf.int32) for value in arguments], name="beams")
    with tf.Session() as session:
        values = session.run([known, tf.contrib.seq2seq.gather_tree(*unknown)], dict(zip(unknown, arguments)))
    return [values, known.name, known.shape.as_list()]


def probe_sequence_loss(tf):
    logits, targets = tensor(tf, 3, 2, 4), tf.constant([[1, 0], [3, 2], [0, 0]])
    weights = tf.constant([[1.0, 0.5], [2.0, 0.0], [0.0, 0.0]])
    choices = [(False, False), (True, False), (False, True)]
    losses = [
        tf.contrib.seq2seq.sequence_loss(logits, targets, weights, time[0], batch[0], time[1], batch[1])
        for time in choices
        for batch in choices
    ]
    losses.append(
        tf.contrib.seq2seq.sequence_loss(
            logits, targets, weights, softmax_loss_function=lambda labels, logits: logits[:, 0]
        )
    )
    return trace(tf, losses, wrt=[logits])


def probe_functions(tf):
    seq2seq, helper, chances = tf.contrib.seq2seq, _deep(tf, "helper"), tf.constant([[0.5, 0.0, 0.3], [1.0, 0.2, 0.9]])
    tf.set_random_seed(2)
    outputs = [
        seq2seq.safe_cumprod(chances, axis=1, exclusive=True),
        seq2seq.tile_batch({"a": chances, "b": np.arange(2)}, 2),
        seq2seq.monotonic_attention(chances, [[0.0, 1.0, 0.0], [0.5, 0.5, 0.0]], "parallel"),
    ]
    draws = [
        helper.bernoulli_sample(logits=chances, sample_shape=2, seed=1),
        helper.categorical_sample(chances, tf.int64, [3], 1),
    ]
    with tf.Session() as session:
        return [trace(tf, outputs, wrt=[chances]), session.run(draws)]


def probe_bad_arguments(tf):
    seq2seq, cell, memory = tf.contrib.seq2seq, tf.nn.rnn_cell.GRUCell(3), tensor(tf, 2, 4, 2)
    helper, luong, state = seq2seq.TrainingHelper(memory, LENGTHS), seq2seq.LuongAttention(2, memory), tensor(tf, 2, 3)
    return failures(
        lambda: seq2seq.AttentionWrapper(cell, "luong"),
        lambda: seq2seq.AttentionWrapper(cell, [luong], [1, 2]),
        lambda: seq2seq.AttentionWrapper(cell, luong, 1, attention_layer=tf.layers.Dense(1)),
        lambda: seq2seq.AttentionWrapper(cell, luong)(state, state),
        lambda: seq2seq.AttentionWrapper(cell, luong).zero_state(2, tf.float32).clone(cell_state=tensor(tf, 2, 4)),
        lambda: seq2seq.BahdanauAttention(2, tf.placeholder(tf.float32, [2, 4, None])),
        lambda: seq2seq.BasicDecoder(cell, "helper", state),
        lambda: seq2seq.BasicDecoder(cell, helper, state, tf.tanh),
        lambda: seq2seq.BeamSearchDecoder(cell, memory[0], [0, 0], 1, state, 3),
        lambda: seq2seq.BeamSearchDecoder(cell, memory[0], [0], 1, state, 2, coverage_penalty_weight=1.0).initialize(),
        lambda: seq2seq.CustomHelper(None, None, None).batch_size,
        lambda: seq2seq.GreedyEmbeddingHelper(memory[0], 0, 1),
        lambda: seq2seq.Helper(),
        lambda: seq2seq.TrainingHelper(memory, 3),
        lambda: seq2seq.dynamic_decode(helper),
        lambda: seq2seq.dynamic_decode(seq2seq.BasicDecoder(cell, helper, state), maximum_iterations=[1]),
        lambda: seq2seq.monotonic_attention(state, state, "soft"),
        lambda: seq2seq.sequence_loss(memory, state, state, sum_over_batch=True),
        lambda: seq2seq.sequence_loss(state, state, state),
        lambda: seq2seq.tile_batch(tf.constant(1), 2),
        lambda: luong(state, None),
    )


def probe_sequence_loss_class(tf):
    loss = kit.module(tf, "contrib.seq2seq.python.ops.loss").SequenceLoss(sum_over_batch=False)
    given = [[0, 2], [1, 1]], kit.data(2, 2, 3), [[1.0, 0.5], [2.0, 0.0]]
    return kit.trace(tf, loss(*map(tf.constant, given)))
