"""Every version test and private TensorFlow name. Offers capabilities, never a version number."""

from typing import Any, Tuple

import tensorflow

#: The installed release's own `tf.compat.v1`, without repairs.
tf: Any = tensorflow.compat.v1

#: Major and minor, for this package's own use.
RELEASE: Tuple[int, ...] = tuple(int(part) for part in tensorflow.__version__.split(".")[:2])

#: The installed release is 1.15 itself, so there is nothing to supply.
IS_ORIGINAL: bool = RELEASE < (2, 0)
