"""Commonly used core functions: values, static shapes, the op that each emits, and first and second gradients.

Each line is an expression over the inputs of `_inputs`. A family of lines shares one session.
"""

import functools
import re

import numpy as np

from tests.probes import kit

FAMILIES = {
    "unary": """
        tf.abs(x); tf.negative(x); tf.sign(x); tf.square(x); tf.sqrt(p); tf.rsqrt(p); tf.exp(x); tf.expm1(x)
        tf.log(p); tf.log1p(p); tf.reciprocal(p); tf.sin(x); tf.cos(x); tf.tan(x); tf.atan(x); tf.asin(u); tf.acos(u)
        tf.tanh(x); tf.sigmoid(x); tf.log_sigmoid(x); tf.erf(x); tf.lgamma(p); tf.digamma(p); tf.round(edge * 1.25)
        tf.floor(x); tf.abs(edge); tf.asinh(x); tf.atanh(u); tf.cast(x * 3, tf.int32); tf.to_float(ids)
    """,
    "binary": """
        tf.add(x, 1); tf.add(1.0, x); tf.add(x, v); x + v; x - v; x * v; x / p; x // p; x % p; p ** x; x ** 2; 2 ** x
        tf.subtract(1.0, x); tf.multiply(2.0, x); tf.divide(x, p); tf.divide(ids, 2); tf.div(ids - 3, 2)
        tf.truediv(ids, 2)
        tf.div(x, p); tf.floordiv(ids, 2); tf.mod(ids - 3, 2); tf.pow(edge, 2.0); tf.pow(edge, 0.0); tf.atan2(x, p)
        tf.maximum(edge, 0.0); tf.minimum(edge, 0.0); tf.squared_difference(x, v); tf.div_no_nan(x, edge)
        tf.math.xlogy(x, p); tf.add_n([x, p, x]); tf.accumulate_n([x, p]); tf.scalar_mul(2.0, x)
        tf.equal(ids, 1); tf.not_equal(x, 0); x > 0; tf.divide(1, p); tf.math.multiply_no_nan(x, edge)
    """,
    "reductions": """
        tf.reduce_sum(x, reduction_indices=1, keep_dims=True); tf.reduce_mean(x, 0); tf.reduce_mean(ids)
        tf.reduce_prod(x, 1); tf.reduce_max(edge, 1); tf.reduce_min(x); tf.reduce_max(x[:0], 0)
        tf.reduce_logsumexp(x, 1); tf.math.reduce_std(x, 1); tf.math.reduce_variance(x, 0); tf.count_nonzero(edge)
        tf.norm(x); tf.norm(x, 1, 1); tf.norm(x, np.inf); tf.norm(x, 3, 0); tf.global_norm([x, v]); tf.argmax(edge, 1)
        tf.argmin(edge); tf.cumsum(x, 1, True, True); tf.cumprod(x, 1); tf.cumprod(p); tf.nn.moments(x, [0])
        tf.nn.moments(image, [0, 1, 2], keep_dims=True); tf.nn.weighted_moments(x, [1], p); tf.nn.zero_fraction(edge)
        tf.segment_sum(x, [0, 0]); tf.segment_mean(x, [1, 1]); tf.segment_max(x, [0, 0]); tf.bincount(ids)
        tf.unsorted_segment_sum(v, ids, 4); tf.unsorted_segment_mean(v, ids, 4); tf.unsorted_segment_max(v, ids, 3)
        tf.nn.normalize_moments(*tf.nn.sufficient_statistics(x, [0])); tf.math.reduce_euclidean_norm(x, 1)
    """,
    "clipping": """
        tf.clip_by_value(edge, 0.0, 1.0); tf.clip_by_value(x, -p, p); tf.clip_by_norm(x, 1.0); tf.clip_by_norm(x, [1.0])
        tf.clip_by_norm(x, 1.0, [1]); tf.clip_by_norm(x, 100); tf.clip_by_norm(x * 0, 1.0); tf.clip_by_norm(x, -1.0)
        tf.clip_by_global_norm([x, v], 1.0); tf.clip_by_global_norm([x], 100.0)
        tf.clip_by_global_norm([x], 1.0, p[0, 0])
        tf.clip_by_global_norm([x * np.inf], 1.0)[0]; tf.clip_by_average_norm(x, 0.1)
        tf.clip_by_norm(tf.IndexedSlices(x, tf.constant([0, 1]), tf.constant([2, 3])), 1.0)
        tf.nn.l2_normalize(x, 1); tf.nn.l2_normalize(x * 0, dim=1); tf.nn.l2_loss(x)
    """,
    "arrays": """
        tf.reshape(x, [-1]); tf.transpose(x); tf.concat([x, p], -1); tf.stack([x, p], 1); tf.unstack(x)
        tf.split(x, 3, 1)
        tf.split(x, [1, -1], 1); tf.tile(x, [2, 1]); tf.pad(x, [[1, 0], [0, 1]]); tf.pad(x, [[1, 0], [0, 1]], "REFLECT")
        tf.expand_dims(x, dim=1); tf.squeeze(x[None], squeeze_dims=[0]); x[:, ::-1]; x[1, 1:]
        tf.slice(x, [0, 1], [-1, 1])
        tf.gather(v, ids); tf.gather(x, ids, axis=1); tf.gather_nd(x, [[0, 1], [1, 2]]); tf.batch_gather(x, [[0], [2]])
        tf.gather(x, [[0], [2]], batch_dims=1); tf.boolean_mask(x, x > 0); tf.where(x > 0, x, p); tf.where(x > 0)
        tf.where([True, False], x, p); tf.one_hot(ids, 2); tf.sequence_mask(ids); tf.reverse_sequence(x, [2, 3], 1)
        tf.zeros_like(x); tf.ones_like(x); tf.zeros([2, 1]); tf.ones([2], tf.int32); tf.fill([2], v[0]); tf.eye(2, 3)
        tf.range(1, 4.0); tf.range(0, 1, 0.3); tf.linspace(0.0, 1.0, 4); tf.lin_space(v[0], v[1], 3); tf.shape(x)
        tf.size(x)
        tf.meshgrid(v, v); tf.scatter_nd(ids[:, None], v, [4], "named"); tf.dynamic_partition(v, ids, 3); tf.unique(ids)
        tf.tensor_scatter_add(v, [[0]], v[1:2], "added"); tf.tensor_scatter_sub(v, [[0]], v[1:2], "taken")
        tf.tensor_scatter_update(v, [[0]], v[1:2], "set"); tf.nn.top_k(edge, 2, True, "best"); tf.sort(x)
        tf.argsort(edge)
        tf.dynamic_stitch([[0], [1]], [x[:1], p[:1]]); tf.broadcast_to(v, [2, 3]); tf.roll(x, 1, 1); tf.repeat(v, ids)
        tf.constant([1, 2], shape=[2, 2]); tf.sparse_to_dense([1], [3], 2.0); tf.confusion_matrix(ids, ids[::-1])
        tf.stop_gradient(x); tf.identity(x); tf.setdiff1d(ids, [0]); tf.diag(v); tf.searchsorted(tf.sort(v), v)
    """,
    "linear_algebra": """
        tf.matmul(x, p, False, True, False, False, False, False, "product"); tf.matmul(x[None], p[None], True)
        x @ tf.transpose(p); tf.tensordot(x, v, 1); tf.einsum("ij,kj->ik", x, p); tf.einsum("ij->j", x)
        tf.trace(square)
        tf.einsum("bi,bj->bij", x, p); tf.matrix_inverse(square); tf.cholesky(square); tf.matrix_solve(square, x)
        tf.matrix_triangular_solve(square, x); tf.linalg.logdet(square + [[0, 0.2], [0, 0]]); tf.matrix_diag(x)
        tf.matrix_diag_part(square)
        tf.matrix_band_part(square, 0, -1); tf.matrix_set_diag(square, v[:2]); tf.svd(x, compute_uv=False)
        tf.self_adjoint_eigvals(square); tf.diag_part(square); tf.matrix_transpose(x); tf.linalg.matvec(x, v)
        tf.sparse_tensor_dense_matmul(sparse, x); tf.sparse_tensor_to_dense(sparse); tf.sparse_reduce_sum(sparse, 1)
        tf.sparse_add(sparse, square); tf.sparse_retain(sparse, [True, False]).values
    """,
    "activations": """
        tf.nn.relu(edge); tf.nn.relu6(edge * 3); tf.nn.leaky_relu(edge); tf.nn.elu(x); tf.nn.selu(x); tf.nn.crelu(x)
        tf.nn.softplus(x); tf.nn.softsign(x); tf.nn.swish(x); tf.nn.softmax(x); tf.nn.softmax(x, dim=0)
        tf.nn.softmax(image); tf.nn.log_softmax(x); tf.nn.log_softmax(image, 1); tf.nn.bias_add(x, v)
        tf.nn.xw_plus_b(square, x, v); tf.nn.relu_layer(square, x, v); tf.nn.in_top_k(x, [0, 1], 1)
        tf.nn.dropout(x, 0.5, seed=3); tf.nn.dropout(x, 0.5 + p[0, 0] / 9, [1, None], 3); tf.nn.dropout(x, 1.0)
        tf.nn.dropout(x, rate=0.2, seed=1, name="thin"); tf.nn.embedding_lookup(x, [1, 1])
        tf.nn.embedding_lookup(x, [0], max_norm=1.0); tf.nn.embedding_lookup([x, p], ids, "div")
        tf.nn.embedding_lookup_sparse(x, sparse_ids, None, combiner="mean")
        tf.nn.embedding_lookup_sparse(x, sparse_ids, sparse, combiner="sqrtn")
        tf.nn.safe_embedding_lookup_sparse([x], sparse_ids)
    """,
    "convolutions": """
        tf.nn.conv2d(image, kernel, [1, 2, 2, 1], "SAME"); tf.nn.conv1d(image[0], kernel[0], 2, "VALID")
        tf.nn.conv2d_transpose(image[:, :2, :2], kernel, [1, 3, 3, 2], [1, 2, 2, 1], "SAME")
        tf.nn.atrous_conv2d(image, kernel, 2, "SAME"); tf.nn.convolution(image, kernel, "VALID")
        tf.nn.depthwise_conv2d(image, kernel, [1, 1, 1, 1], "VALID")
        tf.nn.separable_conv2d(image, kernel[..., :1], kernel[:1, :1], [1, 1, 1, 1], "VALID")
        tf.nn.conv3d(image[None], kernel[None], [1] * 5, "VALID"); tf.nn.pool(image, [2, 2], "AVG", "VALID")
        tf.nn.max_pool(image, [1, 2, 2, 1], [1, 2, 2, 1], "SAME"); tf.nn.avg_pool(image, 2, 2, "SAME")
        tf.nn.max_pool(image * 0 + 1, 2, 1, "VALID"); tf.nn.max_pool_with_argmax(image, [1, 2, 2, 1], [1] * 4, "VALID")
        tf.nn.lrn(image); tf.nn.batch_normalization(x, v, v * v, v, v, 0.01)
        tf.nn.fused_batch_norm(image, v[:2], v[1:]); tf.nn.fused_batch_norm(image / 1000, v[:2], v[1:], epsilon=1e-9)[0]
        tf.nn.fused_batch_norm(image, v[:2], v[1:], v[:2], p[0, :2], is_training=False)[0]
        tf.space_to_depth(image[:, :2, :2], 2); tf.extract_image_patches(image, [1, 2, 2, 1], [1] * 4, [1] * 4, "VALID")
    """,
    "losses": """
        tf.nn.softmax_cross_entropy_with_logits(labels=u, logits=x)
        tf.nn.softmax_cross_entropy_with_logits_v2(labels=u, logits=x)
        tf.nn.softmax_cross_entropy_with_logits(None, u, x, 0)
        tf.nn.sparse_softmax_cross_entropy_with_logits(labels=ids[:2], logits=x)
        tf.nn.sigmoid_cross_entropy_with_logits(labels=u, logits=edge); tf.nn.log_poisson_loss(p, x, True)
        tf.nn.weighted_cross_entropy_with_logits(u, x, 2.0); tf.losses.mean_squared_error(p, x, edge)
        tf.losses.absolute_difference(p, x); tf.losses.huber_loss(p, x); tf.losses.hinge_loss(tf.round(u), x)
        tf.losses.log_loss(tf.round(u), u); tf.losses.cosine_distance(p, x, 1)
        tf.losses.mean_pairwise_squared_error(p, x)
        tf.losses.softmax_cross_entropy(u, x, label_smoothing=0.1); tf.losses.sigmoid_cross_entropy(u, x, 2.0, 0.1)
        tf.losses.sparse_softmax_cross_entropy(ids[:2], x, [1.0, 0.0]); tf.losses.mean_squared_error(p, x, 0.0)
        tf.nn.nce_loss(tf.transpose(x), v, labels, square, 2, 3, sampled_values=sampled)
        tf.nn.sampled_softmax_loss(tf.transpose(x), v, labels, square, 2, 3, sampled_values=sampled)
        tf.nn.ctc_loss(tf.cast(sparse_ids, tf.int32), tf.stack([x, p, x]), [3, 2])
        tf.nn.ctc_greedy_decoder(tf.stack([x, p, x]), [3, 2])[1]; tf.edit_distance(sparse_ids, sparse_ids)
        tf.nn.ctc_beam_search_decoder(tf.stack([x, p, x]), [3, 2])[1]
    """,
    "images": """
        tf.image.resize_images(image, [2, 4]); tf.image.resize_bilinear(image, [4, 2], True)
        tf.image.resize_nearest_neighbor(image, [4, 2]); tf.image.resize_bicubic(image, [2, 2])
        tf.image.resize_area(image, [2, 2]); tf.image.resize_image_with_crop_or_pad(image, 2, 4)
        tf.image.resize_image_with_pad(image, 2, 3); tf.image.central_crop(image[0], 0.5); tf.image.rot90(image)
        tf.image.crop_and_resize(image, [[0.0, 0.1, 0.8, 1.0]], [0], [2, 2]); tf.image.flip_left_right(image)
        tf.image.per_image_standardization(image[0]); tf.image.adjust_brightness(u[None], 0.9)
        tf.image.adjust_contrast(u[None], 2.0); tf.image.adjust_hue(u[None], 0.2)
        tf.image.adjust_saturation(u[None], 2.0)
        tf.image.adjust_gamma(u[None], 2.0); tf.image.rgb_to_grayscale(u[None]); tf.image.rgb_to_hsv(u[None])
        tf.image.rgb_to_yuv(u[None]); tf.image.convert_image_dtype(u, tf.uint8); tf.image.total_variation(image)
        tf.image.psnr(image, image * 0.9, 1.0); tf.image.ssim(image, image * 0.9, 4.0, 2); tf.image.sobel_edges(image)
        tf.image.extract_glimpse(image, [2, 2], [[0.0, 0.0]], uniform_noise=False, centered=True)
        tf.image.non_max_suppression([[0.0, 0, 1, 1], [0, 0, 1, 0.9]], [0.5, 0.6], 2)
        tf.image.adjust_jpeg_quality(tf.zeros([1, 1, 3]), 90, "lossy")
    """,
    "control_flow": """
        tf.cond(v[0] > 0, lambda: x * x, lambda: x); tf.case([(v[0] > 0, lambda: x * p)], lambda: x)
        tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, y * x), [0, x]); tf.map_fn(tf.square, x)
        tf.scan(lambda a, b: a * b, x); tf.foldl(lambda a, b: a * b, x); tf.tuple([x, p])
        tf.py_func(np.sum, [x], tf.float32)
        tf.numpy_function(np.sum, [x], tf.float32, "total"); tf.hessians(tf.reduce_sum(v ** 3), v)
    """,
    "schedules": """
        tf.train.exponential_decay(1.0, 5, 2, 0.5, True); tf.train.natural_exp_decay(1.0, 5, 2, 0.5)
        tf.train.inverse_time_decay(1.0, 5, 2, 0.5); tf.train.polynomial_decay(1.0, 5, 3, 0.1, 2.0, True)
        tf.train.piecewise_constant(ids[0], [0, 2], [1.0, 0.5, 0.1]); tf.train.cosine_decay(1.0, 2, 5, 0.1)
        tf.train.cosine_decay_restarts(1.0, 7, 3); tf.train.linear_cosine_decay(1.0, 2, 5)
    """,
    "random": """
        tf.random_uniform([3], -1, 2, seed=1); tf.random_uniform([3], 0, 9, tf.int32, 1)
        tf.random_normal([3], v, 2.0, seed=1)
        tf.random_uniform([2], seed=1, name="noise").name.rpartition("/")[2]
        tf.truncated_normal([3], seed=1); tf.random_shuffle(v, 1); tf.multinomial(x, 4, 1); tf.random_crop(x, [1, 2], 1)
        tf.random_gamma([2], 2.0, seed=1); tf.random_poisson(3.0, [2], seed=1); tf.random.stateless_normal([2], [1, 2])
        tf.image.random_flip_left_right(image, 1); tf.image.random_brightness(u[None], 0.5, 1)
        tf.image.random_contrast(u[None], 0.5, 2.0, 1); tf.nn.log_uniform_candidate_sampler([[0]], 1, 3, True, 9, 1)
        tf.glorot_uniform_initializer(1)([2, 3]); tf.glorot_normal_initializer(1)([2, 3])
        tf.variance_scaling_initializer(seed=1)([2, 3]); tf.orthogonal_initializer(seed=1)([2, 3])
        tf.uniform_unit_scaling_initializer(seed=1)([2, 3]); tf.initializers.he_normal(1)([2, 3])
        tf.random_uniform_initializer(seed=1)([2]); tf.random_uniform_initializer(0, 5, 1, tf.int32)([2])
        tf.distributions.Normal(v, p[0]).log_prob(x); tf.distributions.Categorical(x).entropy()
        tf.distributions.Bernoulli(x).log_prob(tf.round(u)); tf.distributions.Normal(v, p[0]).sample(seed=1)
    """,
    "strings_and_signals": """
        tf.string_split(["a b", " c"]).values; tf.strings.split(["a,,b"], ",").values
        tf.string_split(["ab"], "").values
        tf.string_to_hash_bucket_fast(["a", "b"], 99); tf.string_to_hash_bucket(["a"], 99); tf.as_string(v)
        tf.string_to_number(["1.5"]); tf.reduce_join([["a", "b"]], 1); tf.substr("hello", 1, 2)
        tf.string_join(["a", "b"])
        tf.decode_csv(["1,"], [[0], [2.5]]); tf.decode_raw("abcd", tf.uint8); tf.regex_replace("aab", "a+", "c")
        tf.abs(tf.signal.stft(tf.reshape(image, [-1]), 8, 8)); tf.signal.hann_window(4); tf.signal.dct(x)
        tf.signal.linear_to_mel_weight_matrix(2, 5); tf.abs(tf.fft(tf.complex(x, p))); tf.signal.frame(v, 2, 1)
    """,
}

