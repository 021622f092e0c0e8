"""tf.contrib.opt and mixed_precision: all state after a few steps, for dense and sparse gradients."""

import tempfile

import numpy as np

from tests.probes import kit


def _decay(tf):
    return kit.module(tf, "contrib.opt.python.training.sign_decay")


def _loss_scale(tf, manager):
    return tf.contrib.mixed_precision.LossScaleOptimizer(tf.train.MomentumOptimizer(0.1, 0.5), manager)


#: Each is given tf, tf.contrib.opt, the global step and the variables.
OPTIMIZERS = {
    "AdaMax": lambda tf, opt, step, v: opt.AdaMaxOptimizer(0.1, 0.8),
    "AdamGS": lambda tf, opt, step, v: opt.AdamGSOptimizer(step + 2, 0.1),
    "AdamW": lambda tf, opt, step, v: opt.AdamWOptimizer(0.05, 0.1),
    "AddSign": lambda tf, opt, step, v: opt.AddSignOptimizer(0.05, 1.2, 0.7),
    "Clipping": lambda tf, opt, step, v: opt.VariableClippingOptimizer(
        tf.train.AdamOptimizer(0.1), {v[0]: [1], v[1]: [0]}, 0.3
    ),
    "DropStale": lambda tf, opt, step, v: opt.DropStaleGradientOptimizer(tf.train.MomentumOptimizer(0.1, 0.5), 1),
    "LARS": lambda tf, opt, step, v: opt.LARSOptimizer(0.1, weight_decay=0.1, eeta=0.5, use_nesterov=True),
    "LARS_skipping": lambda tf, opt, step, v: opt.LARSOptimizer(0.1, skip_list=["kern"]),
    "LazyAdam": lambda tf, opt, step, v: opt.LazyAdamOptimizer(0.1),
    "LazyAdamGS": lambda tf, opt, step, v: opt.LazyAdamGSOptimizer(step + 0, 0.1),
    "MomentumW": lambda tf, opt, step, v: opt.MomentumWOptimizer(0.05, 0.1, 0.5, use_nesterov=True),
    "MovingAverage": lambda tf, opt, step, v: opt.MovingAverageOptimizer(tf.train.AdamOptimizer(0.1), 0.7),
    "Multitask": lambda tf, opt, step, v: opt.MultitaskOptimizerWrapper(tf.train.MomentumOptimizer(0.1, 0.5)),
    "Nadam": lambda tf, opt, step, v: opt.NadamOptimizer(0.1),
    "PowerSign": lambda tf, opt, step, v: opt.PowerSignOptimizer(0.05, 2.0, 0.7, lambda step: 0.6),
    "RegAdagrad": lambda tf, opt, step, v: opt.RegAdagradOptimizer(0.1),
    "RMSPropW": lambda tf, opt, step, v: opt.extend_with_decoupled_weight_decay(tf.train.RMSPropOptimizer)(
        0.05, learning_rate=0.1
    ),
    "FixedScale": lambda tf, opt, step, v: _loss_scale(tf, tf.contrib.mixed_precision.FixedLossScaleManager(8)),
    "GrowingScale": lambda tf, opt, step, v: _loss_scale(
        tf, tf.contrib.mixed_precision.ExponentialUpdateLossScaleManager(8, 2)
    ),
}
BATCHES = [[0, 2, 2], [1, 2, 0], [3, 3, 3]]


def model(tf, resource):
    """The variables, the rows to feed, and a loss with one sparse and one dense gradient."""
    table = tf.get_variable("table", initializer=kit.data(4, 2), use_resource=resource)
    kernel = tf.get_variable("kernel", initializer=kit.data(2, 2, seed=1), use_resource=resource)
    rows = tf.placeholder(tf.int32, [None])
    return [table, kernel], rows, tf.reduce_sum(tf.sin(tf.matmul(tf.gather(table, rows), kernel)))


def state(tf, session):
    return session.run({variable.op.name: variable for variable in tf.global_variables()})


