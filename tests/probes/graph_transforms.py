"""TransformGraph: what is left of a graph, and what that computes."""

import collections
import functools

from tests.probes import kit

IMAGE = kit.data(1, 5, 5, 2)


def _constant(tf, *shape, seed=1):
    return tf.identity(tf.constant(kit.data(*shape, seed=seed)))


def _conv(tf, image, channels=2, seed=1):
    return tf.nn.conv2d(image, _constant(tf, 3, 3, 2, channels, seed=seed), [1, 1, 1, 1], "SAME")


def _old_norm(tf, values, channels):
    gamma, beta, mean, spread = (_constant(tf, channels, seed=seed) for seed in range(2, 6))
    moments = dict(mean=mean, variance=spread**2)
    return tf.raw_ops.FusedBatchNorm(x=values, scale=gamma, offset=beta, is_training=False, **moments)[0] + 0.5


def _plain(tf, image):
    net = _conv(tf, tf.check_numerics(image, "image") * 2.0) * tf.rsqrt(_constant(tf, 2) ** 2 + 1.0)
    first, second = tf.unstack(_constant(tf, 2, 2))
    flat = tf.reshape(net * first + second, [tf.shape(image)[0], tf.size(image)])
    tf.square(flat, name="unused")
    return tf.matmul(flat, _constant(tf, 50, 3)) * tf.placeholder_with_default([1.0, 2.0, 3.0], [3])


def _normalized(tf, image):
    net = _old_norm(tf, tf.nn.depthwise_conv2d(image, _constant(tf, 3, 3, 2, 1), [1, 1, 1, 1], "SAME"), 2)
    net = _old_norm(tf, tf.nn.atrous_conv2d(net, _constant(tf, 2, 2, 2, 2), 2, "SAME"), 2)
    return _old_norm(tf, tf.concat([_conv(tf, net, 1), _conv(tf, -net, 2, seed=9)], 3), 3)


def _resized(tf, image):
    def padded(values):
        return tf.pad(values, [[0, 0], [1, 1], [1, 1], [0, 0]], "REFLECT")

    net = _conv(tf, padded(tf.image.resize_bilinear(image, [3, 3], align_corners=True)))
    return _conv(tf, tf.image.resize_bilinear(_conv(tf, padded(net)), [2, 3]))


def _repeated(tf, image):
    with tf.control_dependencies([tf.no_op()]):
        return tf.concat([tf.sin(image + 1.0) * tf.sin(image + 1.0), image], 1)[0, ::3, 0]


def _looping(tf, image):
    step = tf.sqrt(_constant(tf, 2) ** 2)
    total = tf.while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x + step * tf.sqrt(2.0)), [0, image[0, 0]])[1]
    return tf.cond(total[0, 0] > 0, lambda: total + tf.sqrt(3.0), lambda: total)


def _transformed(network, transforms, tf, inputs=("image",), listed=False):
    with tf.device("/cpu:0"):
        tf.identity(network(tf, tf.identity(tf.placeholder(tf.float32, IMAGE.shape, "image"), "inner")), "out")
    transform = kit.module(tf, "tools.graph_transforms").TransformGraph
    result = transform(tf.get_default_graph().as_graph_def(), inputs, ["out"], transforms)
    with tf.Graph().as_default() as graph, tf.Session() as session:
        tf.import_graph_def(result, name="")
        fed = graph.get_tensor_by_name(f"{inputs[0]}:0")
        found = {"out": session.run("out:0", {fed: IMAGE}), "input": str(fed.shape)}
    if listed:
        return {**found, "nodes": [[node.name, node.op, node.device, list(node.input)] for node in result.node]}
    return {**found, "ops": collections.Counter(node.op for node in result.node if network is not _looping)}


PROBES = {
    name: kit.options(atol=1e-4)(functools.partial(_transformed, network, transforms, **options))
    for name, network, transforms, options in [
        ("strip", _plain, ['strip_unused_nodes(type=float, shape="1,5,5,2")'], dict(inputs=["inner"])),
        ("strip_any_shape", _plain, ["strip_unused_nodes", "add_default_attributes"], dict(inputs=["inner"])),
        ("remove", _plain, ["remove_nodes(op=Identity, op=CheckNumerics)"], {}),
        ("fold", _plain, ["fold_constants fold_batch_norms"], {}),
        ("fold_some", _plain, ["fold_constants(exclude_op=Rsqrt)"], {}),
        ("forgiven", _plain, ["fold_constants(ignore_errors=true)"], dict(inputs=["inner"])),
        ("fold_beside_control_flow", _looping, ["fold_constants", "sort_by_execution_order"], {}),
        ("old_norms", _normalized, ["fold_constants", "fold_old_batch_norms"], {}),
        ("atrous", _normalized, ["fold_constants", "flatten_atrous_conv", "strip_unused_nodes"], {}),
        ("quantize", _plain, ["quantize_weights(minimum_size=30)"], {}),
        ("round", _plain, ["round_weights(num_steps=8)"], {}),
        ("fuse", _resized, ["fuse_resize_pad_and_conv", "fuse_resize_and_conv", "fuse_pad_and_conv"], {}),
        ("merge", _repeated, ["remove_control_dependencies", "merge_duplicate_nodes", "backport_concatv2"], {}),
        ("sort", _repeated, ["remove_device", "sort_by_execution_order", "obfuscate_names"], dict(listed=True)),
        ("rename", _repeated, ['rename_op(old_op_name=Sin, new_op_name=Cos) set_device(device="")'], dict(listed=True)),
    ]
}


def probe_mistakes(tf):
    tf.identity(tf.placeholder(tf.float32, name="image") + 1.0, "out")
    transform = kit.module(tf, "tools.graph_transforms").TransformGraph

    def fails(inputs, outputs, text):
        try:
            transform(tf.get_default_graph().as_graph_def(), [inputs], [outputs], [text])
        except tf.errors.InvalidArgumentError:
            return True
        return False

    texts = ["shrink", "remove_nodes", "remove_nodes(op)", "round_weights(num_steps=many)", "remove_attribute", ""]
    wrong_ends = [fails("image", "absent", "strip_unused_nodes"), fails("add", "out", "fold_constants")]
    return [*(fails("image", "out", text) for text in texts), *wrong_ends]