# Later releases compute these with other ops, or name them otherwise, and give the same numbers.
OTHER_OPS = re.compile(
    r"^tf\.cholesky\(|accumulate_n|logsumexp|bincount|batch_gather|eye|confusion|einsum|triangular|matrix_(set_)?diag|sqrtn|ssim|dct"
    r"|frame|standardization|polynomial|nn.(sigmoid|weighted)_cross|uniform|normal\(|initializer|jpeg"
)
# 1.15 has no first, or no second, gradient of these, and later releases do.
NO_FIRST_GRADIENT = re.compile(r"euclidean|contrast")
NO_SECOND_GRADIENT = re.compile(r"softsign|sparse_softmax_cross|while_loop|map_fn|scan|foldl|hessians")


def expressions(family):
    return [each.strip() for line in FAMILIES[family].splitlines() for each in line.split(";") if each.strip()]


def _inputs(tf):
    """The differentiable inputs, and all the names that an expression may use."""
    arrays = {
        "x": kit.data(2, 3),
        "p": np.abs(kit.data(2, 3, seed=1)) + 0.5,
        "u": np.abs(np.tanh(kit.data(2, 3, seed=2) / 2)),
        "v": kit.data(3, seed=3),
        "edge": np.array([[0, 0, -1], [1, 2, 2]], "float32"),  # zeros, ties and the ends of ranges
        "square": np.array([[2, 0.5], [0.5, 1]], "float32"),
        "image": kit.data(1, 3, 3, 2, seed=4),
        "kernel": kit.data(2, 2, 2, 2, seed=5),
    }
    sources = {name: tf.placeholder_with_default(array, array.shape) for name, array in arrays.items()}
    return [sources[name] for name in sorted(sources)], {
        **sources,
        "tf": tf,
        "np": np,
        "ids": tf.constant([2, 0, 2]),
        "sparse": tf.SparseTensor([[0, 1], [1, 0]], sources["p"][0, :2], [2, 2]),
        "sparse_ids": tf.SparseTensor([[0, 0], [1, 0]], tf.constant([1, 0], tf.int64), [2, 2]),
        "labels": tf.constant([[0], [2]], tf.int64),
        "sampled": ([1, 2], [[0.5], [0.25]], [0.5, 0.25]),
    }


