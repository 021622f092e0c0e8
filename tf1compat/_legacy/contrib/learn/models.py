"""The pieces that tutorials put into a model_fn, and the running of a graph without an estimator."""

from typing import Any, Dict, Iterable, List, Optional, Tuple

from tf1compat._backend import tf
from tf1compat._types import Feeds, Fetches, Tensor, TensorLike
from tf1compat.errors import InvalidValueError

PredictionsAndLoss = Tuple[Tensor, Tensor]


def embedding_lookup(params: TensorLike, ids: TensorLike, name: str = "embedding_lookup") -> Tensor:
    return tf.nn.embedding_lookup(tf.convert_to_tensor(params), ids, name=name)


def categorical_variable(tensor_in: TensorLike, n_classes: int, embedding_size: int, name: str) -> Tensor:
    with tf.variable_scope(name):
        return embedding_lookup(tf.get_variable(f"{name}_embeddings", [n_classes, embedding_size]), tensor_in)


def mean_squared_error_regressor(
    tensor_in: Tensor, labels: Tensor, weights: TensorLike, biases: TensorLike, name: Optional[str] = None
) -> PredictionsAndLoss:
    with tf.name_scope(name, "mean_squared_error_regressor"):
        table = tf.nn.xw_plus_b(tensor_in, weights, biases)
        fitted = tf.squeeze(table, 1) if labels.shape.ndims == 1 else table
        return fitted, tf.losses.mean_squared_error(labels, fitted)


def softmax_classifier(
    tensor_in: Tensor,
    labels: Tensor,
    weights: TensorLike,
    biases: TensorLike,
    class_weight: TensorLike = None,
    name: Optional[str] = None,
) -> PredictionsAndLoss:
    with tf.name_scope(name, "softmax_classifier"):
        plain = tf.nn.xw_plus_b(tensor_in, weights, biases)
        scaled = plain if class_weight is None else plain * class_weight
        return tf.nn.softmax(scaled), tf.losses.softmax_cross_entropy(labels, scaled)


def _coefficients(scope: str, x: Tensor, y: Tensor, mean: Optional[float], deviation: float) -> List[TensorLike]:
    width, dtype = 1 if y.shape.ndims == 1 else y.shape[-1], x.dtype.base_dtype
    start = None if mean is None else tf.random_normal_initializer(mean, deviation, dtype=dtype)
    with tf.variable_scope(scope):
        shapes = {"weights": [x.shape[1], width], "bias": [width]}
        return [tf.get_variable(name, shape, dtype, start) for name, shape in shapes.items()]


def linear_regression(
    x: Tensor, y: Tensor, init_mean: Optional[float] = None, init_stddev: float = 1.0
) -> PredictionsAndLoss:
    return mean_squared_error_regressor(x, y, *_coefficients("linear_regression", x, y, init_mean, init_stddev))


def logistic_regression(
    x: Tensor, y: Tensor, class_weight: TensorLike = None, init_mean: Optional[float] = None, init_stddev: float = 1.0
) -> PredictionsAndLoss:
    if class_weight is None:
        by_convention = (op.outputs[0] for op in x.graph.get_operations() if op.name == "class_weight")
        class_weight = next(by_convention, None)
    weights, bias = _coefficients("logistic_regression", x, y, init_mean, init_stddev)
    return softmax_classifier(x, y, weights, bias, class_weight)


def linear_regression_zero_init(x: Tensor, y: Tensor) -> PredictionsAndLoss:
    return linear_regression(x, y, 0.0, 0.0)


def logistic_regression_zero_init(x: Tensor, y: Tensor) -> PredictionsAndLoss:
    return logistic_regression(x, y, None, 0.0, 0.0)


def run_feeds(
    output_dict: Dict[str, Fetches], feed_dicts: Iterable[Feeds], restore_checkpoint_path: Optional[str] = None
) -> List[Dict[str, Any]]:
    if not output_dict or not feed_dicts:
        raise InvalidValueError("There is nothing to run. Pass a dict of tensors, and at least one feed_dict or None.")
    graph = tf.nest.flatten(output_dict)[0].graph
    with graph.as_default(), tf.Session() as session:
        if restore_checkpoint_path and tf.global_variables():
            tf.train.Saver().restore(session, restore_checkpoint_path)
        else:
            session.run(tf.global_variables_initializer())
        session.run(tf.train.Scaffold.default_local_init_op())
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        try:
            return [session.run(output_dict, feed) for feed in feed_dicts]
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


def run_n(
    output_dict: Dict[str, Fetches], feed_dict: Feeds = None, restore_checkpoint_path: Optional[str] = None, n: int = 1
) -> List[Dict[str, Any]]:
    return run_feeds(output_dict, (feed_dict for _ in range(n)), restore_checkpoint_path)


def infer(restore_checkpoint_path: str, output_dict: Dict[str, Fetches], feed_dict: Feeds = None) -> Dict[str, Any]:
    return run_n(output_dict, feed_dict, restore_checkpoint_path)[0]
