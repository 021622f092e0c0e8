"""tf.contrib.legacy_seq2seq."""

from tests.probes.rnn import failures, signatures, tensor, trace


def probe_signatures(tf):
    return signatures(tf.contrib.legacy_seq2seq)


def _vectors(tf):
    return tf.unstack(tensor(tf, 2, 2, 2))


def _symbols(tf):
    return [tf.constant([1, 3]), tf.constant([0, 2])]


def _projection(tf):
    return tf.get_variable("projection", [2, 4]), tf.get_variable("offset", [4])


def _unknown(tf, value):
    return tf.placeholder_with_default(value, [])


def _model(name, inputs, options=lambda tf: {}, *sizes, cell="BasicRNNCell"):
    def probe(tf):
        model = getattr(tf.contrib.legacy_seq2seq, name)
        outputs, state = model(inputs(tf), inputs(tf), getattr(tf.nn.rnn_cell, cell)(2), *sizes, **options(tf))
        return [trace(tf, [outputs, state]), type(outputs).__name__, hasattr(state, "h")]

    return probe


PROBES = {
    "basic": _model("basic_rnn_seq2seq", _vectors),
    "tied": _model("tied_rnn_seq2seq", _vectors, lambda tf: dict(loop_function=lambda last, i: last * i, scope="both")),
    "embedding": _model("embedding_rnn_seq2seq", _symbols, lambda tf: dict(feed_previous=True), 5, 4, 2),
    "embedding_switched": _model(
        "embedding_rnn_seq2seq",
        _symbols,
        lambda tf: dict(feed_previous=_unknown(tf, True), output_projection=_projection(tf)),
        *(5, 4, 2),
        cell="BasicLSTMCell",
    ),
    "embedding_tied": _model("embedding_tied_rnn_seq2seq", _symbols, lambda tf: dict(feed_previous=True), 5, 2, 3),
    "embedding_tied_switched": _model(
        "embedding_tied_rnn_seq2seq", _symbols, lambda tf: dict(feed_previous=_unknown(tf, False)), 4, 2
    ),
    "attention": _model(
        "embedding_attention_seq2seq", _symbols, lambda tf: dict(num_heads=2), 5, 4, 2, cell="BasicLSTMCell"
    ),
    "attention_switched": _model(
        "embedding_attention_seq2seq",
        _symbols,
        lambda tf: dict(
            feed_previous=_unknown(tf, True), output_projection=_projection(tf), initial_state_attention=True
        ),
        *(5, 4, 2),
    ),
}


def probe_decoders(tf):
    legacy, state, cell = tf.contrib.legacy_seq2seq, tensor(tf, 2, 2), tf.nn.rnn_cell.BasicRNNCell
    memory = tf.placeholder(tf.float32, [None, None, 3])
    guessing = dict(feed_previous=True, update_embedding_for_previous=False)
    outputs = [
        legacy.rnn_decoder(_vectors(tf), state, cell(2), scope="plain"),
        legacy.attention_decoder(_vectors(tf), state, memory, cell(2), 3),
        legacy.embedding_rnn_decoder(_symbols(tf), state, cell(2), 4, 2, **guessing),
        legacy.embedding_attention_decoder(_symbols(tf), state, memory, cell(2), 4, 2, **guessing),
    ]
    return trace(tf, outputs, {memory: [[[1, 0, 2], [0, -1, 1]], [[3, 1, 0], [1, 1, 1]]]}, [state])


def probe_one_to_many(tf):
    cell, inputs = tf.nn.rnn_cell.BasicRNNCell, dict(a=_symbols(tf), b=_symbols(tf)[:1])
    cells, sizes = dict(a=cell(2), b=cell(2)), dict(a=4, b=5)
    model = tf.contrib.legacy_seq2seq.one2many_rnn_seq2seq
    return trace(tf, model(_symbols(tf), inputs, cell(2), cells, 4, sizes, 2, _unknown(tf, True)))


def probe_losses(tf):
    legacy, logits = tf.contrib.legacy_seq2seq, tf.unstack(tensor(tf, 2, 2, 4))
    arguments = logits, _symbols(tf), [tf.constant([1.0, 0.0]), tf.constant([0.5, 0.0])]
    losses = [
        legacy.sequence_loss_by_example(*arguments),
        legacy.sequence_loss_by_example(*arguments, False, lambda labels, logits: logits[:, 0]),
        legacy.sequence_loss(*arguments),
        legacy.sequence_loss(*arguments, False, False),
    ]
    return trace(tf, losses, wrt=logits)


def probe_buckets(tf):
    """The cell holds a tensor, which the encoder's copy has to share."""
    legacy, symbols, rnn, keep = tf.contrib.legacy_seq2seq, _symbols(tf), tf.contrib.rnn, _unknown(tf, 1.0)

    def model(sources, targets):
        cell = rnn.MultiRNNCell([rnn.DropoutWrapper(rnn.GRUBlockCell(2), output_keep_prob=keep)])
        return legacy.embedding_attention_seq2seq(sources, targets, cell, 4, 4, 2)

    weights, buckets = [tf.ones([2])] * 2, [(1, 1), (2, 2)]
    return trace(tf, legacy.model_with_buckets(symbols, symbols, symbols, weights, buckets, model, None, True))


def probe_bad_arguments(tf):
    legacy, cell, steps = tf.contrib.legacy_seq2seq, tf.nn.rnn_cell.GRUCell(2), _vectors(tf)
    return failures(
        lambda: legacy.attention_decoder([], steps[0], tensor(tf, 2, 2, 2), cell),
        lambda: legacy.attention_decoder(steps, steps[0], tensor(tf, 2, 2, 2), cell, num_heads=0),
        lambda: legacy.embedding_rnn_decoder(_symbols(tf), steps[0], cell, 5, 2, _projection(tf)),
        lambda: legacy.model_with_buckets(steps, steps, steps, steps, [(3, 1)], None),
        lambda: legacy.one2many_rnn_seq2seq(steps, {"a": steps}, cell, {"b": cell}, 2, {}, 2),
        lambda: legacy.sequence_loss(steps, steps[:1], steps),
    )
