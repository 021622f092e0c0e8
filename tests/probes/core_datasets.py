"""When a dataset does its work, and what it says that it holds."""

import time


def _iterators(tf, dataset, can_be_one_shot=True):
    """Each kind of iterator, with the op that starts it."""
    if can_be_one_shot:
        yield dataset.make_one_shot_iterator(), []
    initializable = dataset.make_initializable_iterator()
    yield initializable, initializable.initializer
    shared = tf.data.Iterator.from_structure(dataset.output_types, dataset.output_shapes)
    yield shared, shared.make_initializer(dataset)


def probe_a_generator_waits_for_its_reader(tf):
    made, counts = [], []

    def numbers():
        while True:
            made.append(len(made))
            yield made[-1]

    dataset = tf.data.Dataset.from_generator(numbers, tf.int32, []).map(lambda number: number + 1)
    for iterator, start in _iterators(tf, dataset):
        following, before = iterator.get_next(), len(made)
        with tf.Session() as session:
            for fetch in (start, following, following):
                session.run(fetch)
            time.sleep(0.05)
            counts.append(len(made) - before)
    return counts


def probe_a_map_reads_its_variable_when_asked(tf):
    scale, seen = tf.Variable(1, use_resource=True), []
    dataset = tf.data.Dataset.from_tensors(1).repeat().map(lambda number: number * scale)
    for iterator, start in _iterators(tf, dataset, can_be_one_shot=False):
        following, grow = iterator.get_next(), scale.assign_add(1)
        with tf.Session() as session:
            session.run(scale.initializer)
            session.run(start)
            for _ in range(4):
                seen.append(session.run(following))
                time.sleep(0.01)
                session.run(grow)
    return seen


def probe_output_classes(tf):
    classes = tf.data.Dataset.from_tensors((1, tf.SparseTensor([[0]], [1], [1]))).output_classes
    return [classes == (tf.Tensor, tf.SparseTensor), tf.Tensor != classes[0], tf.Tensor == classes[1]]


def probe_cardinality_counts_through_maps(tf):
    numbers = tf.data.Dataset.range(7)
    offset = tf.constant(3, tf.int64)
    shifted = numbers.map(lambda number: number + offset)
    datasets = [
        shifted,
        shifted.shuffle(3).batch(2).repeat(3).prefetch(1),
        numbers.map(lambda number: tf.py_func(abs, [number], tf.int64), num_parallel_calls=2).cache().skip(1),
        tf.data.Dataset.zip((shifted, numbers.take(4))),
        shifted.repeat(),
        shifted.filter(lambda number: number > 4),
    ]
    return tf.Session().run([tf.data.experimental.cardinality(dataset) for dataset in datasets])


def probe_a_dataset_of_another_graph(tf):
    dataset = tf.data.Dataset.from_tensor_slices([1, 2, 3]).batch(2)
    with tf.Graph().as_default(), tf.Session() as session:
        element = tf.data.make_one_shot_iterator(dataset).get_next()
        found = [session.run(element), session.run(element)]
        try:
            tf.data.make_initializable_iterator(dataset)
        except ValueError:
            found.append("refused")
    return found


def probe_interleave_has_one_order_however_parallel(tf):
    def order(**options):
        dataset = tf.data.Dataset.range(300).interleave(lambda n: tf.data.Dataset.from_tensors(n).repeat(2), **options)
        return session.run(dataset.batch(600).make_one_shot_iterator().get_next()).tolist()

    automatic = tf.data.experimental.AUTOTUNE
    with tf.Session() as session:
        others = [
            order(num_parallel_calls=1),
            order(num_parallel_calls=automatic),
            order(cycle_length=automatic, num_parallel_calls=1),
        ]
        return [[each == order() for each in others], order(cycle_length=3, num_parallel_calls=1)[:9]]
