"""tf.contrib.cudnn_rnn. Without a GPU, 1.15 builds the cuDNN layers but runs only the compatible cells."""

from tests.probes.rnn import failures, signatures, tensor, trace


def probe_signatures(tf):
    return signatures(tf.contrib.cudnn_rnn)


def probe_compatible_cells(tf):
    cudnn = tf.contrib.cudnn_rnn
    cell = tf.nn.rnn_cell.MultiRNNCell([cudnn.CudnnCompatibleLSTMCell(2), cudnn.CudnnCompatibleGRUCell(3)])
    return trace(tf, tf.nn.static_rnn(cell, tf.unstack(tensor(tf, 2, 2, 2)), dtype=tf.float32))


def probe_names_in_a_checkpoint(tf):
    cudnn, inputs = tf.contrib.cudnn_rnn, tensor(tf, 4, 2, 5)
    layers = [
        cudnn.CudnnLSTM(2, 3),
        cudnn.CudnnGRU(1, 3, direction="bidirectional", name="named"),
        cudnn.CudnnRNNTanh(1, 3),
        cudnn.CudnnRNNRelu(2, 2, direction="bidirectional"),
    ]
    with tf.variable_scope("outer"):
        layers[2].build(inputs.shape)
        results = [layer(inputs) for layer in layers]
    with tf.variable_scope("outer", reuse=True):
        cudnn.CudnnGRU(1, 3, direction="bidirectional", name="named")(inputs)
    tf.train.Saver()
    (saving,) = (op for op in tf.get_default_graph().get_operations() if op.type == "SaveV2")
    return {
        "keys": tf.get_static_value(saving.inputs[1]),
        "variables": [[variable.op.name for variable in layer.trainable_variables] for layer in layers],
        "results": [[part.shape.as_list() for part in (outputs, *state)] for outputs, state in results],
        "shapes": [[each.canonical_weight_shapes, each.canonical_bias_shapes, each.state_shape(7)] for each in layers],
        "settings": [[each.rnn_mode, each.num_dirs, each.input_size, each.input_mode] for each in layers],
        "draws": [op.outputs[0].shape.as_list() for op in inputs.graph.get_operations() if op.type == "RandomUniform"],
    }


def probe_bad_arguments(tf):
    cudnn = tf.contrib.cudnn_rnn
    return failures(
        lambda: cudnn.CudnnGRU(1, 2, direction="both"),
        lambda: cudnn.CudnnGRU(1, 2, input_mode="none"),
        lambda: cudnn.CudnnGRU(1, 2, dtype=tf.int32),
        lambda: cudnn.CudnnGRU(1, 2).input_size,
        lambda: cudnn.CudnnGRU(1, 2)(tensor(tf, 2, 2)),
        lambda: cudnn.CudnnGRU(1, 2)(tensor(tf, 2, 2, 2), [tensor(tf, 1, 2, 2)]),
    )
