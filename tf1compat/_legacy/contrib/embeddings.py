"""The embedding look-ups and feature crosses of `tf.contrib.layers`, which tf-slim left out."""

from typing import Any, List, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.kinds import Sparse
from tf1compat._backend.contrib.slim import PartitionedVariable
from tf1compat._legacy.contrib import slim
from tf1compat._types import Tensor, TensorLike

SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY = 0xDECAFCAFFE
_MIXER = 0x9E3779B97F4A7800
#: What an empty row of a scattered embedding is hashed as. Trained weights depend on these.
_ABSENT_WORD, _ABSENT_NUMBER = "6ZxWzWOHxZ", 1288896567
_COMBINERS = {"sum": tf.sparse_segment_sum, "mean": tf.sparse_segment_mean, "sqrtn": tf.sparse_segment_sqrt_n}


def _shards(params: Any) -> List[Tensor]:
    is_split = isinstance(params, (list, PartitionedVariable))
    parts = list(params) if is_split else [] if params is None else [params]
    if not parts:
        raise errors.InvalidValueError("There are no embeddings to look in. Give a variable, or a list of its parts.")
    return [part if tf.is_tensor(part) else tf.convert_to_tensor(part) for part in parts]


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
    parts = _shards(embedding_weights)
    amounts = [] if sparse_weights is None else [sparse_weights]
    types = {each.dtype.base_dtype for each in [*parts, *amounts]}
    if len(types) > 1 or not all(each.is_floating for each in types):
        raise errors.InvalidValueError(
            f"The embeddings and the weights must be floats of one type, not {sorted(each.name for each in types)}."
        )
    return tf.nn.safe_embedding_lookup_sparse(
        parts,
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


def sampled_scattered_lookup(
    params: Any,
    values: TensorLike,
    dimension: Optional[int] = None,
    sampled_candidates: TensorLike = None,
    hash_key: Optional[int] = None,
    name: Optional[str] = None,
) -> Tensor:
    """The first `dimension` components of each value's scattered embedding, or those in `sampled_candidates`."""
    if sampled_candidates is None and (dimension is None or dimension < 1):
        raise errors.InvalidValueError(f"The dimension of an embedding must be at least 1, not {dimension}.")
    parts = _shards(params)
    sizes = [part.shape.with_rank(1).num_elements() for part in parts]
    if None in sizes or sizes != sorted(sizes, reverse=True) or sizes[0] - sizes[-1] > 1:
        raise errors.InvalidValueError(f"params must be split evenly, with the longer parts first, not as {sizes}.")
    with tf.name_scope(name, "scattered_embedding_lookup"):
        values = tf.convert_to_tensor(values)
        if sampled_candidates is None:
            components = tf.range(dimension) + tf.zeros_like(values, tf.int32)[..., None]
        else:
            components = tf.convert_to_tensor(sampled_candidates)
        shape = tf.shape(components)
        agree = tf.Assert(tf.reduce_all(tf.equal(shape[:-1], tf.shape(values))), ["Each value needs its candidates."])
        with tf.control_dependencies([agree]):
            pairs = [tf.reshape(components, [-1, shape[-1]]), tf.reshape(values, [-1, 1])]
        picks = sparse_feature_cross(pairs, True, sum(sizes), hash_key=hash_key).values
        return tf.ensure_shape(tf.reshape(tf.nn.embedding_lookup(parts, picks, "div"), shape), components.shape)


def sampled_scattered_lookup_sparse(
    params: Any,
    sp_values: Sparse,
    dimension: Optional[int] = None,
    sampled_candidates: TensorLike = None,
    hash_key: Optional[int] = None,
    with_sign_hash: bool = False,
    name: Optional[str] = None,
) -> Tensor:
    """The sum of each row's embeddings. Candidates are by row. The same hash may choose a sign for each number."""
    if not isinstance(sp_values, tf.SparseTensor):
        raise errors.InvalidTypeError("sp_values is dense. Use scattered_embedding_lookup.")
    with tf.name_scope(name, "sampled_scattered_embedding_lookup_sparse"):
        rows = sp_values.indices[:, 0]
        components = None if sampled_candidates is None else tf.gather(sampled_candidates, rows)
        wanted = sp_values.values, dimension, components, hash_key
        signs = sampled_scattered_lookup(tf.constant([-1.0, 1.0]), *wanted) if with_sign_hash else 1
        found = sampled_scattered_lookup(params, *wanted) * signs
        return tf.unsorted_segment_sum(found, rows, sp_values.dense_shape[0])


def scattered_embedding_lookup(
    params: Any, values: TensorLike, dimension: int, name: Optional[str] = None, hash_key: Optional[int] = None
) -> Tensor:
    """Component i of a value's embedding is the number that the hash of (i, value) picks in the vector `params`."""
    return sampled_scattered_lookup(params, values, dimension, hash_key=hash_key, name=name)


def scattered_embedding_lookup_sparse(
    params: Any,
    sparse_values: Sparse,
    dimension: int,
    combiner: Optional[str] = None,
    default_value: TensorLike = None,
    name: Optional[str] = None,
    hash_key: Optional[int] = None,
) -> Tensor:
    """Combines the scattered embeddings of each row's values. An empty row gets that of `default_value`."""
    if not isinstance(sparse_values, tf.SparseTensor):
        raise errors.InvalidTypeError("sparse_values is dense. Use scattered_embedding_lookup.")
    combine = _COMBINERS.get(combiner or "mean")
    if combine is None:
        raise errors.InvalidValueError(f"combiner must be one of {sorted(_COMBINERS)}, not {combiner!r}.")
    absent = _ABSENT_WORD if sparse_values.dtype == tf.string else _ABSENT_NUMBER
    with tf.name_scope(name, "scattered_embedding_lookup_sparse"):
        filled, _ = tf.sparse.fill_empty_rows(sparse_values, absent if default_value is None else default_value)
        distinct, positions = tf.unique(filled.values)
        found = scattered_embedding_lookup(params, distinct, dimension, hash_key=hash_key)
        return combine(found, positions, tf.cast(filled.indices[:, 0], tf.int32))
