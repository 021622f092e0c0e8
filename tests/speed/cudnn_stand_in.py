"""cuDNN's two recurrent kernels in NumPy, from its manual's equations and order of weights, for a machine without them.

It is as strict as the real ones may be: it refuses an empty sequence and a reserve space that was used before, and
leaves NaN wherever a sequence has ended. Its gradients are numerical, so they share nothing with ours.
"""

import itertools

import numpy as np

from tf1compat._backend import tf

GATES = {"lstm": 4, "gru": 3, "rnn_tanh": 1, "rnn_relu": 1}
# A step along the imaginary axis gives a derivative without any cancellation.
STEP = 1e-20


def sigmoid(value):
    return 1 / (1 + np.exp(-value))


def advance(mode, w, r, h, c):
    """`w` and `r` are the input's and the state's share of each gate."""
    if mode == "lstm":
        c = sigmoid(w[1] + r[1]) * c + sigmoid(w[0] + r[0]) * np.tanh(w[2] + r[2])
        return sigmoid(w[3] + r[3]) * np.tanh(c), c
    if mode == "gru":
        update = sigmoid(w[1] + r[1])
        return (1 - update) * np.tanh(w[2] + sigmoid(w[0] + r[0]) * r[2]) + update * h, c
    total = w[0] + r[0]
    return np.tanh(total) if mode == "rnn_tanh" else total * (total.real > 0), c


def forward(mode, ways, x, first_h, first_c, params, lengths):
    """Each array but `lengths` has one more axis in front, of separate trials."""
    trials, steps, batch_size, width = x.shape
    cells, units = first_h.shape[1], first_h.shape[3]
    assert lengths.shape == (batch_size,) and lengths.min() >= 1 and lengths.max() <= steps
    widths = [columns for cell in range(cells) for columns in (width if cell < ways else ways * units, units)]
    sizes = [GATES[mode] * units * columns for columns in widths + [1] * len(widths)]
    assert sum(sizes) == params.shape[1]
    pieces = [part.reshape(trials, GATES[mode], units, -1) for part in np.split(params, np.cumsum(sizes)[:-1], 1)]

    def share(piece, value):
        bias = pieces[len(widths) + piece].transpose(1, 0, 3, 2)
        return np.einsum("nguk,nbk->gnbu", pieces[piece], value) + bias

    last_h, last_c, sides = first_h.copy(), first_c.copy(), []
    for cell in range(cells):
        h, c = first_h[:, cell], first_c[:, cell] if mode == "lstm" else 0
        y = np.zeros((trials, steps, batch_size, units), x.dtype)
        for t in range(steps)[:: -1 if cell % ways else 1]:
            new = advance(mode, share(2 * cell, x[:, t]), share(2 * cell + 1, h), h, c)
            is_running = (t < lengths)[:, None]
            h, c = np.where(is_running, new[0], h), np.where(is_running, new[1], c)
            y[:, t] = np.where(is_running, h, 0)
        last_h[:, cell] = h
        if mode == "lstm":
            last_c[:, cell] = c
        sides.append(y)
        if len(sides) == ways:
            x, sides = np.concatenate(sides, 3), []
    return x, last_h, last_c


def spoiled(sequence, lengths):
    return np.where((np.arange(len(sequence))[:, None] < lengths)[:, :, None], sequence, np.nan)


def kernels(node, serials, unused):
    mode, ways = node.attr["rnn_mode"].s.decode(), 1 + (node.attr["direction"].s == b"bidirectional")
    assert node.attr["time_major"].b and node.attr["input_mode"].s == b"linear_input" and not node.attr["dropout"].f

    def run(*inputs):
        y, h, c = (part[0] for part in forward(mode, ways, *(np.asarray(part)[None] for part in inputs[:4]), inputs[4]))
        serial = next(serials)
        unused.add(serial)
        return [*(np.asarray(part, "f") for part in (spoiled(y, inputs[4]), h, c, serial)), np.zeros(0, np.int8)]

    def run_backward(*inputs):
        unused.remove(int(inputs[11]))
        sizes = [np.size(part) for part in inputs[:4]]
        trials = np.concatenate([np.ravel(part) for part in inputs[:4]]) + 1j * STEP * np.eye(sum(sizes))
        edges = np.cumsum(sizes)[:-1]
        parts = [part.reshape(-1, *np.shape(like)) for part, like in zip(np.split(trials, edges, 1), inputs)]
        results = forward(mode, ways, *parts, inputs[4])
        slopes = sum(part.imag.reshape(len(part), -1) @ np.ravel(seed) for part, seed in zip(results, inputs[8:11]))
        dx, *others = (part.reshape(np.shape(like)) for part, like in zip(np.split(slopes / STEP, edges), inputs))
        return [np.asarray(part, "f") for part in (spoiled(dx, inputs[4]), *others)]

    return {"CudnnRNNV3": run, "CudnnRNNBackpropV3": run_backward}[node.op]


def runnable(graph_def):
    """A graph in which a Python function does the work of each cuDNN op. TensorFlow checks the real ops first."""
    with tf.Graph().as_default() as real:
        tf.import_graph_def(graph_def, name="")
    serials, unused = itertools.count(), set()
    with tf.Graph().as_default() as graph:
        for node in (node for node in graph_def.node if node.op.startswith("CudnnRNN")):
            op = real.get_operation_by_name(node.name)
            inputs, dtypes = [tf.placeholder(each.dtype) for each in op.inputs], [each.dtype for each in op.outputs]
            model = tf.py_func(kernels(node, serials, unused), inputs, dtypes)[0].op.node_def
            node.op = model.op
            node.ClearField("attr")
            for name, value in model.attr.items():
                node.attr[name].CopyFrom(value)
    with tf.Graph().as_default() as result:
        tf.import_graph_def(graph_def, name="")
    # The functions live as long as the graph that they were made for.
    result.holder = graph
    return result