def _weights(tf, output):
    if output.shape.is_fully_defined():
        shape = output.shape.as_list()
        return tf.constant(np.cos(np.arange(np.prod(shape))).reshape(shape), output.dtype)
    return tf.reshape(tf.cos(tf.cast(tf.range(tf.size(output)), output.dtype)), tf.shape(output))


def _gradients(tf, outputs, sources):
    """Of an unevenly weighted sum. Empty where an op has none."""
    floats = [output for output in outputs if output.dtype.is_floating]
    try:
        found = tf.gradients(floats, sources, [_weights(tf, output) for output in floats]) if floats else []
    except (LookupError, TypeError):
        return []
    return [tf.convert_to_tensor(gradient) for gradient in found if gradient is not None]


def build(tf, expression, sources, names):
    """What is known before a run, and the tensors to fetch."""
    with tf.name_scope("case") as scope:
        outputs = [tf.convert_to_tensor(output) for output in tf.nest.flatten(eval(expression, dict(names)))]
    facts = {
        "ops": [[output.op.type, output.name.replace(scope, "")] for output in outputs],
        "types": [[output.dtype.name, str(output.shape).replace("None", "?")] for output in outputs],
    }
    first = [] if NO_FIRST_GRADIENT.search(expression) else _gradients(tf, outputs, sources)
    squares = [] if NO_SECOND_GRADIENT.search(expression) else [tf.square(gradient) for gradient in first]
    tensors = {"values": outputs, "first": first, "second": _gradients(tf, squares, sources)}
    return {} if OTHER_OPS.search(expression) else facts, tensors


def session(tf):
    config = tf.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
    return tf.Session(config=config)


def sweep(family, tf):
    inputs = _inputs(tf)
    built = {expression: build(tf, expression, *inputs) for expression in expressions(family)}
    with session(tf) as running:
        numbers = running.run({expression: tensors for expression, (_, tensors) in built.items()})
    return {expression: {**facts, **numbers[expression]} for expression, (facts, _) in built.items()}


PROBES = {family: functools.partial(sweep, family) for family in FAMILIES}
