"""Every version test and private TensorFlow name. Offers capabilities, never a version number."""

from typing import Any

import tensorflow

#: The installed release's own `tf.compat.v1`, without repairs.
tf: Any = tensorflow.compat.v1

#: The installed release is 1.15 itself, so there is nothing to supply.
IS_ORIGINAL: bool = tensorflow.__version__.startswith("1.")
