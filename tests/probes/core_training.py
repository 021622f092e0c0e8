"""The stateful part of the core: optimizers, metrics, variables, input pipelines, summaries, and repaired classes."""

import functools
import os
import tempfile
import unittest

import numpy as np

from tests.probes import core_sweep, kit


def _optimizers(train):
    return [
        train.GradientDescentOptimizer(0.1),
        train.MomentumOptimizer(0.1, 0.9),
        train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
        train.AdamOptimizer(0.1),
        train.AdagradOptimizer(0.1),
        train.AdadeltaOptimizer(1.0),
        train.RMSPropOptimizer(0.1),
        train.RMSPropOptimizer(0.1, momentum=0.5, centered=True),
        train.FtrlOptimizer(0.1, l1_regularization_strength=0.01, l2_regularization_strength=0.1),
        train.FtrlOptimizer(0.1, l2_shrinkage_regularization_strength=0.1),
        train.ProximalAdagradOptimizer(0.1, l1_regularization_strength=0.01),
        train.ProximalGradientDescentOptimizer(0.1, 0.01, 0.1),
    ]


def _optimize(tf, use_resource):
    steps = []
    for index, optimizer in enumerate(_optimizers(tf.train)):
        dense, table = (
            tf.get_variable(f"{name}{index}", initializer=kit.data(3, seed=seed), use_resource=use_resource)
            for seed, name in enumerate(["dense", "table"])
        )
        # Each gradient reads only its own variable, so the updates do not race.
        loss = tf.reduce_sum(tf.sin(dense)) + tf.reduce_sum(tf.square(tf.gather(table, [2, 0, 2])))
        steps.append(optimizer.minimize(loss, var_list=[dense, table]))
    with core_sweep.session(tf) as session:
        session.run(tf.global_variables_initializer())
        for _ in range(3):
            session.run(steps)
        # TensorFlow 2.4 keeps this one slot, of FTRL with shrinkage, multiplied by the learning rate.
        return session.run({each.name: each for each in tf.global_variables() if each.op.name != "dense9/Ftrl_1"})


def probe_optimizers(tf):
    return _optimize(tf, use_resource=False)


def probe_optimizers_on_resource_variables(tf):
    return _optimize(tf, use_resource=True)


def probe_metrics(tf):
    truth, guess = tf.constant([1, 0, 1, 1, 0], tf.int64), tf.constant([1, 1, 0, 1, 0], tf.int64)
    scores = tf.constant([0.9, 0.6, 0.4, 0.5, 0.0])
    table = tf.constant(kit.data(5, 3))
    metrics = tf.metrics
    pairs = [
        *(metric(truth, guess) for metric in (metrics.accuracy, metrics.precision, metrics.recall)),
        metrics.auc(truth, scores, num_thresholds=5),
        metrics.auc(truth, scores, curve="PR", summation_method="careful_interpolation"),
        metrics.mean(scores, weights=guess),
        metrics.mean_iou(truth, guess, 3),
        metrics.mean_per_class_accuracy(truth, guess, 3),
        metrics.root_mean_squared_error(tf.to_float(truth), scores),
        metrics.precision_at_k(truth, table, 2),
        metrics.average_precision_at_k(truth, table, 2),
    ]
    with core_sweep.session(tf) as session:
        session.run(tf.local_variables_initializer())
        session.run([update for _, update in pairs])
        return [session.run([value for value, _ in pairs]), sorted(each.name for each in tf.local_variables())]


def probe_variables(tf):
    with tf.variable_scope("outer", regularizer=tf.nn.l2_loss):
        first = tf.get_variable("w", initializer=[1.0, 2.0])
        second = tf.Variable(first.initialized_value() * 2)
        parts = tf.get_variable("p", [3], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(2))
    template = tf.make_template("shared", lambda: tf.get_variable("t", initializer=3.0))
    rate = tf.Variable(0.5, trainable=False)
    averages = tf.train.ExponentialMovingAverage(0.9, tf.train.get_or_create_global_step(), zero_debias=True)
    update = averages.apply([first, second * 1, template() + template()])
    dropped = tf.nn.dropout(tf.ones([6]), rate=rate, seed=1)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run([tf.scatter_add(first, [0, 0], [1.0, 1.0]), second[1].assign(7.0)])
        session.run(update)
        values = session.run({variable.name: variable for variable in tf.global_variables()})
        extras = session.run([tf.losses.get_regularization_loss(), tf.convert_to_tensor(parts), dropped])
    return [values, extras, first.dtype.name, first.op.type, sorted(averages.variables_to_restore())]


