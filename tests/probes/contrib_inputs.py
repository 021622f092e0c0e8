"""tf.contrib.data, lookup, the queues of contrib.training, and the preprocessing of contrib.learn."""

import tempfile

import numpy as np

from tests.probes import kit


def drain(tf, fetches):
    """Everything that `fetches` yields until its input ends."""
    results = []
    with tf.train.MonitoredSession() as session:
        while not session.should_stop():
            results.append(session.run(fetches))
    return results


def probe_transformations(tf):
    data, numbers = tf.contrib.data, tf.data.Dataset.range(7)
    ragged = numbers.map(lambda n: tf.range(n))
    total = data.Reducer(lambda _: np.int64(0), lambda state, n: state + n, lambda state: state)
    datasets = [
        numbers.apply(data.batch_and_drop_remainder(3)),
        ragged.apply(data.padded_batch_and_drop_remainder(3, [None], np.int64(-1))),
        numbers.apply(data.sliding_window_batch(3, 2)),
        numbers.map(lambda n: (n, {"twice": 2 * n})).apply(data.sliding_window_batch(2, window_stride=3)),
        ragged.skip(6).apply(data.assert_element_shape([6])),
        ragged.skip(6).map(lambda row: (row, row)).apply(data.assert_element_shape(([6], None))),
        numbers.apply(data.group_by_window(lambda n: n % 2, lambda _, window: window.batch(2), 2)),
        ragged.apply(data.bucket_by_sequence_length(lambda row: tf.size(row), [3], [2, 3])),
        numbers.apply(data.scan(np.int64(0), lambda state, n: (state + n, state))).apply(data.enumerate_dataset(5)),
        numbers.apply(data.map_and_batch(lambda n: n // 2, 2, 2)).apply(data.unbatch()).apply(data.unique()),
        numbers.apply(data.sloppy_interleave(lambda n: tf.data.Dataset.from_tensors(n), 1)),
        tf.data.Dataset.from_tensors(data.reduce_dataset(numbers, total)),
    ]
    results = []
    with tf.Session() as session:
        for dataset in datasets:
            iterator = dataset.make_initializable_iterator()
            element, found = iterator.get_next(), []
            session.run(iterator.initializer)
            try:
                while True:
                    found.append(session.run(element))
            except tf.errors.OutOfRangeError:
                results.append([[part.shape.as_list() for part in tf.nest.flatten(element)], found])
    return results


def probe_read_batch_features(tf):
    with tempfile.TemporaryDirectory() as folder:
        with tf.io.TFRecordWriter(folder + "/rows") as writer:
            for row in range(3):
                example = tf.train.Example()
                example.features.feature["row"].int64_list.value.append(row)
                writer.write(example.SerializeToString())
        schema = {"row": tf.FixedLenFeature([], tf.int64)}
        return drain(
            tf, tf.contrib.data.read_batch_features(folder + "/*", 2, schema, randomize_input=False, num_epochs=2)
        )


def probe_lookup(tf):
    lookup, words = tf.contrib.lookup, tf.constant(["b", "z", "a"])
    tables = [lookup.HashTable(lookup.KeyValueTensorInitializer([key], [1.5]), -1.0) for key in "ab"]
    shared = lookup.HashTable(lookup.KeyValueTensorInitializer(["z"], [2]), 0, "shared", "named")
    dense = lookup.MutableDenseHashTable(tf.string, tf.int64, -1, "", "$")
    with tempfile.NamedTemporaryFile("w") as file, tf.Session() as session:
        print("a\nb", file=file, flush=True)
        outputs = [
            [table.lookup(words) for table in (*tables, shared, dense)],
            lookup.string_to_index(words, ["a", "b"], 7),
            lookup.index_to_string(tf.constant([1, 5], tf.int64), ["a", "b"]),
            lookup.string_to_index_table_from_tensor(["a"], 3).lookup(words),
            lookup.string_to_index_table_from_file(file.name, 2).lookup(words),
            lookup.index_table_from_tensor([4, 2], dtype=tf.int32).lookup(tf.constant([2, 3], tf.int64)),
            list(shared.export()),
        ]
        session.run([tables[0].init, dense.insert(words[:1], tf.constant([9], tf.int64))])
        session.run(tf.tables_initializer())
        return session.run(outputs), shared.name


def probe_bucket(tf):
    number = tf.data.Dataset.range(7).make_one_shot_iterator().get_next()
    sparse = tf.SparseTensor([[0]], [number], [2])
    which, batch = tf.contrib.training.bucket(
        {"n": number, "s": sparse}, tf.cast(number % 2, tf.int32), [2, 1], 2, keep_input=tf.not_equal(number, 3)
    )
    found = drain(tf, [which, batch["n"], tf.sparse.to_dense(batch["s"])])
    return sorted(kit.plain(found)), batch["n"].shape.as_list()


def probe_bucket_by_sequence_length(tf):
    length = tf.cast(tf.data.Dataset.range(1, 8).make_one_shot_iterator().get_next(), tf.int32)
    batch = tf.contrib.training.bucket_by_sequence_length(length, [tf.range(length)], 2, [3, 7], dynamic_pad=True)
    return sorted(kit.plain(drain(tf, batch))), [batch[0].shape.as_list(), batch[1][0].shape.as_list()]


def probe_resampling(tf):
    tf.set_random_seed(1)
    training, values = tf.contrib.training, tf.constant(kit.data(4, 2))
    weights = tf.constant([1.0, 0.0, 3.0, 2.0])
    outputs = (
        training.resample_at_rate([values], weights, seed=2),
        training.weighted_resample([values], weights, 1.5, seed=3),
    )
    return kit.trace(tf, outputs, wrt=[values]), [variable.op.name for variable in tf.local_variables()]


def probe_rejection(tf):
    training = tf.contrib.training
    # Endless, since a MonitoredSession swallows the end of an input together with the result.
    numbers = tf.data.Dataset.range(8).batch(2, True).repeat()
    kept = training.rejection_sample(
        [numbers.make_one_shot_iterator().get_next()] * 2,
        lambda n: tf.cast(n[0] % 2, tf.float32),
        2,
        1,
        True,
        runtime_checks=True,
    )
    number = numbers.make_one_shot_iterator().get_next()
    strata = training.stratified_sample([number], number % 2, [1.0, 0.0], 2, [0.5, 0.5], enqueue_many=True)
    # Estimating the frequencies draws on the input from a second thread, so only the classes are certain.
    other = numbers.make_one_shot_iterator().get_next()
    (odd,), labels = training.stratified_sample([other], other % 2, [0.0, 1.0], 2, enqueue_many=True)
    fetches = kept, strata, odd % 2, labels
    with tf.train.MonitoredSession() as session:
        batches = [session.run(fetches) for _ in range(3)]
    return batches, [variable.op.name for variable in tf.global_variables()]


def probe_placement(tf):
    training = tf.contrib.training
    ops = [tf.get_variable(f"v{index}", [size]).op for index, size in enumerate([5, 1, 2, 4, 1])]
    strategies = training.RandomStrategy(3, 1), training.GreedyLoadBalancingStrategy(2, training.byte_size_load_fn)
    return [[int(strategy(op)) for op in ops] for strategy in strategies]


def probe_preprocessing(tf):
    preprocessing = tf.contrib.learn.preprocessing
    texts = ["a b b c c naïve", "HTTPServer's c-3po d d", "b a"]
    words = preprocessing.VocabularyProcessor(4, min_frequency=1)
    encoded = list(words.fit_transform(texts))
    raw = preprocessing.ByteProcessor(13)
    table = [["x", 1.0], ["y", float("nan")], ["x", "x"]]
    vocabulary = preprocessing.CategoricalVocabulary("?")
    for word, count in ("p", 9), (3, 2), ("q", 2), ("r", 4), ("s", 1):
        vocabulary.add(word, count)
    vocabulary.trim(1, 9)
    return [
        list(preprocessing.tokenizer(texts)),
        [encoded, list(words.reverse(encoded)), sorted(vars(words)), sorted(vars(words.vocabulary_))],
        [list(raw.transform(texts)), list(raw.reverse(raw.fit_transform(texts)))],
        [list(preprocessing.CategoricalProcessor(share=share).fit_transform(table)) for share in (False, True)],
        [[vocabulary.reverse(index) for index in range(len(vocabulary))], vocabulary.get("new")],
    ]


def probe_mnist_batches(tf):
    mnist = kit.module(tf, "contrib.learn.python.learn.datasets.mnist")
    images, labels = np.arange(20, dtype="uint8").reshape(5, 2, 2, 1) * 13, np.arange(5)
    results = [mnist.dense_to_one_hot(labels[:2], 3)]
    for graph_seed, seed in (None, 4), (9, None):
        tf.set_random_seed(graph_seed)
        part = mnist.DataSet(images, labels, seed=seed)
        results.append([[part.next_batch(size), part.epochs_completed] for size in (2, 3, 1, 5, 12, 2)])
    fake = mnist.read_data_sets("unused", fake_data=True, one_hot=True).test
    return results, fake.num_examples, fake.next_batch(1, fake_data=True)[1]


def probe_constants(tf):
    holders = [getattr(tf.contrib.learn, name) for name in ("ModeKeys", "PredictionKey", "ProblemType", "TaskType")]
    return [{name: value for name, value in vars(holder).items() if name.isupper()} for holder in holders]
