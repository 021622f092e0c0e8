"""tf.contrib.distributions: every statistic of every family, with gradients, and seeded samples."""

import functools

import numpy as np

from tests.probes import kit

A, B = kit.data(2, 3), kit.data(2, 3, seed=1)
POSITIVE, UNIT = np.abs(A) + 0.5, 1 / (1 + np.exp(-B))
COUNTS = np.float32([[0, 1, 3], [4, 2, 0]])
SIMPLEX = UNIT / UNIT.sum(-1, keepdims=True)
ONE_HOT = np.eye(3, dtype="float32")[[2, 0]]
TRIL = np.tril(kit.data(2, 3, 3, seed=2) / 3) + np.eye(3, dtype="float32")
AT_A_POINT = "log_prob prob cdf log_cdf survival_function log_survival_function".split()
OVERALL = "mean variance stddev mode entropy covariance".split()


class Unoptimized:
    """`tf` with sessions that skip the graph optimizer, which takes most of the time of these wide, tiny graphs.

    In 1.15 it also drops one of several negations in a row, which flips the sign of some Jacobians.
    """

    def __init__(self, tf):
        config = tf.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        self.tf, self.Session = tf, functools.partial(tf.Session, config=config)

    def __getattr__(self, name):
        return getattr(self.tf, name)


def attempt(method, *arguments, **keywords):
    try:
        return method(*arguments, **keywords)
    except NotImplementedError:
        return None


def describe(tf, distribution, point, wrt, skip="", feed=None):
    found = {
        name: attempt(getattr(distribution, name), tf.constant(point))
        for name in AT_A_POINT
        if name not in skip.split()
    }
    found.update({name: attempt(getattr(distribution, name)) for name in OVERALL if name not in skip.split()})
    found = {name: value for name, value in found.items() if value is not None}
    shapes = distribution.batch_shape_tensor(), tf.reshape(distribution.event_shape_tensor(), [-1])
    return {
        "statistics": sorted(found),
        "static": [distribution.batch_shape.as_list(), distribution.event_shape.as_list()],
        "name": distribution.name.split("/")[0][:6],
        "reparameterized": distribution.reparameterization_type == tf.distributions.FULLY_REPARAMETERIZED,
        "trace": kit.trace(tf, [found, shapes], feed, wrt),
    }


def family(make, parameters, point, skip="", sample=True):
    """`make` gets tf.contrib.distributions and the parameters as tensors."""

    def probe(tf):
        tf = Unoptimized(tf)
        tensors = [tf.constant(value) for value in parameters]
        distribution = make(tf.contrib.distributions, *tensors)
        result = describe(tf, distribution, point, tensors, skip)
        if sample:
            tf.set_random_seed(3)
            draws = distribution.sample([2, 1], seed=7)
            result["sample"] = [draws.shape.as_list(), tf.Session().run(draws)]
        return result

    return probe


def named(name, parameters, point, skip="", sample=True, **keywords):
    return family(lambda d, *given: getattr(d, name)(*given, **keywords), parameters, point, skip, sample)


def mixture(d, logits, means, scales, **keywords):
    parts = [d.MultivariateNormalDiag(means * k, scales + k) for k in range(3)]
    return d.Mixture(d.Categorical(logits), parts, **keywords)


def _autoregressive(d, loc):
    return d.Autoregressive(lambda x: d.Independent(d.Normal(loc + x[..., ::-1] / 2, 1.0), 1), loc, 3)


