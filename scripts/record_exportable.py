"""Writes the small models in tests/export/data, and what each answers. Run it with 1.15."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "export" / "data"
WORDS = ["the", "cat", "sat", "caf\u00e9"]
RANDOM = np.random.RandomState(0)


def plain(value):
    """For JSON. Bytes become the characters with the same numbers."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    return (
        [plain(each) for each in value]
        if isinstance(value, list)
        else getattr(value, "decode", lambda _: value)("latin-1")
    )


def answer(session, outputs, fixed=None, **inputs):
    """Each input is a tensor and its value."""
    feeds = {**dict(inputs.values()), **(fixed or {})}
    return plain({"inputs": {key: value for key, (_, value) in inputs.items()}, "outputs": session.run(outputs, feeds)})


def served(session):
    """A SavedModel with two tag sets, and a signature for each kind of input."""
    table = tf.contrib.lookup.index_table_from_file("words.txt", num_oov_buckets=1)
    counts = tf.contrib.lookup.MutableHashTable(tf.string, tf.float32, -1.0)
    embedding = tf.get_variable("embedding", [5, 3], partitioner=tf.fixed_size_partitioner(2))
    weights = tf.get_variable("weights", [3, 2], use_resource=True)

    examples = tf.placeholder(tf.string, [None], "examples")
    parsed = tf.parse_example(
        examples, {"words": tf.VarLenFeature(tf.string), "age": tf.FixedLenFeature([3], tf.float32)}
    )
    features = (
        tf.nn.embedding_lookup_sparse(embedding, table.lookup(parsed["words"]), None, combiner="sum") + parsed["age"]
    )
    scores = tf.nn.softmax(tf.matmul(features, weights))

    words = tf.placeholder(tf.string, [None], "words")
    greeting = tf.constant("greeting.txt")
    tf.add_to_collection(tf.GraphKeys.ASSET_FILEPATHS, greeting)
    looked_up = {"ids": table.lookup(words), "counts": counts.lookup(words), "text": tf.read_file(greeting) + words}

    matrix = tf.sparse_placeholder(tf.float32, name="matrix")
    product = tf.sparse_tensor_dense_matmul(matrix, weights)

    session.run([tf.global_variables_initializer(), tf.tables_initializer(), counts.insert(["cat", "dog"], [3.0, 4.0])])
    signature = tf.saved_model.predict_signature_def
    signatures = {
        "serving_default": signature({"examples": examples}, {"scores": scores}),
        "features": signature({"features": features}, {"scores": scores}),
        "words": signature({"words": words}, looked_up),
        "sparse": signature({"matrix": matrix}, {"product": product}),
    }
    builder = tf.saved_model.Builder("served")
    shared = {"assets_collection": tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS), "main_op": tf.tables_initializer()}
    saver = tf.train.Saver()
    builder.add_meta_graph_and_variables(session, ["serve"], signatures, saver=saver, **shared)
    builder.add_meta_graph(["serve", "gpu"], {"only": signatures["features"]}, saver=saver)
    builder.save()

    example = tf.train.Example()
    example.features.feature["words"].bytes_list.value.extend([b"cat", b"unknown"])
    example.features.feature["age"].float_list.value.extend([0.5, -1, 2])
    return {
        "serving_default": answer(session, {"scores": scores}, examples=(examples, [example.SerializeToString()])),
        "features": answer(session, {"scores": scores}, features=(features, RANDOM.randn(2, 3))),
        "words": answer(session, looked_up, words=(words, [word.encode() for word in [*WORDS, "dog"]])),
        "sparse": answer(
            session,
            {"product": product},
            matrix_indices=(matrix.indices, [[0, 2], [1, 0]]),
            matrix_values=(matrix.values, [2.0, -3.0]),
            matrix_dense_shape=(matrix.dense_shape, [2, 3]),
        ),
    }


def trained(session):
    """A checkpoint of a trainer: a pipeline that calls Python, switches, a loop, and a device that is not there."""
    batches = tf.data.Dataset.from_tensors((RANDOM.randint(7, size=(4, 3)), [0, 1, 1, 0])).repeat()
    batches = batches.map(lambda ids, labels: (tf.reshape(tf.py_func(np.copy, [ids], tf.int64), [-1, 3]), labels))
    ids, labels = batches.make_one_shot_iterator().get_next()
    is_training, keep_prob = tf.placeholder(tf.bool, [], "is_training"), tf.placeholder(tf.float32, name="keep_prob")
    with tf.device("/job:localhost/device:GPU:3"):
        steps = tf.nn.embedding_lookup(tf.get_variable("embedding", [7, 2]), ids)
        _, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.BasicRNNCell(3), steps, dtype=tf.float32)
    state = tf.contrib.layers.batch_norm(state, 0.5, is_training=is_training, updates_collections=None, fused=False)
    logits = tf.identity(tf.layers.dense(tf.nn.dropout(state, keep_prob), 2), "logits")
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    train = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss)

    doubled = tf.py_func(lambda values: 2 * values, [logits], tf.float32, name="doubled")
    tf.negative(doubled, "after_python")
    logged = tf.cond(is_training, lambda: tf.py_func(np.copy, [logits], tf.float32), lambda: logits + 1)
    tf.identity(logged, "logged")
    tf.identity(tf.assign_add(tf.Variable(10.0, name="calls"), 1), "tally")
    tf.contrib.lookup.index_to_string_table_from_file("words.txt").lookup(tf.argmax(logits, 1), "word")

    session.run([tf.global_variables_initializer(), tf.tables_initializer()])
    for _ in range(3):
        session.run(train, {is_training: True, keep_prob: 0.8})
    tf.train.Saver(save_relative_paths=True).save(session, "trained/model", 3)
    outputs = {"logits": logits, "logged": "logged:0", "word": "word/LookupTableFindV2:0"}
    return answer(session, outputs, {is_training: False, keep_prob: 1}, ids=(ids, RANDOM.randint(7, size=(4, 3))))


def saliency(session):
    """A frozen graph that holds the gradient of fused batch norm."""
    image = tf.placeholder(tf.float32, [None, 2, 2, 1], "image")
    score = tf.tanh(tf.layers.batch_normalization(tf.layers.conv2d(image, 2, 1, use_bias=False), fused=True), "score")
    gradient = tf.identity(tf.gradients(score, image)[0], "saliency")
    session.run(tf.global_variables_initializer())
    graph_def = session.graph.as_graph_def(add_shapes=True)
    frozen = tf.graph_util.convert_variables_to_constants(session, graph_def, ["saliency"])
    Path("saliency.pb").write_bytes(frozen.SerializeToString())
    return answer(session, {"saliency": gradient, "score": score}, image=(image, RANDOM.randn(2, 2, 2, 1)))


if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    tf.logging.set_verbosity(tf.logging.ERROR)
    shutil.rmtree(str(FOLDER), ignore_errors=True)
    FOLDER.mkdir(parents=True)
    os.chdir(str(FOLDER))
    Path("words.txt").write_text("\n".join(WORDS) + "\n", encoding="utf-8")
    Path("greeting.txt").write_text("hello ")
    results = {}
    for write in (served, trained, saliency):
        with tf.Graph().as_default(), tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
            tf.set_random_seed(None if write is trained else 1)
            results[write.__name__] = write(session)
    Path("greeting.txt").unlink()
    Path("expected.json").write_text(json.dumps(results) + "\n")
