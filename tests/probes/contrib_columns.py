"""The feature columns of tf.contrib.layers."""

import pickle
import tempfile
import types

from tests.probes import kit
from tests.probes.layers import signatures


def _example(tf):
    """Features of two examples, and a column of each kind."""
    layers, places = tf.contrib.layers, [[0, 0], [0, 1], [1, 0]]
    features = {
        "age": tf.constant([[1.0, 5.0], [3.0, 2.0]]),
        "age_2": tf.constant([4, 6]),
        "colour": tf.SparseTensor(places, ["red", "blue", "odd"], [2, 2]),
        "amount": tf.SparseTensor(places, [2.0, 0.5, 3.0], [2, 2]),
        "town": tf.constant([["Ely"], ["Rye"]]),
        "code": tf.SparseTensor(places, tf.constant([1, 7, 2], tf.int64), [2, 2]),
    }
    made = types.SimpleNamespace(
        age=layers.real_valued_column("age", 2, default_value=1),
        older=layers.real_valued_column("age_2", dtype=tf.int32, normalizer=lambda x: x - 5),
        colour=layers.sparse_column_with_keys("colour", ["blue", "red"], default_value=0, combiner="sqrtn"),
        town=layers.sparse_column_with_hash_bucket("town", 3),
        code=layers.sparse_column_with_integerized_feature("code", 3),
    )
    made.band = layers.bucketized_column(made.age, [2, 2, 4])
    made.weighted = layers.weighted_sparse_column(made.colour, "amount")
    made.cross = layers.crossed_column([made.town, layers.crossed_column([made.band, made.colour], 3)], 5)
    return features, made


def _deep(tf, made):
    layers = tf.contrib.layers
    return [
        made.older,
        made.age,
        made.band,
        *(layers.one_hot_column(column) for column in (made.code, made.town)),
        *(layers.embedding_column(column, 2, max_norm=0.4) for column in (made.weighted, made.cross, made.colour)),
        *layers.shared_embedding_columns([made.town, made.code_text], 1),
    ]


def probe_input_layer(tf):
    features, made = _example(tf)
    made.code_text = tf.contrib.layers.sparse_column_with_hash_bucket("colour", 3, hash_keys=[[1, 2], [3, 4]])
    columns = _deep(tf, made)
    outputs = [tf.contrib.layers.input_from_feature_columns(features, columns)]
    with tf.Graph().as_default():
        core = kit.trace(tf, tf.feature_column.input_layer(_example(tf)[0], columns))
    return kit.trace(tf, outputs), core, outputs[0].shape.as_list()[1]


def probe_linear_model(tf):
    features, made = _example(tf)
    columns = list(vars(made).values())
    scores, variables, bias = tf.contrib.layers.weighted_sum_from_feature_columns(features, columns, 1)
    names = {column.name: [each.op.name for each in found] for column, found in variables.items()}
    return kit.trace(tf, [scores, tf.feature_column.linear_model(features, columns)]), names, bias.op.name


def probe_sequences(tf):
    features, made = _example(tf)
    layers = tf.contrib.layers
    columns = [made.age, layers.embedding_column(made.code, 2), layers.one_hot_column(made.colour)]
    return kit.trace(tf, layers.sequence_input_from_feature_columns(features, columns))


def probe_parsing(tf):
    layers, example = tf.contrib.layers, tf.train.Example()
    example.features.feature["word"].bytes_list.value.extend([b"b", b"z"])
    with tempfile.NamedTemporaryFile("w") as file:
        print("a\nb", file=file, flush=True)
        word = layers.sparse_column_with_vocabulary_file("word", file.name, 1, 2)
        columns = [word, layers.real_valued_column("size", 2, [1, 2.5])]
        parsed = layers.parse_feature_columns_from_examples([example.SerializeToString()], columns)
        transformed = layers.transform_features({"size": parsed["size"] + 1}, columns[1:])
        values = kit.trace(tf, [parsed[word].values, transformed[columns[1]]])
    holders = layers.make_place_holder_tensors_for_base_features(columns)
    (inferred,) = layers.infer_real_valued_columns(tf.zeros([1, 2, 3]))
    return values, holders["size"].shape.as_list(), holders["word"].dtype.name, inferred.name, inferred.dimension


def probe_scattered_and_joint(tf):
    features, made = _example(tf)
    layers, pool = tf.contrib.layers, tf.get_variable("pool", [7], partitioner=tf.fixed_size_partitioner(2))
    lookups = kit.module(tf, "contrib.layers.python.layers.embedding_ops")
    gappy = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ["a", "b", "a"], [3, 2])
    outputs = [
        lookups.scattered_embedding_lookup(pool, [["a"], ["b"]], 3),
        lookups.scattered_embedding_lookup_sparse(pool, gappy, 2, "sqrtn", hash_key=5),
        lookups._sampled_scattered_embedding_lookup_sparse(pool, gappy, None, [[1], [2], [5]], 5, True),
        layers.input_from_feature_columns(features, [layers.scattered_embedding_column("colour", 5, 2, 9), made.age]),
        layers.joint_weighted_sum_from_feature_columns(features, [made.town, made.code], 2)[0],
    ]
    return kit.trace(tf, outputs)


def probe_sequence_examples(tf):
    layers, example = tf.contrib.layers, tf.train.SequenceExample()
    example.context.feature["size"].float_list.value.append(2)
    for step in (3, 4):
        example.feature_lists.feature_list["speed"].feature.add().float_list.value.append(step)
    steps = [layers.real_valued_column("speed"), layers.real_valued_column("absent", default_value=1)]
    parsed = layers.parse_feature_columns_from_sequence_examples(
        [example.SerializeToString()], [layers.real_valued_column("size")], steps
    )
    return tf.Session().run(parsed)


def probe_order_of_columns(tf):
    """It decides which input each weight of a checkpoint meets."""
    layers, names = tf.contrib.layers, ["a", "a(2)", "a b", "a_b"]
    words = [layers.sparse_column_with_keys(name, ["x"]) for name in names]
    words += [layers.sparse_column_with_hash_bucket("z", 2), layers.sparse_column_with_integerized_feature("y", 2)]
    columns = [*map(layers.real_valued_column, names), *words, *map(layers.one_hot_column, words)]
    return [column.name for column in sorted(columns, key=lambda column: column.key)]


def probe_attributes_and_own_columns(tf):
    features, made = _example(tf)
    insides = tf.contrib.layers.feature_column

    class Doubled(insides._FeatureColumn):
        name, key, config = "doubled", "doubled", {}

        def insert_transformed_feature(self, columns_to_tensors):
            columns_to_tensors[self] = columns_to_tensors["age"] * 2

        def _to_dnn_input_layer(self, input_tensor, weight_collections=None, trainable=True, output_rank=2):
            return input_tensor + 1

    return [
        kit.trace(tf, tf.contrib.layers.input_from_feature_columns(features, [Doubled(), made.age])),
        [
            made.town.bucket_size,
            made.code.is_integerized,
            list(made.weighted.lookup_config),
            made.cross.hash_bucket_size,
        ],
        [isinstance(column, insides._SparseColumn) for column in vars(made).values()],
        pickle.loads(pickle.dumps(made.cross)) == made.cross,
    ]


def probe_signatures(tf):
    skipped = ("sequence", "feature_column")
    names = [name for name in dir(tf.contrib.layers) if "column" in name and not name.startswith(skipped)]
    return signatures(tf.contrib.layers, names)
