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
    "arrays_that_were_narrowed": """
        tf.fft(waves[0, 0]); tf.signal.ifft(waves[0, 0].tolist()); tf.spectral.fft2d(waves[0]); tf.ifft2d(waves[0])
        tf.fft3d(waves); tf.ifft3d(waves); tf.fft(tf.constant(waves[0, 0])); tf.signal.dct(pixels[0, 0])
        tf.spectral.idct(pixels[0, 0]); tf.signal.mfccs_from_log_mel_spectrograms(pixels[0, 0])
        tf.math.nextafter(pixels, image); tf.unravel_index(np.array([1, 5]), [2, 3])
        tf.nn.ctc_loss(tf.SparseTensor([[0, 0], [1, 0], [2, 0]], [1, 0, 1], [3, 1]), pixels[0], [3, 3, 3])
        tf.linalg.tridiagonal_solve(image[0, :, :, 0], pixels[0, 0])
        tf.nn.conv2d(pixels.tolist(), blur.tolist(), [1, 1, 1, 1], "VALID")
        tf.constant(tf.divide(1, 4) + float(tf.math.divide(pixels, 2).sum())); tf.divide(1, 4, "named")
    """,
    "transposed_convolutions": """
        tf.nn.conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), image.shape.dims, [1, 1, 1, 1])
        tf.nn.conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), np.array([1, 3, 3, 3]), [1, 1, 1, 1])
        tf.nn.conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), image.shape, [1, 1, 1, 1])
        tf.nn.conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), tf.constant([1, 3, 3, 3]), [1, 1, 1, 1])
        tf.nn.conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), [tf.shape(loose)[0], 3, 3, 3], [1, 1, 1, 1])
        tf.nn.conv_transpose(loose, tf.ones([2, 2, 3, 3]), image.shape.dims, 1)
        tf.nn.conv1d_transpose(loose[:, 0], tf.ones([2, 3, 3]), [1, 3, 3], 1)
        tf.nn.atrous_conv2d_transpose(loose, tf.ones([2, 2, 3, 3]), [1, 3, 3, 3], tf.Dimension(2), "SAME")
        tf.nn.conv2d_backprop_input([1, 3, 3, 3], tf.ones([2, 2, 3, 3]), loose, [1, 1, 1, 1], "SAME")
    """,
    "other_spellings_of_numbers": """
        tf.batch_to_space(tf.tile(image, [4, 1, 1, 1]), [[0, 0], [0, 0]], 4 / 2)
        tf.nn.compute_average_loss(image, global_batch_size=8 / 2)
        tf.image.combined_non_max_suppression(tf.ones([1, 3, 1, 4]), image[0, :1], 1, np.int64(2))[1]
        tf.shape(tf.nn.dropout(image, 0.5, [1.0, 1, 6 / 2, 1]))
        tf.nn.fused_batch_norm(image, tf.ones([3]), tf.ones([3]), is_training=None)[0]
        tf.size(tf.io.decode_image(tf.image.encode_png(tf.ones([2, 2, 3], tf.uint8)), expand_animations=0))
    """,
    "tensors_for_lists": """
        tf.nn.depthwise_conv2d(image, tf.ones([2, 2, 3, 1]), [1, 1, 1, 1], "VALID", tf.constant([2, 2]))
    """,
    "half_precision": """
        tf.nn.embedding_lookup_sparse(half, ids, None, combiner="sum"); tf.nn.embedding_lookup_sparse(half, ids, ids)
        tf.nn.embedding_lookup_sparse([half, half], ids, None, "div", max_norm=1.0)
        tf.nn.embedding_lookup_sparse(tf.cast(half, tf.float32), ids, ids, combiner="sqrtn")
        tf.nn.safe_embedding_lookup_sparse(half, tf.SparseTensor([[0, 0]], np.int64([2]), [2, 1]))
        tf.constant(list(tf.make_tensor_proto(np.float16([10, 20])).half_val))
        tf.constant(tf.make_ndarray(tf.make_tensor_proto(np.float16([10, 20]))))
    """,
    "images_of_unknown_rank": """
        tf.image.flip_left_right(decoded); tf.image.flip_up_down(decoded); tf.image.rot90(decoded, 3)
        tf.image.transpose_image(decoded); tf.image.resize_images(tf.image.flip_up_down(decoded), [2, 2])
        tf.image.random_flip_left_right(decoded * 0 + 1); tf.image.random_flip_up_down(image=decoded * 0 + 1, seed=1)
        tf.image.flip_left_right(image); tf.shape(tf.image.adjust_jpeg_quality(decoded, 50, "named"))
        tf.shape(tf.image.random_jpeg_quality(decoded, 50, 60))
    """,
    "repeated_axes": """
        tf.reduce_sum(image, [1, 1]); tf.reduce_mean(image, (0, 3, -1), True); tf.reduce_max(pixels, [-2, 2])
        tf.reduce_logsumexp(image, [3, 3], True); tf.reduce_prod(decoded, [0, 0]); tf.reduce_sum(image, [1, -1])
        tf.reduce_sum(image, []); tf.gradients(tf.reduce_mean(image, [3, -1]), image)[0]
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
        "decoded": tf.placeholder_with_default(pixels[0], None),
        "loose": tf.placeholder_with_default(pixels.astype("f"), [None] * 4),
        "waves": pixels[0] * (1 + 2j),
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


def probe_defun_makes_variables(tf):
    traces = []
    defun = kit.module(tf, "python.eager.function").defun

    @defun
    def scaled(x):
        with tf.name_scope("inner"):
            traces.append(tf.Variable(2.0, name="scale"))
        return x * traces[-1]

    results = [scaled(tf.constant(3.0)), scaled(tf.constant(4.0)), scaled(tf.ones([2]))]
    with tf.Session() as session:
        session.run([variable.initializer for variable in traces])
        return [session.run(results), [variable.name for variable in traces]]


def probe_partitioned_call(tf):
    body = kit.module(tf, "python.framework.function").Defun(tf.float32, tf.float32)(lambda x, y: 2 * x + y)
    outputs = kit.module(tf, "python.ops.functional_ops").partitioned_call([tf.constant(1.0), tf.constant(3.0)], body)
    with tf.Session() as session:
        return [session.run(outputs), outputs[0].op.type]


def probe_framework_helpers(tf):
    ops = kit.module(tf, "python.framework.ops")

    class Parameter:
        name = dtype = property(lambda _: None)

    def verdicts():
        return [bool(tf.is_tensor(Parameter())), ops.is_dense_tensor_like(Parameter())]

    before = verdicts()
    ops.register_dense_tensor_like_type(Parameter)
    try:
        refusal = ops.register_dense_tensor_like_type(int)
    except TypeError:
        refusal = "refused"
    half = tf.split(tf.ones([2]), 2)[1]
    node = ops._NodeDef("NoOp", "idle", "/job:worker", {"n": tf.AttrValue(i=2)})
    return [before, verdicts(), refusal, ops.is_dense_tensor_like(half), half._value_index, str(node)]


def probe_classes_of_datasets(tf):
    module = kit.module(tf, "python.data.ops.dataset_ops")
    numbers = module.ConcatenateDataset(module.RangeDataset(4), module.TensorSliceDataset(np.int64([7, 8])))
    even = module.FilterDataset(module.SkipDataset(numbers, 1), lambda number: tf.equal(number % 2, 0))
    pairs = module.ZipDataset((module.MapDataset(even, lambda number: number * 3), module.TakeDataset(numbers, 2)))
    with tf.Session() as session:
        return session.run(tf.data.make_one_shot_iterator(pairs.batch(9)).get_next())


def probe_renamed_helpers(tf):
    solvers = kit.module(tf, "python.ops.linalg.linear_operator_util")
    lower, rhs = np.float32([[2, 0], [1, 4]]), kit.data(3, 2, 1)
    slots = [tf.Variable([1.0, 2.0]) for _ in range(3)]
    results = [
        solvers.matrix_triangular_solve_with_broadcast(lower, rhs, adjoint=True),
        solvers.cholesky_solve_with_broadcast(lower, rhs),
        kit.module(tf, "python.training.training_ops").apply_ftrl(*slots, [0.5, 0.5], 0.1, 0.0, 0.0, -0.5),
        kit.module(tf, "python.ops.control_flow_state").ZerosLikeOutsideLoop(tf.ones([2]).op, 0),
    ]
    coder = kit.module(tf, "python.saved_model.nested_structure_coder").StructureCoder()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return [
            session.run(results),
            coder.decode_proto(coder.encode_structure({"a": [1, "b"]})),
            kit.module(tf, "python.util.nest")._sorted({"b": 1, "a": 2}),
            kit.module(tf, "python.framework.ops")._default_session_stack.get_default() is session,
            kit.module(tf, "python.platform.build_info").is_cuda_build == tf.test.is_built_with_cuda(),
        ]


def probe_ftrl_at_an_integer_rate(tf):
    weights = tf.Variable([1.0, 2.0])
    step = tf.train.FtrlOptimizer(1, l2_regularization_strength=0.5).minimize(tf.reduce_sum(weights * weights))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        return [session.run(weights), [variable.name for variable in tf.global_variables()]]


def probe_bools_in_integer_fields(tf):
    config = tf.ConfigProto(allow_soft_placement=True, device_count={"CPU": 2, "GPU": False})
    lists = [tf.train.Int64List(value=value) for value in ([3, True], iter([False, 4]), np.arange(2))]
    try:
        refusal = str(tf.train.Int64List(value=[True, "a"]))
    except TypeError:
        refusal = "refused"
    return [dict(config.device_count), config.allow_soft_placement, [list(each.value) for each in lists], refusal]
