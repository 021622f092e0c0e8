"""What probes of the recurrent namespaces cannot show: use with the library, and where 1.15 merely crashed."""

import json

import numpy as np
import pytest

import tf1compat
from tests.probes import kit
from tests.support import after_original
from tf1compat._backend import tf


def test_the_train_op_moves_every_weight_of_a_tagger(tf1):
    rnn, inputs, lengths = tf1.contrib.rnn, tf1.constant(kit.data(2, 3, 2)), tf1.constant([3, 2])
    encoded, _ = rnn.LSTMBlockFusedCell(2, use_peephole=True)(inputs, dtype=tf1.float32)
    cell = rnn.MultiRNNCell([rnn.LSTMBlockCell(2), rnn.GRUBlockCell(2)])
    cell = tf1.contrib.seq2seq.AttentionWrapper(cell, tf1.contrib.seq2seq.LuongAttention(2, encoded), 3)
    scores, _ = tf1.nn.dynamic_rnn(cell, inputs, lengths, dtype=tf1.float32)
    likelihood, _ = tf1.contrib.crf.crf_log_likelihood(scores, tf1.constant([[0, 2, 1], [1, 1, 0]]), lengths)
    optimizer, weights = tf1.train.MomentumOptimizer(0.5, 0.9), tf1.trainable_variables()
    step = tf1compat.build_train_op(-tf1.reduce_mean(likelihood), optimizer)
    slots = [optimizer.get_slot(weight, "momentum") for weight in weights]
    with tf1.Session() as session:
        kit.initialize(tf1, session)
        before = session.run(weights)
        session.run(step)
        assert [np.any(new != old) for new, old in zip(session.run(weights), before)] == [True] * 14
        session.run(tf1compat.optimizer_initializer(optimizer))
        assert not any(slot.any() for slot in session.run(slots))


@after_original
def test_gather_tree_runs_inside_a_function_and_refuses_a_wrong_parent(tf1):
    gather_tree = tf1.function(tf1.contrib.seq2seq.gather_tree, autograph=False)
    tokens, parents = tf1.constant([[[1, 2]], [[3, 4]], [[5, 9]]]), tf1.placeholder(tf1.int32, [3, 1, 2])
    beams = gather_tree(tokens, parents, tf1.constant([3]), tf1.constant(9))
    with tf1.Session() as session:
        assert session.run(beams, {parents: [[[0, 0]], [[1, 0]], [[1, 0]]]})[:, 0].T.tolist() == [[1, 4, 5], [2, 3, 9]]
        with pytest.raises(tf1.errors.InvalidArgumentError):
            session.run(beams, {parents: [[[0, 0]], [[1, 0]], [[7, 0]]]})
        # No gather sees this one before our own check, which is all that a GPU has.
        with pytest.raises(tf1.errors.InvalidArgumentError, match="A parent id is out of range"):
            session.run(beams, {parents: [[[0, 0]], [[1, -1]], [[1, 0]]]})


@after_original
def test_registering_the_block_gradients_again_changes_nothing(tf1):
    from tf1compat._legacy.contrib.rnn import block_gradients

    inputs = tf1.ones([1, 2])
    output, _ = tf1.contrib.rnn.GRUBlockCell(2)(inputs, inputs)
    block_gradients.register()
    assert tf1.gradients(output, inputs)[0].shape.as_list() == [1, 2]


@after_original
def test_scheduled_sampling_takes_a_chance_for_each_example(tf1):
    helper = tf1.contrib.seq2seq.ScheduledOutputTrainingHelper(tf1.zeros([2, 3, 1]), [3, 3], [0.0, 1.0])
    outputs = tf1.constant([[5.0], [6.0]])
    _, inputs, _ = helper.next_inputs(0, outputs, None, helper.sample(0, outputs, None))
    with tf1.Session() as session:
        assert session.run(inputs).tolist() == [[0.0], [6.0]]


@after_original
def test_crf_ignores_what_pads_the_tags_and_refuses_an_unknown_tag(tf1):
    scores, transitions, tags = kit.data(2, 3, 2), kit.data(2, 2, seed=1), tf1.placeholder(tf1.int32, [2, 3])
    score = tf1.contrib.crf.crf_sequence_score(scores, tags, [2, 1], transitions)
    with tf1.Session() as session:
        expected = [scores[0, 0, 1] + transitions[1, 0] + scores[0, 1, 0], scores[1, 0, 1]]
        np.testing.assert_allclose(session.run(score, {tags: [[1, 0, -1], [1, -1, 99]]}), expected, rtol=1e-6)
        for wrong in (2, -1):
            with pytest.raises(tf1.errors.InvalidArgumentError, match="A tag is out of range"):
                session.run(score, {tags: [[wrong, 0, 0], [1, 0, 0]]})


@after_original
def test_peephole_gradients_avoid_the_term_that_a_gpu_adds_twice(tf1, monkeypatch):
    kernel = tf.raw_ops.LSTMBlockCellGrad
    monkeypatch.setattr(
        tf.raw_ops, "LSTMBlockCellGrad", lambda wci, wcf, **rest: kernel(wci=2 * wci, wcf=2 * wcf, **rest)
    )
    found = kit.probes("rnn")["lstm_block_peephole"](tf1)
    recorded = json.loads((kit.RECORDED / "rnn.json").read_text())["lstm_block_peephole"]
    kit.assert_same(kit.plain(found), recorded, 1e-4, 1e-5)


@after_original
@pytest.mark.parametrize("has_peepholes, device", [(True, "/device:CPU:0"), (False, "/device:GPU:0")])
@pytest.mark.parametrize("colocate", [False, True])
def test_a_fused_lstms_peephole_gradients_stay_off_the_gpu(tf1, has_peepholes, device, colocate):
    with tf1.device("/gpu:0"):
        inputs = tf1.ones([2, 1, 1])
        outputs, _ = tf1.contrib.rnn.LSTMBlockFusedCell(1, use_peephole=has_peepholes)(inputs, dtype=tf1.float32)
        (gradient,) = tf1.gradients(outputs, inputs, colocate_gradients_with_ops=colocate)
    assert (gradient.op.type, gradient.device) == ("BlockLSTMGrad", device)
    assert not has_peepholes or "_class" not in gradient.op.node_def.attr
