"""`tf.contrib.distributions` and its bijectors."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import SUPPLIED, Modules, Row, differs, passthrough, same_as, supplied, unsupported


def _ours(file: str, names: str) -> Row:
    return supplied(f"{LEGACY}.distributions.{file}", names)


def _core(file: str, names: str) -> Row:
    return same_as(f"python.ops.distributions.{file}", names)


_BACKEND = "tf1compat._backend.contrib.distributions"
_OPS = "contrib.distributions.python.ops"

_BIJECTORS = {
    "absolute_value": [_ours("elementwise", "AbsoluteValue")],
    "affine": [_ours("affine", "Affine")],
    "affine_linear_operator": [_ours("affine", "AffineLinearOperator")],
    "affine_scalar": [_ours("affine", "AffineScalar")],
    "batch_normalization": [_ours("flows", "BatchNormalization")],
    "chain": [_ours("combinators", "Chain")],
    "cholesky_outer_product": [_ours("matrices", "CholeskyOuterProduct")],
    "conditional_bijector": [supplied(_BACKEND, "ConditionalBijector")],
    "exp": [_ours("elementwise", "Exp")],
    "fill_triangular": [_ours("matrices", "FillTriangular")],
    "gumbel": [_ours("elementwise", "Gumbel")],
    "inline": [_ours("combinators", "Inline")],
    "invert": [_ours("combinators", "Invert")],
    "kumaraswamy": [_ours("elementwise", "Kumaraswamy")],
    "masked_autoregressive": [
        _ours("flows", "MaskedAutoregressiveFlow masked_autoregressive_default_template masked_dense")
    ],
    "matrix_inverse_tril": [_ours("matrices", "MatrixInverseTriL")],
    "ordered": [_ours("vectors", "Ordered")],
    "permute": [_ours("vectors", "Permute")],
    "power_transform": [_ours("elementwise", "PowerTransform")],
    "real_nvp": [_ours("flows", "RealNVP real_nvp_default_template")],
    "reshape": [_ours("vectors", "Reshape")],
    "scale_tril": [_ours("matrices", "ScaleTriL")],
    "sigmoid": [_ours("elementwise", "Sigmoid")],
    "sinh_arcsinh": [_ours("elementwise", "SinhArcsinh")],
    "softmax_centered": [_ours("vectors", "SoftmaxCentered")],
    "softplus": [_ours("elementwise", "Softplus")],
    "softsign": [_ours("elementwise", "Softsign")],
    "square": [_ours("elementwise", "Square")],
    "transform_diagonal": [_ours("combinators", "TransformDiagonal")],
}

MODULES: Modules = {
    **gathered(_OPS + ".bijectors", "", _BIJECTORS),
    **gathered(
        "contrib.distributions",
        "python.ops",
        {
            "autoregressive": [_ours("derived", "Autoregressive")],
            "batch_reshape": [_ours("batch_reshape", "BatchReshape")],
            "binomial": [_ours("counts", "Binomial")],
            "cauchy": [_ours("continuous", "Cauchy")],
            "chi2": [_ours("continuous", "Chi2 Chi2WithAbsDf")],
            "conditional_distribution": [supplied(_BACKEND, "ConditionalDistribution")],
            "conditional_transformed_distribution": [_ours("transformed", "ConditionalTransformedDistribution")],
            "deterministic": [_ours("deterministic", "Deterministic VectorDeterministic")],
            "estimator": [
                unsupported(
                    "estimator_head_distribution_regression",
                    "is not supplied.",
                    "In a tf.estimator model_fn, use the mean of -log_prob(labels) as the loss.",
                )
            ],
            "geometric": [_ours("counts", "Geometric")],
            "half_normal": [_ours("continuous", "HalfNormal")],
            "independent": [_ours("derived", "Independent")],
            "inverse_gamma": [_ours("continuous", "InverseGamma InverseGammaWithSoftplusConcentrationRate")],
            "kumaraswamy": [_ours("warped", "Kumaraswamy")],
            "logistic": [_ours("continuous", "Logistic")],
            "mixture": [_ours("mixtures", "Mixture")],
            "mixture_same_family": [
                _ours("mixtures", "MixtureSameFamily"),
                differs("MixtureSameFamily", "uses the seed given to sample, which 1.15 ignored."),
            ],
            "moving_stats": [
                _ours("statistics", "assign_log_moving_mean_exp assign_moving_mean_variance moving_mean_variance")
            ],
            "mvn_diag": [_ours("multivariate", "MultivariateNormalDiag MultivariateNormalDiagWithSoftplusScale")],
            "mvn_diag_plus_low_rank": [_ours("multivariate", "MultivariateNormalDiagPlusLowRank")],
            "mvn_full_covariance": [_ours("multivariate", "MultivariateNormalFullCovariance")],
            "mvn_tril": [_ours("multivariate", "MultivariateNormalTriL")],
            "negative_binomial": [_ours("counts", "NegativeBinomial")],
            "normal_conjugate_posteriors": [
                _ours("statistics", "normal_conjugates_known_scale_posterior normal_conjugates_known_scale_predictive")
            ],
            "onehot_categorical": [_ours("one_hot", "OneHotCategorical")],
            "poisson": [_ours("counts", "Poisson")],
            "poisson_lognormal": [
                _ours(
                    "poisson_lognormal",
                    """PoissonLogNormalQuadratureCompound quadrature_scheme_lognormal_gauss_hermite
                    quadrature_scheme_lognormal_quantiles""",
                )
            ],
            "quantized_distribution": [_ours("derived", "QuantizedDistribution")],
            "relaxed_bernoulli": [_ours("one_hot", "RelaxedBernoulli")],
            "relaxed_onehot_categorical": [_ours("one_hot", "ExpRelaxedOneHotCategorical RelaxedOneHotCategorical")],
            "sample_stats": [_ours("statistics", "auto_correlation percentile")],
            "seed_stream": [_ours("statistics", "SeedStream")],
            "sinh_arcsinh": [_ours("warped", "SinhArcsinh")],
            "vector_diffeomixture": [
                unsupported(
                    """VectorDiffeomixture quadrature_scheme_softmaxnormal_gauss_hermite
                    quadrature_scheme_softmaxnormal_quantiles""",
                    "is not supplied.",
                    "Use TensorFlow Probability's MixtureSameFamily with reparameterize=True.",
                )
            ],
            "vector_exponential_diag": [_ours("multivariate", "VectorExponentialDiag")],
            "vector_laplace_diag": [_ours("multivariate", "VectorLaplaceDiag")],
            "vector_sinh_arcsinh_diag": [_ours("warped", "VectorSinhArcsinhDiag")],
            "wishart": [_ours("wishart", "WishartCholesky WishartFull")],
        },
    ),
    f"{_OPS}.mvn_linear_operator": [_ours("multivariate", "MultivariateNormalLinearOperator")],
    f"{_OPS}.bijectors.weibull": [_ours("elementwise", "Weibull")],
    f"{_OPS}.distribution_util": [
        passthrough("tensorflow.python.ops.distributions.util", SUPPLIED),
        _ours("scales", "is_diagonal_scale make_diag_scale make_tril_scale shapes_from_loc_and_scale"),
        _ours(
            "helpers",
            """get_broadcast_shape maybe_check_scalar_distribution mixture_stddev move_dimension pad_mixture_dimensions
            static_value""",
        ),
    ],
    f"{_OPS}.shape": [_ours("axes", "_DistributionShape=DistributionShape")],
    f"{_OPS}.test_util": [_ours("testing", "DiscreteScalarDistributionTestHelpers VectorDistributionTestHelpers")],
    f"{_OPS}.vector_student_t": [_ours("multivariate", "_VectorStudentT=VectorStudentT")],
}
extend(
    MODULES,
    f"{_OPS}.bijectors.masked_autoregressive",
    _ours("flows", "MASK_EXCLUSIVE MASK_INCLUSIVE _gen_mask=block_mask"),
)
MODULES[f"{_OPS}.bijectors"].append(supplied(_BACKEND, "Bijector Identity"))
MODULES["contrib.distributions"] += [
    same_as(_OPS, "bijectors"),
    same_as(
        "distributions",
        """Bernoulli Beta Categorical Dirichlet DirichletMultinomial Distribution Exponential FULLY_REPARAMETERIZED
        Gamma Laplace Multinomial NOT_REPARAMETERIZED Normal RegisterKL ReparameterizationType StudentT Uniform
        kl_divergence""",
    ),
    _core("beta", "BetaWithSoftplusConcentration"),
    _core("exponential", "ExponentialWithSoftplusRate"),
    _core("gamma", "GammaWithSoftplusConcentrationRate"),
    _core("laplace", "LaplaceWithSoftplusScale"),
    _core("normal", "NormalWithSoftplusScale"),
    _core("student_t", "StudentTWithAbsDfSoftplusScale"),
    _core("transformed_distribution", "TransformedDistribution"),
    _core(
        "util",
        """fill_triangular fill_triangular_inverse matrix_diag_transform reduce_weighted_logsumexp softplus_inverse
        tridiag""",
    ),
]
extend(MODULES, _OPS, unsupported("statistical_testing", "is not supplied.", "Test samples with scipy.stats.kstest."))
