"""tf.contrib.distributions.bijectors: both directions, both Jacobians, their gradients and the event shapes."""

import numpy as np

from tests.probes import kit
from tests.probes.contrib_distributions import Unoptimized

X = kit.data(2, 3) / 2
UNIT = 1 / (1 + np.exp(-X))
TRIL = np.tril(kit.data(2, 3, 3, seed=2) / 4) + np.eye(3, dtype="float32")


def both_ways(make, value, fewer_axes=0):
    def probe(tf):
        bijector = make(tf.contrib.distributions.bijectors, tf)
        x = tf.constant(value)
        y = bijector.forward(x)
        # A copy, which the bijector does not remember.
        back = tf.identity(y)
        ranks = [bijector.forward_min_event_ndims, bijector.inverse_min_event_ndims]
        outputs = [y, bijector.inverse(back)]
        for more in range(2 - fewer_axes):
            outputs.append(bijector.forward_log_det_jacobian(x, ranks[0] + more))
            outputs.append(bijector.inverse_log_det_jacobian(back, ranks[1] + more))
        event_in, event_out = x.shape[len(x.shape) - ranks[0] :], y.shape[len(y.shape) - ranks[1] :]
        outputs += [bijector.forward_event_shape_tensor(event_in), bijector.inverse_event_shape_tensor(event_out)]
        return {
            "facts": [bijector.name, bijector.is_constant_jacobian, ranks, y.shape.as_list()],
            "shapes": [
                bijector.forward_event_shape(event_in).as_list(),
                bijector.inverse_event_shape(event_out).as_list(),
            ],
            "trace": kit.trace(Unoptimized(tf), outputs, wrt=[x, back]),
        }

    return kit.options(atol=5e-5)(probe)


def named(name, value, *arguments, **keywords):
    return both_ways(lambda b, tf: getattr(b, name)(*arguments, **keywords), value)


PROBES = {
    "Affine_identity": named("Affine", X, X[0]),
    "Affine_multiplier": named("Affine", X, None, -2.0, validate_args=True),
    "Affine_diag": named("Affine", X, X[0], 0.5, UNIT),
    "Affine_tril": named("Affine", X, X[0], 0.5, UNIT[0], TRIL, validate_args=True),
    "Affine_low_rank": named("Affine", X, X[0], None, UNIT[0], None, X.T),
    "AffineScalar": named("AffineScalar", X, 1.0, -UNIT[0]),
    "AffineLinearOperator": both_ways(
        lambda b, tf: b.AffineLinearOperator(X, tf.linalg.LinearOperatorFullMatrix(TRIL[0].T)), X
    ),
    "Chain": both_ways(lambda b, tf: b.Chain([b.Exp(), b.SoftmaxCentered(), b.AffineScalar(1.0, 2.0)]), X),
    "Chain_empty": named("Chain", X),
    "CholeskyOuterProduct": named("CholeskyOuterProduct", TRIL, True),
    "Exp": named("Exp", X),
    "FillTriangular": named("FillTriangular", X, True),
    "Gumbel": named("Gumbel", X, 0.3, 2.0, True),
    "Inline": both_ways(lambda b, tf: b.Inline(tf.exp, tf.log, lambda y: -tf.log(y), forward_min_event_ndims=0), X),
    "Invert": both_ways(lambda b, tf: b.Invert(b.Softplus()), UNIT),
    "Kumaraswamy": named("Kumaraswamy", UNIT, 2.0, 1.5, True),
    "MatrixInverseTriL": named("MatrixInverseTriL", TRIL),
    "Ordered": named("Ordered", np.cumsum(UNIT, -1), True),
    "Permute": named("Permute", X, [2, 0, 1], True),
    "PowerTransform": named("PowerTransform", X, 0.3, True),
    "ScaleTriL": named("ScaleTriL", X),
    "Sigmoid": named("Sigmoid", X),
    "SinhArcsinh": named("SinhArcsinh", X, 0.3, 1.4),
    "SoftmaxCentered": named("SoftmaxCentered", X),
    "Softplus": named("Softplus", X, -2.0),
    "Softsign": named("Softsign", X, True),
    "Square": named("Square", UNIT),
    "TransformDiagonal": both_ways(lambda b, tf: b.TransformDiagonal(b.Exp()), TRIL),
    "RealNVP": both_ways(lambda b, tf: b.RealNVP(1, b.real_nvp_default_template([4])), X),
    "RealNVP_shift": both_ways(lambda b, tf: b.RealNVP(2, b.real_nvp_default_template([], True, name="n"), True), X),
    "MAF": both_ways(
        lambda b, tf: b.MaskedAutoregressiveFlow(b.masked_autoregressive_default_template([7], log_scale_max_clip=0.0)),
        X,
        1,
    ),
    "MAF_unrolled": both_ways(
        lambda b, tf: b.MaskedAutoregressiveFlow(
            b.masked_autoregressive_default_template([3], True, name="made"), unroll_loop=True
        ),
        X,
        1,
    ),
}


def probe_reshape(tf):
    d, x = tf.contrib.distributions, tf.constant(kit.data(2, 6))
    bijector = d.bijectors.Reshape([3, 2], [6])
    matrices = d.TransformedDistribution(d.MultivariateNormalDiag(x), bijector)
    y = tf.constant(kit.data(2, 3, 2, seed=1))
    outputs = [bijector.forward(x), bijector.inverse(y), d.bijectors.Reshape([-1, 3]).forward(x), matrices.log_prob(y)]
    return kit.trace(tf, [outputs, matrices.event_shape_tensor()], wrt=[x, y]), matrices.event_shape.as_list()


def probe_masks(tf):
    for exclusive in False, True:
        tf.contrib.distributions.bijectors.masked_dense(tf.ones([1, 4]), 7, 2, exclusive, tf.ones_initializer())
    kernels = tf.trainable_variables()[::2]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run([kernels, [kernel.constraint(tf.ones([4, 7])) for kernel in kernels]])


def probe_batch_normalization(tf):
    x = tf.constant(kit.data(4, 3))
    bijector = tf.contrib.distributions.bijectors.BatchNormalization()
    outputs = [bijector.inverse(x), bijector.forward(x), bijector.inverse_log_det_jacobian(x, 1)]
    outputs += [bijector.forward_log_det_jacobian(x + 1, 1), tf.gradients(outputs[2], x)]
    with Unoptimized(tf).Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
        session.run([variable.assign_add([0.1, 0.2, 0.3]) for variable in tf.trainable_variables()])
        return session.run(outputs), [variable.op.name for variable in tf.global_variables()]
