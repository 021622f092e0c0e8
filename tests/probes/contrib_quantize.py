"""tf.contrib.quantize: where the quantizers go, what their variables are called, and how the networks train."""

import functools

import numpy as np

from tests.probes import kit

IMAGES = kit.data(4, 6, 6, 2)


def _mobile(tf, training, fused=True, scale=True):
    slim = tf.contrib.slim
    norm = dict(is_training=training, fused=fused, scale=scale, decay=0.8)
    layers = [slim.conv2d, slim.separable_conv2d, slim.fully_connected]
    with slim.arg_scope(layers, normalizer_fn=slim.batch_norm, normalizer_params=norm, activation_fn=tf.nn.relu6):
        net = slim.conv2d(tf.constant(IMAGES), 3, 3, scope="first")
        net = slim.separable_conv2d(net, None, 3, depth_multiplier=2, rate=2, scope="depthwise")
        return slim.fully_connected(slim.flatten(net), 2, scope="last")


def _residual(tf, training):
    slim = tf.contrib.slim
    net = slim.conv2d(tf.constant(IMAGES), 2, 1, scope="stem")
    with tf.variable_scope("before"):
        net = tf.nn.relu(net + slim.conv2d(net, 2, 3, activation_fn=None, scope="conv"))
    with tf.variable_scope("after"):
        net = net + slim.conv2d(net, 2, 1, scope="conv")
    with tf.variable_scope("plain"):
        net = tf.add(tf.identity(slim.conv2d(net, 2, 1, activation_fn=None, scope="conv")), net * 0.5)
    net = slim.separable_conv2d(net, 2, 3, depth_multiplier=1, scope="separable")
    return tf.layers.dense(tf.reduce_mean(net, [1, 2]), 2)


def _layers(tf, training):
    net = tf.layers.conv2d(tf.constant(IMAGES), 2, 3, use_bias=False)
    net = tf.nn.relu(tf.layers.batch_normalization(net, momentum=0.8, training=training))
    with tf.variable_scope("resource", use_resource=True):
        return tf.layers.dense(tf.layers.flatten(net), 2)


def _quantizers(graph):
    ops = [op for op in graph.get_operations() if op.type == "FakeQuantWithMinMaxVars"]
    return sorted([op.name, op.inputs[0].op.type, op.get_attr("num_bits"), op.get_attr("narrow_range")] for op in ops)


def _trained(network, tf, freeze_bn_delay=None, quant_delay=0, **options):
    # With 16 bits, a value that rounding sends to the next level stays within the tolerance.
    options = {"weight_bits": 16, "activation_bits": 16, **options}
    loss = tf.reduce_mean(tf.square(network(tf, True) - 1.0))
    tf.contrib.quantize.experimental_create_training_graph(
        quant_delay=quant_delay, freeze_bn_delay=freeze_bn_delay, **options
    )
    optimizer = tf.train.GradientDescentOptimizer(0.01)
    gradients = optimizer.compute_gradients(loss)
    with tf.control_dependencies([loss, *(gradient for gradient, _ in gradients)]):
        step = optimizer.apply_gradients(gradients)
    with tf.Session() as session:
        kit.initialize(tf, session)
        losses = []
        for _ in range(3):
            losses.append(session.run([loss, step])[0])
            session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
        session.run(loss)  # The weights' ranges, taken while the averages stand still.
        values = session.run({variable.op.name: variable for variable in tf.global_variables()})
    result = {"losses": losses, "training": _quantizers(tf.get_default_graph()), "variables": sorted(values)}
    with tf.Graph().as_default() as graph, tf.Session() as session:
        output = tf.identity(network(tf, False))
        tf.contrib.quantize.experimental_create_eval_graph(**options)
        for variable in tf.global_variables():
            variable.load(values[variable.op.name])
        return {**result, "evaluation": _quantizers(graph), "output": session.run(output)}


PROBES = {
    name: kit.options(rtol=2e-3, atol=2e-3)(functools.partial(_trained, network, **options))
    for name, network, options in [
        ("fused", _mobile, {}),
        ("frozen_and_delayed", _mobile, dict(freeze_bn_delay=3, quant_delay=2)),
        ("unfused", functools.partial(_mobile, fused=False), dict(freeze_bn_delay=3)),
        ("unfused_unscaled", functools.partial(_mobile, fused=False, scale=False), {}),
        ("residual", _residual, dict(symmetric=True)),
        ("one_scope", _residual, dict(scope="before")),
        ("layers", _layers, {}),
    ]
}


def probe_quantizers(tf):
    ops = kit.module(tf, "contrib.quantize.python.quant_ops")
    values = tf.constant(kit.data(3, 4))
    outputs = [
        ops.FixedQuantize(values, -1.0, 1.0),
        ops.LastValueQuantize(values, per_channel=True, num_bits=3),
        ops.LastValueQuantize(values, symmetric=True, num_bits=3),
        ops.MovingAvgQuantize(values, symmetric=True, narrow_range=True, ema_decay=0.5, num_bits=4),
        ops.MovingAvgQuantize(values, is_training=False, init_min=-1.0, num_bits=2),
    ]
    return kit.trace(tf, outputs, wrt=[values])


def probe_refuses_a_graph_that_already_trains(tf):
    tf.train.AdamOptimizer().minimize(tf.reduce_sum(tf.layers.dense(np.ones((1, 2), "float32") + tf.zeros([]), 1)))
    try:
        tf.contrib.quantize.create_training_graph()
    except ValueError as error:
        return "ApplyAdam" in str(error)
