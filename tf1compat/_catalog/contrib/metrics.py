"""`tf.contrib.metrics`."""

from tf1compat._catalog.rows import Modules, same_as, supplied
from tf1compat._catalog.slim_names import SLIM, from_slim

_CLASSIFICATION = from_slim("classification", "accuracy f1_score")
_CONFUSION = same_as("", "confusion_matrix")
_SETS = same_as("sets", "set_difference set_intersection set_size set_union")

MODULES: Modules = {
    "contrib.metrics": [
        _CLASSIFICATION,
        _CONFUSION,
        _SETS,
        from_slim("histogram_ops", "auc_using_histogram"),
        from_slim(
            "metric_ops",
            """aggregate_metric_map aggregate_metrics auc_with_confidence_intervals cohen_kappa count
            precision_at_recall precision_recall_at_equal_thresholds recall_at_precision sparse_recall_at_top_k
            streaming_accuracy streaming_auc streaming_concat streaming_covariance streaming_curve_points
            streaming_dynamic_auc streaming_false_negative_rate streaming_false_negative_rate_at_thresholds
            streaming_false_negatives streaming_false_negatives_at_thresholds streaming_false_positive_rate
            streaming_false_positive_rate_at_thresholds streaming_false_positives
            streaming_false_positives_at_thresholds streaming_mean streaming_mean_absolute_error
            streaming_mean_cosine_distance streaming_mean_iou streaming_mean_relative_error
            streaming_mean_squared_error streaming_mean_tensor streaming_pearson_correlation
            streaming_percentage_less streaming_precision streaming_precision_at_thresholds streaming_recall
            streaming_recall_at_k streaming_recall_at_thresholds streaming_root_mean_squared_error
            streaming_sensitivity_at_specificity streaming_sparse_average_precision_at_k
            streaming_sparse_average_precision_at_top_k streaming_sparse_precision_at_k
            streaming_sparse_precision_at_top_k streaming_sparse_recall_at_k streaming_specificity_at_sensitivity
            streaming_true_negatives streaming_true_negatives_at_thresholds streaming_true_positives
            streaming_true_positives_at_thresholds""",
        ),
    ],
    "contrib.metrics.python.metrics": [_CLASSIFICATION, supplied(SLIM, "classification")],
    "contrib.metrics.python.ops": [supplied(SLIM, "histogram_ops metric_ops")],
    "contrib.metrics.python.ops.confusion_matrix_ops": [_CONFUSION],
    "contrib.metrics.python.ops.set_ops": [_SETS],
}