PROBES = {
    "Binomial": named("Binomial", [np.float32(4), A], COUNTS, sample=False),
    "Cauchy": named("Cauchy", [A, POSITIVE[0]], B),
    "Chi2": named("Chi2", [POSITIVE * 3], UNIT),
    "Chi2WithAbsDf": named("Chi2WithAbsDf", [-POSITIVE * 3], UNIT),
    "Deterministic": named(
        "Deterministic", [A, np.float32(1.0), np.float32(0.2)], B, "log_prob log_cdf log_survival_function stddev"
    ),
    "VectorDeterministic": named("VectorDeterministic", [A, np.float32(2.0)], B, "log_prob stddev"),
    "Geometric": named("Geometric", [A], COUNTS, "log_survival_function"),
    "HalfNormal": named("HalfNormal", [POSITIVE], UNIT),
    "InverseGamma": named("InverseGamma", [POSITIVE + 2, UNIT], POSITIVE / 4),
    "InverseGammaWithSoftplus": named("InverseGammaWithSoftplusConcentrationRate", [A + 4, B], UNIT / 4),
    "Kumaraswamy": named("Kumaraswamy", [POSITIVE + 1, UNIT + 1], UNIT),
    "Logistic": named("Logistic", [A, POSITIVE[0]], B, validate_args=True),
    "NegativeBinomial": named("NegativeBinomial", [POSITIVE * 2, B / 2], COUNTS),
    "Poisson": named("Poisson", [POSITIVE], COUNTS, validate_args=True),
    "Poisson_log_rate": family(lambda d, x: d.Poisson(log_rate=x / 2), [A], COUNTS),
    "OneHotCategorical": named("OneHotCategorical", [A], ONE_HOT, dtype="float32"),
    "ExpRelaxedOneHot": named("ExpRelaxedOneHotCategorical", [np.float32(0.7), A], np.log(SIMPLEX)),
    "RelaxedOneHot": named("RelaxedOneHotCategorical", [np.float32(0.7), A], SIMPLEX),
    "RelaxedBernoulli": named("RelaxedBernoulli", [np.float32(0.7), A], UNIT),
    "SinhArcsinh": named("SinhArcsinh", [A, POSITIVE, B / 3, UNIT + 0.5], B),
    "NormalDiag": named("MultivariateNormalDiag", [A, POSITIVE], B, validate_args=True),
    "NormalDiag_shared_scale": named("MultivariateNormalDiag", [A, -POSITIVE[0], np.float32(0.1)], kit.data(2, 1, 3)),
    "NormalDiag_loc_only": named("MultivariateNormalDiag", [A[0]], B),
    "NormalDiag_scale_only": family(lambda d, s: d.MultivariateNormalDiag(scale_diag=s), [POSITIVE], B),
    "NormalDiag_multiplier": family(lambda d, m, s: d.MultivariateNormalDiag(m, None, s), [A[0], UNIT[0, :2]], B),
    "NormalSoftplus": named("MultivariateNormalDiagWithSoftplusScale", [A, B], UNIT),
    "NormalLowRank": family(
        lambda d, m, s, u, v: d.MultivariateNormalDiagPlusLowRank(m, s, None, u, v), [A, POSITIVE, B.T, UNIT[0, :2]], B
    ),
    "NormalTriL": named("MultivariateNormalTriL", [A[0], TRIL], kit.data(2, 2, 3)),
    "NormalFull": named("MultivariateNormalFullCovariance", [A, TRIL[0] @ TRIL[0].T], B),
    "VectorLaplace": named("VectorLaplaceDiag", [A, POSITIVE], B),
    "VectorExponential": named("VectorExponentialDiag", [A, POSITIVE], A + UNIT),
    "VectorSinhArcsinh": family(
        lambda d, m, s, k, t: d.VectorSinhArcsinhDiag(m, s, skewness=k, tailweight=t),
        [A, POSITIVE, B / 3, UNIT + 0.5],
        B,
    ),
    "WishartCholesky": named("WishartCholesky", [np.float32(5), TRIL], TRIL[0] @ TRIL[0].T + 0 * TRIL),
    "WishartFull": named(
        "WishartFull", [np.float32(5), TRIL[0] @ TRIL[0].T], TRIL[1], "stddev", cholesky_input_output_matrices=True
    ),
    "PoissonLogNormal": named("PoissonLogNormalQuadratureCompound", [A / 4 - 1, UNIT / 2], COUNTS),
    "BatchReshape": family(lambda d, m, s: d.BatchReshape(d.Normal(m, s), [3, -1], True), [A, POSITIVE], B.T),
    "Independent": family(lambda d, m, s: d.Independent(d.Normal(m, s)), [A, POSITIVE], B),
    "Quantized": family(lambda d, m, s: d.QuantizedDistribution(d.Logistic(m, s), -1.0, 5.0), [A, POSITIVE], COUNTS),
    "Autoregressive": family(_autoregressive, [A], B),
    "Mixture": family(mixture, [A, B, POSITIVE], UNIT),
    "Mixture_static": family(lambda *given: mixture(*given, use_static_graph=True), [A, B, POSITIVE], UNIT),
    "Mixture_scalar": family(
        lambda d, w, m: d.Mixture(d.Categorical(w), [d.Normal(m[0], 1.0), d.Laplace(m[1], 2.0)], validate_args=True),
        [A[0, :2], B[0]],
        B,
    ),
    "SameFamily": family(
        lambda d, w, m, s: d.MixtureSameFamily(d.Categorical(w), d.Normal(m, s)), [A, B, POSITIVE], A.T, sample=False
    ),
    "SameFamily_vectors": family(
        lambda d, w, m, s: d.MixtureSameFamily(d.Categorical(w), d.MultivariateNormalDiag(m, s)),
        [A[0, :2], B, POSITIVE],
        A,
        sample=False,
    ),
    "LogNormal": family(
        lambda d, m, s: d.TransformedDistribution(d.Normal(m, s), d.bijectors.Exp()), [A, POSITIVE], UNIT
    ),
    "Folded": family(lambda d, m: d.TransformedDistribution(d.Normal(m, 1.0), d.bijectors.AbsoluteValue()), [A], UNIT),
    "event_copies_of_a_batch": family(
        lambda d, m, t: d.TransformedDistribution(d.Normal(m, 2.0), d.bijectors.Affine(scale_tril=t), event_shape=[3]),
        [A[0, :2], TRIL[0]],
        B,
    ),
    "event_that_grows": family(
        lambda d, m: d.TransformedDistribution(d.Normal(m, 2.0), d.bijectors.SoftmaxCentered(), [2], [2]),
        [A[0, 0]],
        SIMPLEX,
    ),
}


