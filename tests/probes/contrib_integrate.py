"""tf.contrib.integrate: the solutions, the steps that were tried, and the gradients."""

import functools

import numpy as np

from tests.probes import kit

TIMES = [0.0, 0.3, 0.35, 2.0]


def _swing(tf, solve):
    start, coupling = tf.constant(kit.data(2, 2, dtype="float64")), tf.constant(kit.data(2, 2, seed=1, dtype="float64"))
    found = solve(tf.contrib.integrate, lambda y, t: tf.sin(tf.matmul(y, coupling)) * (1 + t), start)
    return [kit.trace(tf, found, wrt=[start, coupling]), tf.nest.flatten(found)[0].shape.as_list()]


OPTIONS = dict(first_step=0.01, safety=0.8, ifactor=3.0, dfactor=0.5)
PROBES = {
    name: functools.partial(_swing, solve=solve)
    for name, solve in {
        "coarse": lambda ode, *problem: ode.odeint(*problem, TIMES, 1e-2, 1e-3, full_output=True),
        "options": lambda ode, *problem: ode.odeint(*problem, TIMES, 1e-4, method="dopri5", options=OPTIONS),
        "rk4": lambda ode, *problem: ode.odeint_fixed(*problem, TIMES),
        "midpoint": lambda ode, *problem: ode.odeint_fixed(*problem, TIMES, 0.25, "midpoint"),
    }.items()
}


def probe_other_types_and_mistakes(tf):
    ode = tf.contrib.integrate

    def outcome(solve, *arguments, **options):
        try:
            with tf.Session(graph=tf.Graph()) as session:
                return session.run(solve(*arguments, **options))
        except (TypeError, ValueError, tf.errors.InvalidArgumentError) as error:
            return [isinstance(error, kind) for kind in (TypeError, ValueError)]

    def turn(y, t):
        return 1j * y

    def decay(y, t):
        return -y

    return [
        outcome(ode.odeint, turn, 1.0 + 0j, TIMES),
        outcome(ode.odeint, decay, np.float32([1, 2]), np.float32(TIMES)),
        outcome(ode.odeint_fixed, decay, 1.0, TIMES, [0.1, 1.0, 0.5]),
        outcome(ode.odeint_fixed, decay, 1.0, TIMES, np.ones(2)),
        outcome(ode.odeint, decay, 1, TIMES),
        outcome(ode.odeint, decay, 1.0, TIMES[::-1]),
        outcome(ode.odeint, decay, 1.0, TIMES, options={}),
        outcome(ode.odeint, decay, 1.0, TIMES, method="dopri5", options={"max_num_steps": 1}),
        outcome(ode.odeint_fixed, decay, 1.0, TIMES, method="euler"),
    ]
