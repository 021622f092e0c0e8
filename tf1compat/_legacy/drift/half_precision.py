"""Functions that treat float16 and bfloat16 otherwise than they did."""

from typing import Optional

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import Message, Tensor, TensorLike

_HALVES = (tf.float16, tf.bfloat16)


def embedding_lookup_sparse(
    params: TensorLike,
    sp_ids: TensorLike,
    sp_weights: TensorLike,
    partition_strategy: str = "mod",
    name: Optional[str] = None,
    combiner: Optional[str] = None,
    max_norm: TensorLike = None,
) -> Tensor:
    """Sums or averages the embeddings of each row's ids. Those in half precision give a result in single."""
    first = params[0] if isinstance(params, (list, tuple)) and params else params
    dtype = getattr(first, "dtype", None)
    if dtype is None or tf.as_dtype(dtype).base_dtype not in _HALVES or not isinstance(sp_ids, tf.SparseTensor):
        return tf.nn.embedding_lookup_sparse(params, sp_ids, sp_weights, partition_strategy, name, combiner, max_norm)
    ids, places = tf.unique(sp_ids.values)
    rows = tf.cast(tf.nn.embedding_lookup(params, ids, partition_strategy, max_norm=max_norm), tf.float32)
    renumbered = tf.SparseTensor(sp_ids.indices, places, sp_ids.dense_shape)
    return tf.nn.embedding_lookup_sparse(rows, renumbered, sp_weights, name=name, combiner=combiner)


def make_tensor_proto(
    values: TensorLike,
    dtype: TensorLike = None,
    shape: TensorLike = None,
    verify_shape: bool = False,
    allow_broadcast: bool = False,
) -> Message:
    """A TensorProto, with numbers of half precision in `half_val`."""
    proto = tf.make_tensor_proto(values, dtype, shape, verify_shape, allow_broadcast)
    if proto is not values and proto.tensor_content and tf.as_dtype(proto.dtype) in _HALVES:
        proto.half_val.extend(np.frombuffer(proto.tensor_content, np.uint16).tolist())
        proto.ClearField("tensor_content")
    return proto
