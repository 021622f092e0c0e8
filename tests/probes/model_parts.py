"""Hooks, averages, feature columns, initializers and loops over cells, where later releases changed them quietly."""

import glob
import os
import tempfile

import numpy as np

from tests.probes import kit


def probe_timeout_fn_is_asked_only_after_a_timeout(tf):
    tf.Variable(1.0)
    saver, events = tf.train.Saver(), []

    def give_up():
        events.append("asked")
        if events.count("asked") == 1:
            saver.save(session, prefix, 9, write_meta_graph=False)
        return events.count("asked") > 2

    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        prefix = os.path.join(folder, "model")
        session.run(tf.global_variables_initializer())
        saver.save(session, prefix, 0, write_meta_graph=False)
        for path in tf.train.checkpoints_iterator(folder, timeout=0, timeout_fn=give_up):
            events.append(os.path.basename(path))
            if len(events) < 3:
                saver.save(session, prefix, len(events), write_meta_graph=False)
        return [events, len(list(tf.train.checkpoints_iterator(folder, timeout=0)))]


def probe_steps_at_which_the_hook_saves(tf):
    step = tf.train.get_or_create_global_step()
    with tempfile.TemporaryDirectory() as folder:
        hook = tf.train.CheckpointSaverHook(folder, save_steps=4, saver=tf.train.Saver(max_to_keep=None))
        hook.begin()
        # The hook's read of the step must come before the update, as Estimator arranges it.
        with tf.control_dependencies(tf.get_collection("global_step_read_op_cache")):
            twice = step.assign_add(2)
        with tf.train.MonitoredSession(hooks=[hook]) as session:
            for _ in range(7):
                session.run(twice)
        return sorted(map(os.path.basename, glob.glob(os.path.join(folder, "*.index"))))


def probe_summary_hook_without_a_folder(tf):
    step = tf.train.get_or_create_global_step().assign_add(1)
    hook = tf.train.SummarySaverHook(save_steps=1, summary_op=tf.summary.scalar("one", 1.0))
    with tf.train.MonitoredSession(hooks=[hook]) as session:
        return [session.run(step) for _ in range(2)]


def probe_decay_from_the_step(tf):
    step, value = tf.Variable(3, dtype=tf.int64), tf.Variable(1.0)
    averages = tf.train.ExponentialMovingAverage(1 - 1 / (step + 1))
    update = averages.apply([value])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(value.assign(5.0))
        session.run(update)
        return [session.run(averages.average(value)), repr(tf.train.global_step(session, value))]


def probe_ids_out_of_range(tf):
    def encoded(word, **options):
        ids = tf.placeholder(tf.int32, [None, 1])
        column = tf.feature_column.categorical_column_with_identity("id", 3, **options)
        try:
            layer = tf.feature_column.input_layer({"id": ids}, [tf.feature_column.indicator_column(column)])
            return tf.Session().run(layer, {ids: [[word]]})
        except tf.errors.InvalidArgumentError:
            return "InvalidArgumentError"

    return [*map(encoded, (-2, -1, 0, 2, 3)), encoded(3, default_value=1)]


def probe_old_names_for_a_columns_config(tf):
    column = tf.feature_column.categorical_column_with_identity("id", 3)
    return [column._get_config(), type(column)._from_config(column._get_config()) == column]


def probe_partition_reaches_any_initializer(tf):
    def by_keywords(shape, **options):
        return tf.fill(shape, float(options["partition_info"].var_offset[0]))

    def keyword_only(shape, dtype, *, partition_info):
        return tf.fill(shape, float(partition_info.full_shape[0]))

    parts = tf.fixed_size_partitioner(2)
    made = [tf.get_variable(f.__name__, [4], initializer=f, partitioner=parts) for f in (by_keywords, keyword_only)]
    made.append(tf.get_variable("shapeless", initializer=lambda **options: tf.constant([7.0])))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run([tf.convert_to_tensor(variable) for variable in made])


def probe_fused_variance_without_bessel(tf):
    layer = tf.layers.BatchNormalization(momentum=0.0, fused=True)
    layer._bessels_correction_test_only = False
    layer(tf.constant(kit.data(2, 1, 2, 3)), training=True)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(layer.updates)
        return session.run(layer.moving_variance)


