"""Names, for annotations only, of the TensorFlow objects that contrib handles beyond those of `_types`."""

from typing import Any

#: A tf.DType.
DType = Any
#: A tf.TensorShape.
Shape = Any
#: A tf.SparseTensor.
Sparse = Any
#: A function of a shape and a dtype, as `tf.get_variable` takes it.
Initializer = Any
#: A tf.distributions.Distribution.
Distribution = Any
#: A tf.linalg.LinearOperator.
Operator = Any