def probe_shapes(tf):
    shape = tf.placeholder(tf.float32, [None, 6]).get_shape()
    shapes = kit.module(tf, "python.framework.tensor_shape")
    made = [shapes.scalar(), shapes.vector(2), shapes.matrix(None, 3)]
    return [shape[1].value, shape[0].value, int(shape[1] // 2), str(shape[0]), [each.as_list() for each in made]]


def probe_datasets(tf):
    numbers = tf.data.Dataset.range(7)
    ragged = numbers.map(lambda n: tf.fill([n % 3], n))
    datasets = [
        numbers.shuffle(4, seed=1).batch(3),
        ragged.padded_batch(4, [None]),
        numbers.interleave(lambda n: tf.data.Dataset.from_tensors(n).repeat(2), 2).batch(20),
        tf.data.Dataset.zip(datasets=(numbers, numbers.skip(5))),
        numbers.shard(2, 1).filter(lambda n: n > 1).cache().prefetch(1),
        numbers.apply(tf.data.experimental.map_and_batch(tf.square, 4, drop_remainder=True)),
        ragged.apply(tf.data.experimental.bucket_by_sequence_length(tf.size, [2], [3, 2])),
        tf.data.Dataset.from_generator(lambda: iter([(1, [2.0])]), (tf.int32, tf.float32)),
    ]
    results = []
    with tf.Session() as session:
        for dataset in datasets:
            element = dataset.make_one_shot_iterator().get_next()
            results.append([str(each).replace("None", "?") for each in tf.nest.flatten(dataset.output_shapes)])
            try:
                while True:
                    results.append(session.run(element))
            except tf.errors.OutOfRangeError:
                pass
    return results


def probe_records_and_summaries(tf):
    feature = tf.train.Feature(int64_list=tf.train.Int64List(value=[1, 2]))
    example = tf.train.Example(features=tf.train.Features(feature={"a": feature}))
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "records")
        with tf.python_io.TFRecordWriter(path) as writer:
            writer.write(example.SerializeToString())
        (record,) = tf.python_io.tf_record_iterator(path)
    parsed = tf.parse_single_example(
        record, {"a": tf.VarLenFeature(tf.int64), "b": tf.FixedLenFeature([], tf.float32, 3)}
    )
    with tf.name_scope("scope"):
        tf.summary.scalar("a loss", 1.5)
        tf.summary.histogram("spread", [1.0, 2.0])
        tf.summary.image("picture", tf.zeros([1, 1, 1, 1]))
    with tf.Session() as session:
        summary = tf.Summary.FromString(session.run(tf.summary.merge_all()))
        return [session.run(parsed), [[value.tag, value.simple_value, value.histo.sum] for value in summary.value]]


def probe_gradient_override_of_add(tf):
    name = f"Tripled{os.urandom(4).hex()}"
    tf.RegisterGradient(name)(lambda op, upstream: (3 * upstream, None))
    x = tf.constant([1.0, 2.0])
    private = kit.module(tf, "python.ops.math_ops")
    with tf.get_default_graph().gradient_override_map({"Add": name}):
        sums = [tf.add(x, 1), tf.math.add(x, 1), private.add(x, 1), x + 1]
    ragged = tf.add(tf.ragged.constant([[1], [2, 3]]), 1)
    with tf.Session() as session:
        return session.run([[tf.gradients(each, x) for each in sums], ragged.values, tf.add("a", "b")])


def probe_strategies(tf):
    one_device = tf.distribute.OneDeviceStrategy("/cpu:0")
    results = [isinstance(one_device, tf.distribute.Strategy)]
    for strategy in (one_device, tf.distribute.get_strategy()):
        doubled = strategy.experimental_run_v2(lambda x, by: x * by, (tf.constant(2),), {"by": 2})
        with tf.Session() as session:
            results.append(session.run(doubled))
    return results


def probe_devices(tf):
    return [name for name in tf.config.experimental_list_devices() if "device:CPU" in name]


def probe_test_case_aliases(tf):
    class Case(tf.test.TestCase):
        def test_right(self):
            self.assertEquals(1, 1)
            self.assertRaisesRegexp(ValueError, "literal", int, "x")

        def test_wrong(self):
            self.assert_(False)

    return [Case(name).run(unittest.TestResult()).wasSuccessful() for name in ("test_right", "test_wrong")]


def _raises(kind, function, *args, **kwargs):
    try:
        function(*args, **kwargs)
    except kind:
        return True
    return False


def probe_refusals(tf):
    x = tf.ones([1, 2])
    losses = tf.nn.sigmoid_cross_entropy_with_logits, tf.nn.softmax_cross_entropy_with_logits
    return [
        *(_raises(ValueError, loss, x, x) for loss in losses),
        *(_raises(ValueError, tf.nn.dropout, x, keep) for keep in (0, 1.5, None, "half", tf.ones([2]))),
        _raises(ValueError, tf.nn.dropout, x, 0.5, rate=0.5),
        _raises(ValueError, tf.nn.dropout, tf.constant([1]), 0.5),
        _raises(ValueError, tf.nn.moments, x, [0], keep_dims=True, keepdims=True),
        _raises(ValueError, tf.clip_by_norm, x, [[1.0], [2.0]]),
    ]


def probe_flag_setters(tf):
    values = tf.flags.FlagValues()
    flag = tf.flags.DEFINE_integer("width", 1, "", flag_values=values)
    values(["program"])
    tf.flags.set_default(flag, 2)
    by_default = flag.value
    tf.app.flags.override_value(flag, 3)
    return [
        by_default,
        flag.value,
        flag.default,
        _raises(tf.flags.IllegalFlagValueError, tf.flags.override_value, flag, "4"),
    ]


def probe_half_precision_moments(tf):
    moments = tf.nn.moments(tf.constant(kit.data(4, 2) * 100, tf.float16), [0])
    with tf.Session() as session:
        return [[each.dtype.name for each in moments], np.float32(session.run(moments))]


def probe_private_helpers(tf):
    nest, data_nest = kit.module(tf, "python.util.nest"), kit.module(tf, "python.data.util.nest")
    common_shapes, ops = kit.module(tf, "python.framework.common_shapes"), kit.module(tf, "python.framework.ops")
    x = tf.negative(tf.ones([2, 3]))
    ops.RegisterShape(f"Custom{os.urandom(4).hex()}")(common_shapes.call_cpp_shape_fn)
    functions = common_shapes.no_outputs, common_shapes.scalar_shape, common_shapes.unchanged_shape
    registered = kit.module(tf, "python.framework.op_def_registry").get_registered_ops()
    return [
        [[module.is_sequence(each) for each in ([1], (1,), {}, "a")] for module in (nest, data_nest)],
        [[shape.as_list() for shape in function(x.op)] for function in functions],
        [common_shapes.rank(x), common_shapes.has_fully_defined_shape(x), common_shapes.unknown_shape(x.op)[0].ndims],
        [argument.name for argument in registered["Conv2D"].input_arg],
        [isinstance(each, ops._TensorLike) for each in (x, np.ones(1))],
        isinstance(tf.pywrap_tensorflow.IsGoogleCudaEnabled(), bool),
    ]


def probe_signatures(tf):
    names = """add clip_by_norm linspace matmul numpy_function scatter_nd tensor_scatter_add tensor_scatter_sub
        tensor_scatter_update linalg.logdet image.adjust_jpeg_quality nn.dropout nn.fused_batch_norm nn.moments nn.top_k
        random_uniform
        nn.sigmoid_cross_entropy_with_logits nn.softmax_cross_entropy_with_logits import_graph_def saved_model.load
        nn.sparse_softmax_cross_entropy_with_logits random.experimental.create_rng_state train.import_meta_graph
        config.experimental.set_virtual_device_configuration train.init_from_checkpoint train.list_variables
        train.load_checkpoint train.load_variable train.NewCheckpointReader"""
    specify = kit.module(tf, "python.util.tf_inspect").getfullargspec
    specs = {name: specify(functools.reduce(getattr, name.split("."), tf)) for name in names.split()}
    return {name: [spec.args, [repr(each) for each in spec.defaults or ()]] for name, spec in specs.items()}