@kit.options(needs="keras")
def probe_own_keras_cell_gets_a_list(tf):
    class Summing(tf.keras.layers.Layer):
        state_size = output_size = 3

        get_initial_state = None

        def call(self, inputs, states):
            total = inputs + 2 * states[0]
            return total, [total]

    steps, start = tf.constant(kit.data(2, 2, 3)), tf.constant(np.float32([[1, 2, 3], [4, 5, 6]]))
    loops = [
        tf.nn.dynamic_rnn(Summing(), steps, initial_state=start),
        tf.nn.static_rnn(cell=Summing(), inputs=tf.unstack(steps), initial_state=start),
        tf.nn.bidirectional_dynamic_rnn(Summing(), Summing(), steps, None, start, start),
        tf.nn.dynamic_rnn(tf.keras.layers.GRUCell(2), steps, dtype=tf.float32),
    ]
    return kit.trace(tf, loops)


@kit.options(needs="keras")
def probe_subclass_of_network(tf):
    class Net(kit.module(tf, "python.keras.engine.network").Network):
        def __init__(self):
            super().__init__(name="net")
            self.dense = tf.keras.layers.Dense(2, name="dense")

        def call(self, x):
            return self.dense(x)

    return kit.trace(tf, Net()(tf.constant(kit.data(2, 3))))


@kit.options(needs="keras")
def probe_trainable_need_not_be_a_bool(tf):
    with kit.module(tf, "python.eager.context").eager_mode():
        layers = [tf.keras.layers.Dense(1, trainable=flag) for flag in (0, 1, None, np.True_)]
        for layer in layers:
            layer(tf.ones([1, 1]))
    return [[len(layer.trainable_weights), layer.get_config()["trainable"]] for layer in layers]


def probe_every_variable_is_a_variable(tf):
    made = [tf.Variable(1.0), tf.Variable(1.0, use_resource=True), tf.get_variable("v", [1], use_resource=True)]
    return [isinstance(each, tf.Variable) for each in (*made, made[1].assign(2.0), made[0].assign(2.0), made[1] + 1)]


def probe_defun_traces_once_and_makes_variables(tf):
    traces = []

    @tf.contrib.eager.defun
    def scaled(x, by=2.0):
        traces.append(x.shape.as_list())
        if tf.reduce_sum(x) > 0:
            x = -x
        return by * x * tf.get_variable(f"weight_{len(traces)}", [], initializer=tf.constant_initializer(3))

    class Holder:
        @tf.contrib.eager.defun(input_signature=[tf.TensorSpec([None])])
        def doubled(self, x):
            return 2 * x

    holder = Holder()
    with tf.Session() as session:
        one, two = tf.ones([1]), tf.ones([2])
        outputs = [scaled(one), scaled(-one), scaled(two, by=1.0), holder.doubled(two)]
        session.run(tf.global_variables_initializer())
        return [session.run(outputs), traces, [variable.op.name for variable in tf.global_variables()]]


def probe_an_embedding_columns_config(tf):
    column = tf.feature_column.embedding_column(tf.feature_column.categorical_column_with_identity("id", 3), 2)
    config = column._get_config()
    again = type(column)._from_config(config)
    return [sorted(config), sorted(again._get_config()), again.dimension]


def probe_a_constant_bound_hides_nan(tf):
    fed = tf.placeholder(tf.float32, [None])
    bounds = (0.5, 1.0, tf.constant(0.5), np.float32([[0.5], [2.5]]))
    outputs = [function(bound, fed) for function in (tf.maximum, tf.math.minimum) for bound in bounds]
    outputs += [tf.is_nan(tf.maximum(fed, 0.5))]
    with tf.Session() as session:
        found = session.run(outputs, {fed: [np.nan, 0, 3] * 7})
        found += session.run([tf.gradients(output, fed)[0] for output in outputs[:-1]], {fed: [0.5, 0, 3]})
    return found, [(output.name, output.op.type, output.shape.as_list()) for output in outputs]


def probe_cholesky_of_an_unfit_matrix(tf):
    matrix = tf.placeholder(tf.float64, [None, 2, 2])
    factor = tf.cholesky(matrix)
    outputs = [factor, tf.linalg.logdet(matrix), tf.real(tf.linalg.cholesky(tf.cast(matrix, tf.complex128)))]
    good, found = [[4, 1], [1, 3]], [factor.name, factor.shape.as_list()]
    with tf.Session() as session:
        found.append(session.run(tf.gradients(factor, matrix), {matrix: [good]}))
        for other in (good, [[1, 2], [2, 1]], [[0, 0], [0, 0]], [[-1, np.nan], [0, 1]], [[np.nan, 0], [0, 1]]):
            for output in outputs:
                try:
                    found.append(np.nan_to_num(session.run(output, {matrix: [good, other]})[0]))
                except tf.errors.InvalidArgumentError as error:
                    found.append("Cholesky decomposition was not successful" in error.message)
    return found
