"""Small models with one fault each. Its line ends in a comment that names the model and the type of op to be blamed.

`python planted.py FOLDER` traces them all without their faults.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tf1compat._compare import calls, taps

X = np.random.RandomState(0).randn(6, 4).astype("float32")
W = np.random.RandomState(1).randn(4, 4).astype("float32") / 2
MODELS = {}


def model(build):
    MODELS[build.__name__] = build
    return build


def descend(tf, hidden):
    loss = tf.reduce_mean(tf.square(tf.nn.softmax(tf.tanh(hidden) * 3) - 0.5))
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss)


@model
def activation(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    hidden = (tf.sigmoid if fault else tf.tanh)(hidden)  # activation: Sigmoid
    return descend(tf, tf.matmul(hidden, w))


@model
def attribute(tf, x, w, fault):
    hidden = tf.nn.relu(tf.matmul(x, w))
    hidden = tf.matmul(  # attribute: MatMul
        hidden,
        w,
        transpose_b=fault,
    )
    return descend(tf, hidden)


@model
def noted(tf, x, w, fault):
    return descend(tf, tf.einsum("ij,kj->ik" if fault else "ij,jk->ik", x, w))  # noted: *


@model
def extra_statement(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    if fault:
        hidden = tf.abs(hidden)  # extra_statement: Abs
    return descend(tf, hidden)


@model
def missing_statement(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    if not fault:
        hidden = tf.abs(hidden)  # missing_statement: Abs
    return descend(tf, hidden)


@model
def small_constant(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    hidden = hidden * (1.001 if fault else 1.0)  # small_constant: Const
    return descend(tf, hidden)


@model
def order_of_sparse_constant(tf, x, w, fault):
    indices = np.array([[row, column] for row in range(6) for column in range(6) if (row + column) % 3])
    indices = tf.constant(indices[::-1] if fault else indices)  # order_of_sparse_constant: Const
    adjacency = tf.SparseTensor(indices, tf.range(24.0) / 24, [6, 6])
    return descend(tf, tf.sparse_tensor_dense_matmul(adjacency, tf.nn.embedding_lookup(w, [0, 1, 2, 3, 0, 1])))


@model
def one_element_of_many(tf, x, w, fault):
    table = np.random.RandomState(2).randn(4, 50000).astype("float32")
    table[2, 33333] += 40 * fault
    table = tf.constant(table)  # one_element_of_many: Const
    return descend(tf, tf.matmul(x, w) * tf.reduce_max(table, 1) / 5)


@model
def gradient_override(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    with tf.get_default_graph().gradient_override_map({"Tanh": "Sigmoid"} if fault else {}):
        hidden = tf.tanh(hidden)  # gradient_override: SigmoidGrad
    return descend(tf, tf.layers.dense(hidden, 4, kernel_initializer=tf.constant_initializer(W)))


@model
def own_gradient(tf, x, w, fault):
    @tf.custom_gradient
    def clipped(value):
        def gradient(upstream):
            return upstream * (0.5 if fault else 0.25)  # own_gradient: Const

        return tf.identity(value), gradient

    return descend(tf, clipped(tf.matmul(x, w)))


def centered(tf, x, w, is_stopped):
    hidden = tf.matmul(x, w)
    mean, variance = tf.nn.moments(hidden, [1], keep_dims=True)
    hidden = hidden - (tf.stop_gradient(mean) if is_stopped else mean)  # lost_gradient: *
    return descend(tf, hidden / (variance + 1))


@model
def lost_gradient(tf, x, w, fault):
    return centered(tf, x, w, fault)


@model
def further_gradient(tf, x, w, fault):
    hidden = tf.tanh(tf.matmul(x, w))
    gate = tf.sigmoid(hidden)
    hidden = hidden * (gate if fault else tf.stop_gradient(gate))  # further_gradient: *
    return descend(tf, hidden)


@model
def optimizer_kernel(tf, x, w, fault):
    loss = tf.reduce_mean(tf.square(tf.matmul(x, w)))
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=fault)
    return optimizer.minimize(loss)  # optimizer_kernel: ApplyMomentum


@model
def clipping(tf, x, w, fault):
    gradients = tf.gradients(tf.reduce_sum(tf.square(tf.matmul(x, w))), [w])
    gradients, _ = tf.clip_by_global_norm(gradients, 2.0 if fault else 1.0)  # clipping: Const
    return tf.train.AdamOptimizer(0.1).apply_gradients(zip(gradients, [w]))


@model
def late_in_a_loop(tf, x, w, fault):
    def body(count, state):
        state = tf.tanh(tf.matmul(state, w))
        state += 0.1 * tf.cast((tf.greater_equal if fault else tf.greater)(count, 2), "float32")  # late_in_a_loop: *
        return count + 1, tf.sin(state)

    return descend(tf, tf.while_loop(lambda count, _: count < 5, body, [0, x])[1])


@model
def gradient_in_a_loop(tf, x, w, fault):
    def step(state, row):
        state = tf.matmul(state, w) + row
        with tf.get_default_graph().gradient_override_map({"Tanh": "Sigmoid"} if fault else {}):
            state = tf.tanh(state)  # gradient_in_a_loop: SigmoidGrad
        return state * 0.9

    return descend(tf, tf.scan(step, x, tf.ones([1, 4])))


@model
def inside_a_cond(tf, x, w, fault):
    hidden = tf.matmul(x, w)

    def taken():
        return tf.nn.leaky_relu(hidden, 0.3 if fault else 0.2)  # inside_a_cond: LeakyRelu

    return descend(tf, tf.cond(tf.reduce_sum(x * x) > 0, taken, lambda: hidden * 2))


@model
def choice_of_branch(tf, x, w, fault):
    hidden = tf.matmul(x, w)
    choice = tf.reduce_sum(x * x) > (1e6 if fault else 0.0)  # choice_of_branch: Const
    return descend(tf, tf.cond(choice, lambda: tf.sin(hidden), lambda: tf.cos(hidden)))


@model
def one_of_many_layers(tf, x, w, fault):
    hidden, outputs = x, []
    for layer in range(4):
        hidden = tf.matmul(hidden, w)
        hidden = tf.layers.batch_normalization(hidden, training=tf.size(x) > 0, momentum=0.5)
        hidden = tf.nn.leaky_relu(hidden, 0.9 if fault and layer == 2 else 0.2)  # one_of_many_layers: LeakyRelu
        outputs.append(hidden)
    terms = tf.add_n(outputs[::-1] if fault else outputs)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return descend(tf, tf.map_fn(tf.sin, terms))


def sequence_model(tf, x, w, weight=1.0, forget_bias=1.0, gradients=None):
    """Our contrib is built otherwise than the original, around the same numbers."""
    hidden = tf.matmul(x, w)
    with tf.get_default_graph().gradient_override_map(gradients or {}):
        hidden = tf.tanh(hidden)  # gradient_before_contrib: SigmoidGrad
    cell = tf.contrib.rnn.LSTMBlockCell(4, forget_bias=forget_bias)
    with tf.variable_scope("lstm", initializer=tf.constant_initializer(np.linspace(-1, 1, 128))):
        hidden = tf.nn.dynamic_rnn(cell, tf.reshape(hidden, [2, 3, 4]), dtype=tf.float32)[0]  # inside_contrib: *
    hidden = tf.contrib.layers.layer_norm(hidden)
    hidden = hidden * weight  # between_contrib: Const
    tags, lengths = tf.constant([[0, 1, 2], [3, 1, 0]]), tf.constant([3, 2])
    likelihood = tf.contrib.crf.crf_log_likelihood(hidden, tags, lengths, tf.constant(W))[0]
    loss = tf.contrib.seq2seq.sequence_loss(hidden, tags, tf.ones([2, 3])) - tf.reduce_mean(likelihood)
    return tf.train.GradientDescentOptimizer(0.1).minimize(loss)


@model
def inside_contrib(tf, x, w, fault):
    return sequence_model(tf, x, w, forget_bias=0.5 if fault else 1.0)


@model
def between_contrib(tf, x, w, fault):
    return sequence_model(tf, x, w, weight=1.1 if fault else 0.9)


@model
def gradient_before_contrib(tf, x, w, fault):
    return sequence_model(tf, x, w, gradients={"Tanh": "Sigmoid"} if fault else {})


def _trace(tf, name, fault, folder):
    with tf.Graph().as_default() as graph, tf.Session() as session:
        x, w = tf.placeholder(tf.float32, X.shape), tf.Variable(W, name="w")
        train = MODELS[name](tf, x, w, fault)
        taps.serialize_new_loops(graph)
        session.run(tf.global_variables_initializer())
        # An optimizer's slot, where there is one.
        traced = [variable for variable in tf.global_variables() if variable.op.name in ("w", "w/Adam")][-1]
        tapped = taps.Taps(folder, traced.op.name, lambda session: session.run(traced))
        tapped.run(calls.Call(session, train, {x: X}), [], lambda more: session.run([train, more], {x: X}))


def trace(tf, name, fault, folder):
    """In a thread, where the stack of calls is the same whoever asks."""
    os.makedirs(folder)
    with ThreadPoolExecutor() as pool:
        pool.submit(_trace, tf, name, fault, folder).result()


if __name__ == "__main__":
    import tensorflow

    for name in MODELS:
        trace(tensorflow, name, False, os.path.join(sys.argv[1], name))