def probe_batch_size_known_only_when_fed(tf):
    d = tf.contrib.distributions
    loc, odds = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
    policy = d.MultivariateNormalDiag(loc, tf.exp(tf.get_variable("log_std", [3])))
    blend = d.Mixture(d.Categorical(odds), [policy, policy.copy(loc=-loc), d.MultivariateNormalTriL(loc, TRIL[0])])
    tf.set_random_seed(1)
    draw = policy.sample(seed=2)
    outputs = [draw, policy.log_prob(draw), policy.entropy(), policy.mean(), blend.log_prob(B), blend.sample(2, seed=3)]
    shapes = [output.shape.as_list() for output in outputs]
    return shapes, kit.trace(tf, [*outputs, blend.entropy_lower_bound()], {loc: A, odds: B}, [loc, odds])


def probe_same_family_samples_come_from_the_chosen_component(tf):
    d = tf.contrib.distributions
    points = d.VectorDeterministic(kit.data(2, 3, 4))
    return tf.Session().run(
        d.MixtureSameFamily(d.Categorical(probs=ONE_HOT), d.Independent(d.Deterministic(points.loc), 1)).sample(2)
    )


def probe_divergences(tf):
    d = tf.contrib.distributions
    a, b, s, t = map(tf.constant, (A, B, POSITIVE, TRIL))
    diagonal, full = d.MultivariateNormalDiag(a, s), d.MultivariateNormalTriL(b, t)
    pairs = [
        (diagonal, d.MultivariateNormalDiag(b[0])),
        (diagonal, full),
        (full, diagonal),
        (d.OneHotCategorical(a), d.OneHotCategorical(b)),
        (d.Independent(d.Normal(a, s), 2), d.Independent(d.Normal(b, 1.0), 2)),
    ]
    return kit.trace(tf, [d.kl_divergence(*pair) for pair in pairs] + [diagonal.cross_entropy(full)], wrt=[a, b, s, t])


def probe_quantiles(tf):
    d = tf.contrib.distributions
    families = (
        d.Cauchy(A, POSITIVE),
        d.HalfNormal(POSITIVE),
        d.TransformedDistribution(d.Normal(A, 1.0), d.bijectors.Exp()),
    )
    return kit.trace(tf, [each.quantile(UNIT) for each in families])


def probe_validation_refuses(tf):
    d = tf.contrib.distributions
    attempts = [
        lambda bad: d.Logistic(0.0, bad, True).mean(),
        lambda bad: d.Poisson(1.0, validate_args=True).log_prob(bad),
        lambda bad: d.MultivariateNormalDiag([0.0], [bad + 1], validate_args=True).sample(),
        lambda bad: d.InverseGamma(-bad, 1.0, allow_nan_stats=False).mean(),
        lambda bad: d.bijectors.Exp(True).inverse(bad),
        lambda bad: d.Cauchy(bad, 1.0, allow_nan_stats=False).mean(),
        lambda bad: d.MultivariateNormalDiag([bad, bad], [1.0, 1.0, 1.0]).mean(),
    ]
    refused = []
    for make in attempts:
        try:
            tf.Session().run(make(tf.placeholder_with_default(-1.0, [])))
        except (ValueError, tf.errors.InvalidArgumentError) as error:
            refused.append(isinstance(error, ValueError))
        else:
            refused.append(None)
    return refused


