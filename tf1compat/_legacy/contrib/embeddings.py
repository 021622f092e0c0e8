"""The embedding look-ups and feature crosses of `tf.contrib.layers`, which tf-slim left out."""

from typing import Any, List, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.contrib import slim

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MIXER = 0x9E3779B97F4A7800


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: Optional[str] = None,
    default_id: Optional[int] = None,
    name: Optional[str] = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> Any:
    """Combines the embeddings of each row's ids, skipping negative ids; an empty row gets `default_id`'s, or zeros."""
    return tf.nn.safe_embedding_lookup_sparse(
        embedding_weights,
        sparse_ids,
        sparse_weights,
        combiner or "mean",
        default_id,
        name,
        partition_strategy,
        max_norm,
    )


def embedding_lookup_sparse_with_distributed_aggregation(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: Optional[str] = None,
    combiner: Optional[str] = None,
    max_norm: Any = None,
) -> Any:
    """The values of `tf.nn.embedding_lookup_sparse`."""
    return tf.nn.embedding_lookup_sparse(
        params, sp_ids, sp_weights, partition_strategy, name, combiner or "mean", max_norm
    )


def embedding_lookup_unique(params: Any, ids: Any, partition_strategy: str = "mod", name: Optional[str] = None) -> Any:
    """`tf.nn.embedding_lookup` that fetches a repeated id once."""
    with tf.name_scope(name, "EmbeddingLookupUnique"):
        ids = tf.convert_to_tensor(ids)
        distinct, positions = tf.unique(tf.reshape(ids, [-1]))
        positions = tf.reshape(positions, tf.shape(ids))
        positions.set_shape(ids.shape)
        return tf.gather(tf.nn.embedding_lookup(params, distinct, partition_strategy), positions)


def _table(shape: Any, initializer: Any, regularizer: Any, trainable: bool) -> Any:
    return slim.variables.model_variable(
        "embeddings", shape, initializer=initializer, regularizer=regularizer, trainable=trainable
    )


def embed_sequence(
    ids: Any,
    vocab_size: Optional[int] = None,
    embed_dim: Optional[int] = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Any:
    """Looks `ids` up in the variable `<scope>/embeddings`."""
    is_sized = vocab_size and embed_dim
    if not is_sized and not reuse:
        raise errors.InvalidValueError(
            f"embed_sequence got vocab_size={vocab_size} and embed_dim={embed_dim}. Give both, or set reuse=True."
        )
    with tf.variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        table = _table([vocab_size, embed_dim] if is_sized else None, initializer, regularizer, trainable)
        return (embedding_lookup_unique if unique else tf.nn.embedding_lookup)(table, ids)


def bow_encoder(
    ids: Any,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> Any:
    """The mean embedding of each row of `ids`. With `sparse_lookup`, the id 0 is padding."""
    is_sparse = isinstance(ids, tf.SparseTensor)
    if not vocab_size or not embed_dim:
        raise errors.InvalidValueError("bow_encoder needs a vocab_size and an embed_dim above zero.")
    if is_sparse and not sparse_lookup:
        raise errors.InvalidTypeError("bow_encoder got sparse ids with sparse_lookup=False. Leave sparse_lookup on.")
    with tf.variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        table = _table([vocab_size, embed_dim], initializer, regularizer, trainable)
        if not sparse_lookup:
            return tf.reduce_mean(tf.nn.embedding_lookup(table, ids), axis=1)
        words = ids if is_sparse else slim.sparse_ops.dense_to_sparse_tensor(ids)
        return safe_embedding_lookup_sparse(table, words, default_id=0)


def _cross_with_first_hash(inputs: List[Any], buckets: int) -> Any:
    """The hash that contrib used when given no key, whose kernel is gone, in int64 arithmetic that wraps around."""
    sparse_first = sorted(inputs, key=lambda each: not isinstance(each, tf.SparseTensor))
    codes, labelled = [], []
    for each in sparse_first:
        is_sparse = isinstance(each, tf.SparseTensor)
        values = each.values if is_sparse else tf.reshape(each, [-1])
        is_text = values.dtype == tf.string
        codes.append(
            tf.bitcast(tf.fingerprint(values, "farmhash64"), tf.int64) if is_text else tf.cast(values, tf.int64)
        )
        labels = tf.as_string(tf.range(tf.size(values)))
        labelled.append(
            tf.SparseTensor(each.indices, labels, each.dense_shape) if is_sparse else tf.reshape(labels, tf.shape(each))
        )
    # Crossing the positions of the values tells which ones meet.
    crossed = tf.sparse.cross(labelled)
    positions = tf.strings.to_number(tf.strings.split(crossed.values, "_X_").values, tf.int32)
    mixed = tf.constant(SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY, tf.int64)
    for index, code in enumerate(codes):
        step = tf.gather(code, positions[index :: len(codes)]) + (_MIXER - 2**64) + mixed * 2**10 + mixed // 2**4
        mixed = tf.bitwise.bitwise_xor(mixed, step)
    sign_bit = tf.cast(mixed < 0, tf.int64) * (2**63 % buckets)
    ids = (tf.bitwise.bitwise_and(mixed, tf.int64.max) % buckets + sign_bit) % buckets
    return tf.SparseTensor(crossed.indices, ids, crossed.dense_shape)


def sparse_feature_cross(
    inputs: List[Any],
    hashed_output: bool = False,
    num_buckets: int = 0,
    name: Optional[str] = None,
    hash_key: Optional[int] = None,
) -> Any:
    """Every combination of one value from each input, row by row: joined by "_X_", or hashed."""
    if not hashed_output:
        return tf.sparse.cross(inputs, name=name)
    if not hash_key:
        return _cross_with_first_hash(inputs, num_buckets or tf.int64.max)
    return tf.sparse.cross_hashed(inputs, num_buckets, hash_key, name)
