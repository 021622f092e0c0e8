"""`tf.contrib.nn`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

MODULES: Modules = {
    "contrib.nn": [
        same_as("nn", "conv1d_transpose"),
        same_as("python.ops.nn_ops", "nth_element"),
        supplied(
            f"{LEGACY}.nn",
            """alpha_dropout deprecated_flipped_sigmoid_cross_entropy_with_logits
            deprecated_flipped_softmax_cross_entropy_with_logits
            deprecated_flipped_sparse_softmax_cross_entropy_with_logits scaled_softplus""",
        ),
        unsupported(
            "rank_sampled_softmax_loss sampled_sparse_softmax_loss",
            "is not supplied.",
            "Use tf.nn.sampled_softmax_loss.",
        ),
    ],
}