def training(make, resource):
    def probe(tf):
        variables, rows, loss = model(tf, resource)
        step = tf.train.get_or_create_global_step()
        optimizer = make(tf, tf.contrib.opt, step, variables)
        pairs = optimizer.compute_gradients(loss)
        with tf.control_dependencies([getattr(gradient, "values", gradient) for gradient, _ in pairs]):
            train_op = optimizer.apply_gradients(pairs, step)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            for batch in BATCHES:
                session.run(train_op, {rows: batch})
            return state(tf, session)

    return probe


# 1.15 cannot run these at all.
_BROKEN = ["AddSign_resource", "PowerSign_resource", "Multitask_ref"]
PROBES = {
    f"{name}_{kind}": training(make, kind == "resource")
    for name, make in OPTIMIZERS.items()
    for kind in ("ref", "resource")
    if f"{name}_{kind}" not in _BROKEN
}


def probe_sign_decays(tf):
    decay = _decay(tf)
    schedules = (
        decay.get_linear_decay_fn(7),
        decay.get_cosine_decay_fn(7, 1.5, 1.0),
        decay.get_restart_decay_fn(7, 2, 1.5),
    )
    return tf.Session().run([[schedule(tf.constant(step)) for step in range(9)] for schedule in schedules])


def probe_overflow_skips_the_step_and_lowers_the_scale(tf):
    weight, factor = tf.Variable(1.0, name="weight"), tf.placeholder(tf.float32, [])
    manager = tf.contrib.mixed_precision.ExponentialUpdateLossScaleManager(4, 2, decr_ratio=0.2)
    train_op = _loss_scale(tf, manager).minimize(weight * factor)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        history = []
        for value in 1, np.inf, 1, np.nan, 1, 1, np.inf, np.inf:
            session.run(train_op, {factor: value})
            history.append(state(tf, session))
        return history


def probe_idle_tasks_and_frozen_accumulators(tf):
    opt = tf.contrib.opt
    first, second, gate = (
        tf.Variable([1.0], name="first"),
        tf.Variable([2.0], name="second"),
        tf.placeholder(tf.float32),
    )
    adagrad = opt.RegAdagradOptimizer(0.1)
    with adagrad.avoid_updating_slots():
        frozen = adagrad.minimize(tf.square(second))
    multitask = opt.MultitaskOptimizerWrapper(tf.train.MomentumOptimizer(0.1, 0.5))
    pairs, norm = opt.clip_gradients_by_global_norm(multitask.compute_gradients(first * gate), 2.0)
    train_op = multitask.apply_gradients(pairs)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return [session.run([norm, train_op, frozen], {gate: value})[0] for value in (3, 0, 1)], state(tf, session)


def probe_swapping_saver(tf):
    parts = tf.get_variable("parts", [4], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(2))
    loss = tf.reduce_sum(tf.square(parts)) * tf.Variable(2.0, name="whole")
    optimizer = tf.contrib.opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(0.1), 0.5)
    train_op = optimizer.minimize(loss)
    with tf.Session() as session, tempfile.TemporaryDirectory() as folder:
        session.run(tf.global_variables_initializer())
        session.run(train_op)
        path = optimizer.swapping_saver().save(session, folder + "/model", write_meta_graph=False)
        return {name: tf.train.load_variable(path, name) for name, _ in tf.train.list_variables(path)}


@kit.options(atol=2e-3)
def probe_scipy_with_constraints(tf):
    point, unused = tf.Variable([7.0, 7.0]), tf.Variable(3.0)
    limits = dict(equalities=[point[1] - 1], inequalities=[point[0] - 2])
    solver = tf.contrib.opt.ScipyOptimizerInterface(tf.reduce_sum(tf.square(point)), method="SLSQP", **limits)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        solver.minimize()
        return session.run([point, unused])


def probe_external_optimizer_subclass(tf):
    class OneStep(tf.contrib.opt.ExternalOptimizerInterface):
        def _minimize(self, initial_val, loss_grad_func, step_callback, optimizer_kwargs, packed_bounds, **_):
            step_callback(packed_bounds[-5:-3])
            return initial_val - optimizer_kwargs["rate"] * loss_grad_func(initial_val)[1]

    variables, rows, loss = model(tf, True)
    seen = []
    solver = OneStep(loss, var_to_bounds={variables[1]: (0, [1.0, 2.0])}, rate=0.1)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        solver.minimize(session, {rows: [0, 1]}, [loss], seen.append, seen.append)
        return seen, state(tf, session)
