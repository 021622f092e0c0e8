"""TensorFlow's k-means, seeded as contrib's was."""

import inspect
from typing import Any

from tensorflow.python.ops import clustering_ops


class KMeans(clustering_ops.KMeans):
    """TensorFlow's own draws the first centres by the graph's seed, whatever `random_seed` is."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        given = inspect.signature(super().__init__).bind(*args, **kwargs).arguments
        self._seed = self._random_seed = given.get("random_seed", 0)

    __init__.__signature__ = inspect.signature(clustering_ops.KMeans.__init__)  # type: ignore[attr-defined]