def probe_conditions_reach_the_bijector(tf):
    d = tf.contrib.distributions

    class Shift(d.bijectors.ConditionalBijector):
        def __init__(self):
            super().__init__(forward_min_event_ndims=0, name="shift")

        def _forward(self, x, by):
            return 2 * x + by

        def _inverse(self, y, by):
            return (y - by) / 2

        def _inverse_log_det_jacobian(self, y, by):
            return -tf.log(2.0)

    tf.set_random_seed(1)
    by = tf.constant(A)
    shifted = d.ConditionalTransformedDistribution(d.MultivariateNormalDiag(B), Shift())
    scalar = d.ConditionalTransformedDistribution(d.Normal(B, 1.0), Shift())
    given = {"bijector_kwargs": {"by": by}}
    outputs = shifted.sample(2, seed=4, **given), shifted.log_prob(UNIT, **given), scalar.prob(UNIT, **given)
    return kit.trace(tf, [outputs, scalar.cdf(UNIT, **given)], wrt=[by])


def probe_statistics(tf):
    d = tf.contrib.distributions
    x = tf.constant(kit.data(3, 4, 5))
    prior = d.Normal(A, POSITIVE)
    updated = [
        update(prior, UNIT, tf.constant(B), 4)
        for update in (d.normal_conjugates_known_scale_posterior, d.normal_conjugates_known_scale_predictive)
    ]
    outputs = [
        d.percentile(x, 50),
        d.percentile(x, 30, [0, -1], "lower", True),
        d.percentile(x, 50, 1),
        d.percentile(x, 80, interpolation="higher", keep_dims=True),
        d.auto_correlation(x[0]),
        d.auto_correlation(x[:, :, 0], 0, 1, False, False),
        [(normal.loc, normal.scale) for normal in updated],
    ]
    stream = d.SeedStream(5, "salt")
    return kit.trace(tf, outputs, wrt=[x]), [stream() % 10007, stream() % 10007, d.SeedStream(None, "salt")()]


def probe_moving_statistics(tf):
    d = tf.contrib.distributions
    value = tf.placeholder(tf.float32, [3])
    steps = d.moving_mean_variance(value, 0.8), d.assign_log_moving_mean_exp(tf.Variable(A[0]), value, 0.9)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return [session.run(steps, {value: row}) for row in B], [v.op.name for v in tf.global_variables()]


def probe_unknown_ranks(tf):
    d, x = tf.contrib.distributions, tf.placeholder_with_default(A, None)
    shape = tf.placeholder_with_default([3, 2], [None])
    copies = d.TransformedDistribution(d.Normal(0.0, 2.0), d.bijectors.Exp(), event_shape=shape)
    outputs = [
        d.auto_correlation(x, 0, center=False),
        copies.log_prob(UNIT.T),
        d.bijectors.Reshape([6], shape).inverse(A.ravel()),
    ]
    return kit.trace(Unoptimized(tf), outputs)


def probe_helpers_of_own_distributions(tf):
    util = kit.module(tf, "contrib.distributions.python.ops.distribution_util")
    axes = kit.module(tf, "contrib.distributions.python.ops.shape")._DistributionShape(1, 0)
    weibull = kit.module(tf, "contrib.distributions.python.ops.bijectors.weibull").Weibull(POSITIVE, UNIT + 1)
    outputs = [
        util.make_tril_scale(None, TRIL, POSITIVE, np.float32(2)).to_dense(),
        util.move_dimension(TRIL, -1, 0),
        util.mixture_stddev(*map(tf.constant, (SIMPLEX, A, POSITIVE))),
        axes.make_batch_of_event_sample_matrices(TRIL),
        weibull.inverse(UNIT),
        weibull.forward_log_det_jacobian(UNIT, 0),
    ]
    return kit.trace(Unoptimized(tf), outputs)
