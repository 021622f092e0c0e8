"""tf.contrib.crf."""

import numpy as np

from tests.probes import kit
from tests.probes.rnn import signatures, tensor, trace


def probe_signatures(tf):
    return signatures(tf.contrib.crf)


def _everything(lengths, steps, shape, dtype):
    def probe(tf):
        crf, random = tf.contrib.crf, np.random.RandomState(1)
        scores = tf.placeholder(tf.float32, shape)
        tags = tf.placeholder_with_default(random.randint(0, 3, (4, steps)).astype(dtype), shape[:2])
        sizes = tf.constant(lengths, dtype)
        allowed = tf.logical_or(tf.one_hot(tags, 3, True, False), random.rand(4, steps, 3) < 0.5)
        likelihood, transitions = crf.crf_log_likelihood(scores, tags, sizes)
        outputs = [
            likelihood,
            crf.crf_unary_score(tags, sizes, scores),
            crf.crf_multitag_sequence_score(scores, allowed, sizes, transitions),
            crf.crf_decode(scores, transitions, sizes),
        ]
        result = trace(tf, outputs, {scores: kit.data(4, steps, 3)}, [scores])
        # The shapes are known in more cases than they were.
        return {**result, "shapes": None}

    return probe


PROBES = {
    "ragged": _everything([4, 0, 1, 3], 4, [None, None, 3], "int32"),
    "padded_int64": _everything([2, 2, 1, 2], 3, [4, 3, 3], "int64"),
    "single_step": _everything([1, 0, 1, 1], 1, [None, None, 3], "int32"),
}


def probe_parts(tf):
    crf, scores, transitions = tf.contrib.crf, tensor(tf, 2, 3, 3), tensor(tf, 3, 3, seed=1)
    tags, lengths = tf.constant([[0, 2, 1], [1, 1, 0]]), tf.constant([3, 2])
    outputs = [
        crf.crf_binary_score(tags, lengths, transitions),
        crf.crf_sequence_score(scores, tags, lengths, transitions),
        crf.crf_log_norm(scores, lengths, transitions),
        crf.CrfForwardRnnCell(transitions)(scores[:, 1], scores[:, 0]),
        crf.CrfDecodeForwardRnnCell(transitions)(scores[:, 1], scores[:, 0]),
        crf.CrfDecodeBackwardRnnCell(3)(tags, tags[:, :1]),
        crf.crf_decode(scores, transitions, lengths),
    ]
    return trace(tf, outputs, wrt=[scores, transitions])


def probe_viterbi(tf):
    transitions = kit.data(4, 4, seed=1)
    return [tf.contrib.crf.viterbi_decode(kit.data(steps, 4), transitions) for steps in (1, 6)]
