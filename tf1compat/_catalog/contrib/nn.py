"""`tf.contrib.nn`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, same_as, supplied

_OURS = f"{LEGACY}.nn"

MODULES: Modules = gathered(
    "contrib.nn",
    "python.ops",
    {
        "alpha_dropout": [supplied(_OURS, "alpha_dropout")],
        "cross_entropy": [
            supplied(
                _OURS,
                """deprecated_flipped_sigmoid_cross_entropy_with_logits
                deprecated_flipped_softmax_cross_entropy_with_logits
                deprecated_flipped_sparse_softmax_cross_entropy_with_logits""",
            )
        ],
        "sampling_ops": [supplied(f"{LEGACY}.sampled_losses", "rank_sampled_softmax_loss sampled_sparse_softmax_loss")],
        "scaled_softplus": [supplied(_OURS, "scaled_softplus")],
    },
)
extend(MODULES, "contrib.nn", same_as("nn", "conv1d_transpose"), same_as("python.ops.nn_ops", "nth_element"))
