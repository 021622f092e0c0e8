"""`tf.contrib.losses`."""

from tf1compat._catalog.rows import Modules, same_as, supplied
from tf1compat._catalog.slim_names import SLIM, from_slim

_LOSSES = from_slim(
    "loss_ops",
    """absolute_difference add_loss compute_weighted_loss cosine_distance get_losses get_regularization_losses
    get_total_loss hinge_loss log_loss mean_pairwise_squared_error mean_squared_error sigmoid_cross_entropy
    softmax_cross_entropy sparse_softmax_cross_entropy""",
)

MODULES: Modules = {
    "contrib.losses": [_LOSSES, same_as("contrib.losses.python", "metric_learning")],
    "contrib.losses.python.losses": [_LOSSES, supplied(SLIM, "loss_ops")],
    "contrib.losses.python.metric_learning": [
        from_slim(
            "metric_loss_ops",
            """cluster_loss contrastive_loss lifted_struct_loss npairs_loss npairs_loss_multilabel
            triplet_semihard_loss""",
        ),
        supplied(SLIM, "metric_loss_ops"),
    ],
}
