"""The functions of tf.contrib.summary whose names came to mean something else."""

from typing import Optional, Union

from tensorflow.python.ops import summary_ops_v2

from tf1compat._backend import tf
from tf1compat._types import Op, Tensor

graph = getattr(summary_ops_v2, "graph_v1", summary_ops_v2.graph)
scalar = summary_ops_v2.scalar


def should_record_summaries() -> Union[bool, Tensor]:
    """False unless a block such as `always_record_summaries` says otherwise. TensorFlow 2 turned that default round."""
    return summary_ops_v2._should_record_summaries_internal(default_state=False)


def flush(
    writer: Union[Tensor, "summary_ops_v2.SummaryWriter", None] = None, name: Optional[str] = None
) -> Optional[Op]:
    """`writer` may also be a writer's resource tensor."""
    if tf.is_tensor(writer):
        return tf.raw_ops.FlushSummaryWriter(writer=writer, name=name)
    return summary_ops_v2.flush(writer, name)
