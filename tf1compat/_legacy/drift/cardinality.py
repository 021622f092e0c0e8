"""The number of a dataset's elements, which 1.15 took a `map` to keep. Later releases answer "unknown"."""

from tf1compat._backend import tf
from tf1compat._types import Dataset, Tensor

_KEEPS_COUNT = "preserve_cardinality"


def _with_counted_maps(stage: Tensor) -> Tensor:
    """A copy that is only asked for its length: read, it would treat an OutOfRangeError in a map differently."""
    op = stage.op
    if stage.dtype != tf.variant or "Dataset" not in op.type:
        return stage
    inputs = [_with_counted_maps(tensor) for tensor in op.inputs]
    attributes = dict(op.node_def.attr)
    if _KEEPS_COUNT in attributes:
        attributes[_KEEPS_COUNT] = tf.AttrValue(b=True)
    return op.graph.create_op(op.type, inputs, [tf.variant], attrs=attributes).outputs[0]


def cardinality(dataset: Dataset) -> Tensor:
    """The length of `dataset`, or INFINITE_CARDINALITY or UNKNOWN_CARDINALITY."""
    if tf.executing_eagerly():
        return tf.data.experimental.cardinality(dataset)
    return tf.raw_ops.DatasetCardinality(input_dataset=_with_counted_maps(tf.data.experimental.to_variant(dataset)))
