"""The k-means estimator."""

import time
from typing import Any, Dict, Iterator, Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._backend.contrib.clustering import KMeans
from tf1compat._legacy.contrib.learn.common import Config, Data, InputFn, Tensors, arguments, taken_by
from tf1compat._legacy.contrib.learn.estimator import Estimator
from tf1compat._legacy.contrib.learn.results import ModelFnOps
from tf1compat._types import Element, Tensor
from tf1compat.errors import InvalidValueError


class _ChooseCentres(tf.train.SessionRunHook):
    """One batch may hold too few points, so the chief reads on until there are enough. The others wait."""

    def __init__(self, are_chosen: Tensor, choose: Optional[Element]) -> None:
        self.are_chosen, self.choose = are_chosen, choose

    def after_create_session(self, session: "tf.Session", coord: object) -> None:
        while not session.run(self.are_chosen):
            time.sleep(1) if self.choose is None else session.run(self.choose)


class _StopOnceSettled(tf.train.SessionRunHook):
    def __init__(self, loss: Tensor, tolerance: float) -> None:
        self.loss, self.tolerance, self.last = loss, tolerance, float("nan")

    def before_run(self, run_context: "tf.train.SessionRunContext") -> "tf.train.SessionRunArgs":
        return tf.train.SessionRunArgs(self.loss)

    def after_run(self, run_context: "tf.train.SessionRunContext", run_values: "tf.train.SessionRunValues") -> None:
        before, self.last = self.last, run_values.results
        if abs(self.last - before) / (abs(before) + 1) < self.tolerance:
            run_context.request_stop()


def _cluster(features: Tensors, labels: Tensors, mode: str, params: Dict[str, Any], config: Config) -> ModelFnOps:
    if labels is not None:
        raise InvalidValueError("k-means takes no labels. Let the input_fn return (points, None).")
    points = tf.concat([features[key] for key in sorted(features)], 1) if isinstance(features, dict) else features
    options = taken_by(KMeans, initial_clusters=params["training_initial_clusters"], **params)
    (distances,), (nearest,), errors, are_chosen, choose, move = KMeans(points, **options).training_graph()
    loss = tf.reduce_sum(errors, name=KMeansClustering.LOSS_OP_NAME)
    tf.summary.scalar("loss/raw", loss)
    hooks = [_ChooseCentres(are_chosen, choose if config.is_chief else None)]
    if params["relative_tolerance"] is not None:
        hooks.append(_StopOnceSettled(loss, params["relative_tolerance"]))
    step = tf.group(move, loss, tf.assign_add(tf.train.get_global_step(), 1))
    predicted = {KMeansClustering.ALL_SCORES: distances, KMeansClustering.CLUSTER_IDX: nearest}
    return ModelFnOps(mode, predicted, loss, step, {KMeansClustering.SCORES: loss}, training_hooks=hooks)


class KMeansClustering(Estimator):
    COSINE_DISTANCE, SQUARED_EUCLIDEAN_DISTANCE = "cosine", "squared_euclidean"
    KMEANS_PLUS_PLUS_INIT, RANDOM_INIT = "kmeans_plus_plus", "random"
    ALL_SCORES, CLUSTER_IDX, CLUSTERS, SCORES = "all_scores", "cluster_idx", "clusters", "scores"
    LOSS_OP_NAME = "kmeans_loss"

    def __init__(
        self,
        num_clusters: int,
        model_dir: Optional[str] = None,
        initial_clusters: Any = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        random_seed: int = 0,
        use_mini_batch: bool = True,
        mini_batch_steps_per_iteration: int = 1,
        kmeans_plus_plus_num_retries: int = 2,
        relative_tolerance: Optional[float] = None,
        config: Config = None,
    ) -> None:
        params = arguments(locals())
        params["training_initial_clusters"] = params.pop("initial_clusters")
        super().__init__(_cluster, params.pop("model_dir"), params.pop("config"), params)

    def clusters(self) -> np.ndarray:
        return super().get_variable_value(self.CLUSTERS)

    def predict_cluster_idx(self, input_fn: InputFn = None) -> Iterator[int]:
        for point in super().predict(input_fn=input_fn, outputs=[self.CLUSTER_IDX]):
            yield point[self.CLUSTER_IDX]

    def score(self, input_fn: InputFn = None, steps: Optional[int] = None) -> float:
        """The summed distances of one batch: the one after the last step."""
        return np.sum(self.evaluate(input_fn=input_fn, steps=steps)[self.SCORES])

    def transform(self, input_fn: InputFn = None, as_iterable: bool = False) -> Data:
        """Each point's distance to each centre. Iterated, they come in dicts."""
        found = super().predict(input_fn=input_fn, outputs=[self.ALL_SCORES], as_iterable=as_iterable)
        return found if as_iterable else found[self.ALL_SCORES]
