"""tf.contrib.image, resampler, nn and sparsemax."""

import numpy as np

from tests.probes import kit

IMAGES = kit.data(2, 4, 5, 1)


def probe_projective(tf):
    image, x = tf.contrib.image, tf.constant(IMAGES)
    both = image.compose_transforms(
        image.angles_to_projective_transforms([0.3, -1.0], 4.0, 5.0),
        image.translations_to_projective_transforms([[1, 0], [0, 2]]),
    )
    outputs = [
        image.rotate(x, 0.6),
        image.rotate(x[0], -0.4, "bilinear"),
        image.translate(x, [[1, 0], [-0.5, 1.5]], "BILINEAR"),
        image.translate(tf.cast(x[0, :, :, 0] * 20 + 100, tf.uint8), [0.5, -1.5]),
        image.transform(x, [1, 0.1, 0, 0, 0.9, 0.3, 0.02, 0], "BILINEAR", [3, 6]),
        image.transform(x, both),
        image.matrices_to_flat_transforms(2 * image.flat_transforms_to_matrices(both)),
    ]
    return kit.trace(tf, outputs, wrt=[x])


def probe_dense_warp(tf):
    x, flow = tf.placeholder(tf.float32, [None, 4, 5, 1]), tf.constant(kit.data(2, 4, 5, 2, seed=1))
    whole = tf.round(flow)
    warped = [tf.contrib.image.dense_image_warp(x, each) for each in (flow, whole)]
    return kit.trace(tf, warped, {x: IMAGES}, [x, flow, whole])


@kit.options(atol=1e-4)
def probe_splines(tf):
    points, values, queries = (
        tf.constant(kit.data(2, n, 2, seed=seed, dtype="float64")) for seed, n in enumerate([5, 5, 3])
    )
    outputs = [
        tf.contrib.image.interpolate_spline(points, values, queries, order, order % 2 / 10) for order in (1, 2, 3, 4)
    ]
    return kit.trace(tf, outputs, wrt=[points, values, queries])


def probe_sparse_warp(tf):
    x, source = tf.constant(IMAGES.astype("float64")), tf.constant(np.abs(kit.data(2, 3, 2, dtype="float64")) + 0.5)
    moved = source + kit.data(2, 3, 2, seed=1, dtype="float64") / 3
    pinned = tf.contrib.image.sparse_image_warp(x, source, moved, num_boundary_points=2)
    return kit.trace(tf, [tf.contrib.image.sparse_image_warp(x, source, moved), pinned[1]], wrt=[x, source])


def probe_resampler(tf):
    x, places = tf.constant(IMAGES), tf.constant(kit.data(2, 3, 4, 2, seed=1) * 2 + 1.5)
    return kit.trace(tf, tf.contrib.resampler.resampler(x, places), wrt=[x, places])


def probe_connected_components(tf):
    blobs = np.random.RandomState(0).choice(3, (2, 9, 8), p=[0.3, 0.6, 0.1]).astype("int32")
    return kit.trace(
        tf, [tf.contrib.image.connected_components(each) for each in (blobs, blobs[0] > 0, np.ones([1, 3]))]
    )


def probe_bipartite_match(tf):
    distances, match = kit.data(4, 3), tf.contrib.image.bipartite_match
    return kit.trace(tf, [list(match(distances, -1.0)), list(match(distances, 2.0)), list(match(distances.T, -1.0, 2))])


def probe_nn(tf):
    nn, x, alpha = tf.contrib.nn, tf.constant(kit.data(3, 4)), tf.constant([0.5, 1.0, 2.0, 3.0])
    labels = tf.nn.softmax(x * 2)
    tf.set_random_seed(1)
    outputs = [
        nn.alpha_dropout(x, 0.7, [3, 1], seed=2),
        nn.scaled_softplus(x, alpha, 2.0),
        nn.deprecated_flipped_softmax_cross_entropy_with_logits(x, labels),
        nn.deprecated_flipped_sigmoid_cross_entropy_with_logits(x, labels),
        nn.deprecated_flipped_sparse_softmax_cross_entropy_with_logits(x, [0, 3, 1]),
        nn.nth_element(x, 1),
    ]
    return kit.trace(tf, outputs, wrt=[x, alpha])


def probe_sparsemax(tf):
    x = tf.constant(kit.data(3, 4))
    masked = x + [0, 0, 0, -np.inf]
    chosen = tf.contrib.sparsemax.sparsemax(x)
    loss = tf.contrib.sparsemax.sparsemax_loss(x, chosen, np.eye(4, dtype="float32")[:3])
    return kit.trace(tf, [chosen, loss, tf.contrib.sparsemax.sparsemax(masked)], wrt=[x])


@kit.options(atol=1e-4)
def probe_signal(tf):
    signal, x = tf.contrib.signal, tf.constant(kit.data(24))
    spectrum = signal.stft(x, 8, 4)
    mel = tf.matmul(tf.abs(spectrum), signal.linear_to_mel_weight_matrix(3, 5, 8000))
    outputs = [
        signal.inverse_stft(spectrum, 8, 4, window_fn=signal.inverse_stft_window_fn(4)),
        signal.mfccs_from_log_mel_spectrograms(tf.log(mel + 1)),
        signal.overlap_and_add(signal.frame(x, 5, 3, True), 2),
        signal.hann_window(5),
        signal.hamming_window(6, False),
    ]
    return kit.trace(tf, outputs, wrt=[x])


def probe_bilinear_and_yiq(tf):
    sample = kit.module(tf, "contrib.image.python.ops.dense_image_warp")._interpolate_bilinear
    colours = kit.module(tf, "contrib.image.python.ops.distort_image_ops")
    points, image = kit.data(2, 3, 2) * 2 + 1, np.abs(kit.data(2, 2, 3)) / 3
    tf.set_random_seed(1)
    return tf.Session().run(
        [
            sample(IMAGES, points),
            sample(IMAGES[:, :, :4], points, indexing="xy"),
            colours.adjust_hsv_in_yiq(image, 0.7, 0.5, 1.2),
            colours.random_hsv_in_yiq(image, 0.5, 0.5, 1.5, seed=2),
        ]
    )


def probe_sparsemax_of_no_numbers(tf):
    rows = np.float32([[0, np.nan, 0], [0, np.inf, 0], [0, -np.inf, 0], [-np.inf] * 3])
    return tf.Session().run(tf.contrib.sparsemax.sparsemax(rows))
