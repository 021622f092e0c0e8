"""Awkward arguments that 1.15 took: types, static shapes and values of what the functions made of them."""

import functools

import numpy as np

from tests.probes import kit

FAMILIES = {
    "arrays_of_another_type": """
        tf.nn.convolution(image, blur, "VALID"); tf.nn.convolution(image, filter=blur, padding="SAME")
        tf.nn.convolution(pixels, blur, "VALID")
        tf.nn.convolution(image, np.ones([2, 2, 3, 1], int), "VALID"); tf.nn.atrous_conv2d(image, blur, 2, "VALID")
        tf.nn.max_pool(pixels, 2, 2, "SAME"); tf.nn.max_pool2d(pixels, 2, 2, "SAME")
        tf.nn.max_pool_v2(pixels, 2, 2, "SAME"); tf.image.rgb_to_hsv(pixels); tf.image.hsv_to_rgb(pixels)
        tf.image.rgb_to_hsv(tf.constant(pixels))
        tf.linalg.tridiagonal_solve(image[0, :, :, 0], pixels[0, 0].astype("f"))
    """,
    "tensors_for_lists": """
        tf.nn.depthwise_conv2d(image, tf.ones([2, 2, 3, 1]), [1, 1, 1, 1], "VALID", tf.constant([2, 2]))
    """,
    "half_precision": """
        tf.nn.embedding_lookup_sparse(half, ids, None, combiner="sum"); tf.nn.embedding_lookup_sparse(half, ids, ids)
        tf.nn.embedding_lookup_sparse([half, half], ids, None, "div", max_norm=1.0)
        tf.nn.embedding_lookup_sparse(tf.cast(half, tf.float32), ids, ids, combiner="sqrtn")
        tf.constant(list(tf.make_tensor_proto(np.float16([10, 20])).half_val))
        tf.constant(tf.make_ndarray(tf.make_tensor_proto(np.float16([10, 20]))))
    """,
    "one_string": """
        tf.strings.split("a/b", "/", result_type="RaggedTensor")
        tf.strings.split(tf.constant("a b c"), maxsplit=1, result_type="RaggedTensor")
        tf.strings.split(source=["a b", "c"], result_type="RaggedTensor").row_splits
        tf.strings.split(["a b"]).dense_shape
    """,
}


def _probe(lines, tf):
    pixels = np.random.RandomState(0).uniform(size=[1, 3, 3, 3])
    names = {
        "tf": tf,
        "np": np,
        "pixels": pixels,
        "image": tf.constant(pixels, tf.float32),
        "blur": np.full([2, 2, 3, 1], 0.25),
        "half": tf.constant(kit.data(3, 2, dtype="float16")),
        "ids": tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [1, 2, 1], [2, 2]),
    }
    made = {line: eval(line, names) for line in filter(None, map(str.strip, lines.replace("\n", ";").split(";")))}
    with tf.Session() as session:
        values = session.run(made)
    return {line: [tensor.dtype.name, str(tensor.shape), values[line]] for line, tensor in made.items()}


PROBES = {name: functools.partial(_probe, lines) for name, lines in FAMILIES.items()}


def probe_handles_recorded_as_scalars(tf):
    graph_def = tf.GraphDef()
    for op in ("FIFOQueue", "Barrier"):
        node = graph_def.node.add(name=op, op=op)
        node.attr["component_types"].list.type.append(tf.float32.as_datatype_enum)
        node.attr["_output_shapes"].list.shape.add()
    return [handle.shape.as_list() for handle in tf.import_graph_def(graph_def, None, ["FIFOQueue:0", "Barrier:0"])]
