"""Subclasses that override the private methods of contrib's classes."""

import numpy as np

from tests.probes import kit


def changed(base, method, change):
    """A subclass of `base` that passes the result of `method` through `change`."""
    return type(
        base.__name__, (base,), {method: lambda *args, **kwargs: change(getattr(base, method)(*args, **kwargs))}
    )


def step(tf, cell, inputs=None):
    inputs = tf.constant(kit.data(2, 4)) if inputs is None else inputs
    state = tf.nest.map_structure(lambda zeros: zeros + 0.3, cell.zero_state(2, tf.float32))
    return kit.trace(tf, cell(inputs, state))


def cells(tf):
    return kit.module(tf, "contrib.rnn.python.ops.rnn_cell")


def probe_attention(tf):
    wrapper = changed(cells(tf).AttentionCellWrapper, "_attention", lambda pair: (pair[0] * 3, pair[1] + 1))
    return step(tf, wrapper(tf.nn.rnn_cell.LSTMCell(2), 3))


def probe_grid_features(tf):
    cell = changed(cells(tf).GridLSTMCell, "_make_tf_features", lambda blocks: [block[::-1] for block in blocks])
    return step(tf, cell(1, feature_size=2, frequency_skip=2, num_frequency_blocks=[2]))


def probe_frequency_features(tf):
    cell = changed(cells(tf).TimeFreqLSTMCell, "_make_tf_features", lambda windows: windows[1:])
    return step(tf, cell(2, feature_size=2, frequency_skip=2))


def probe_groups(tf):
    return step(tf, changed(cells(tf).GLSTMCell, "_get_input_for_group", tf.square)(2, number_of_groups=2))


def probe_cycle(tf):
    cell = changed(changed(cells(tf).PhasedLSTMCell, "_mod", tf.abs), "_get_cycle_ratio", lambda ratio: ratio / 4)
    return step(tf, cell(2), (tf.constant([[0.3], [1.1]]), tf.constant(kit.data(2, 4))))


def probe_layer_norm_linear(tf):
    return step(tf, changed(cells(tf).LayerNormLSTMCell, "_linear", tf.sin)(3, num_proj=2, layer_norm=True))


def probe_weight_norm(tf):
    cell = changed(changed(cells(tf).WeightNormLSTMCell, "_normalize", tf.abs), "_linear", tf.sin)
    return step(tf, cell(3, num_proj=2))


def probe_fused(tf):
    rnn = tf.contrib.rnn
    fused = changed(rnn.LSTMBlockFusedCell, "_gather_states", tf.negative)(2)
    cell = changed(rnn.TimeReversedFusedRNN, "_reverse", lambda steps: steps * 2)(fused)
    return kit.trace(tf, cell(tf.constant(kit.data(3, 2, 2)), dtype=tf.float32, sequence_length=tf.constant([3, 1])))


def probe_cudnn_names(tf):
    cudnn = tf.contrib.cudnn_rnn

    class Saveable(cudnn.CudnnGRUSaveable):
        _rnn_cell_name = "mine"

        def _tf_canonical_names_single_layer(self, prefix, weights, biases):
            super()._tf_canonical_names_single_layer(f"{prefix}_{self._num_units}", weights, biases)

    class Layer(cudnn.CudnnGRU):
        _saveable_cls = Saveable

        def _forward(self, inputs, h, c, opaque_params, sequence_lengths, time_major, training):
            return inputs[:1], (h, c)

        def _zero_state(self, batch_size):
            return (tf.zeros([7, self._num_layers]),)

    layer = Layer(1, 2, direction="bidirectional", name="encoder")
    results = tf.nest.flatten(layer(tf.zeros([3, 1, 2])))
    return [spec.name for spec in layer.saveable.specs], [result.shape.as_list() for result in results]


def trained(tf, make, resource=False):
    """A dense and a gathered variable after two steps on a loss whose gradient does not depend on them."""
    dense, table = (tf.Variable(kit.data(3, 2, seed=seed), use_resource=resource) for seed in (0, 1))
    train = make(dense, table).minimize(tf.reduce_sum(dense) + tf.reduce_sum(tf.gather(table, [0, 2])))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(train)
        session.run(train)
        return session.run([dense, table])


def probe_weight_decay(tf):
    class Shifting(tf.contrib.opt.MomentumWOptimizer):
        def _decay_weights_op(self, var):
            return var.assign_sub(tf.ones_like(var) * self._weight_decay_tensor)

        def _decay_weights_sparse_op(self, var, indices, scatter_add):
            return scatter_add(var, indices, tf.fill([2, 2], 5.0), self._use_locking)

    return [trained(tf, lambda *_: Shifting(0.5, 0.1, 0.9), resource) for resource in (False, True)]


def probe_clipping(tf):
    class Resetting(tf.contrib.opt.VariableClippingOptimizer):
        def _clip_dense(self, var):
            return var.assign(tf.fill(var.shape, self._max_norm))

    descent = tf.train.GradientDescentOptimizer(0.1)
    return trained(tf, lambda dense, table: Resetting(descent, {dense: [1], table: [1]}, 0.5))


def probe_down_scale(tf):
    mixed = tf.contrib.mixed_precision
    doubling = changed(mixed.LossScaleOptimizer, "_down_scale", lambda pairs: [(g * 2, v) for g, v in pairs])
    return trained(tf, lambda *_: doubling(tf.train.GradientDescentOptimizer(0.1), mixed.FixedLossScaleManager(8)))


def probe_external_evaluation(tf):
    class OneStep(tf.contrib.opt.ExternalOptimizerInterface):
        def _make_eval_func(self, tensors, *args, **kwargs):
            evaluate = super()._make_eval_func(tensors, *args, **kwargs)
            return lambda vector: evaluate(vector + 1)

        def _minimize(self, initial_val, loss_grad_func, **rest):
            return initial_val - loss_grad_func(initial_val)[1] * len(self._packing_slices)

    variables = [tf.Variable(np.float32([[1, 2]])), tf.Variable(3.0)]
    optimizer = OneStep(tf.reduce_sum(variables[0] ** 2) * variables[1])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        optimizer.minimize(session)
        return session.run(variables)
