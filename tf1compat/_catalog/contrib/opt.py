"""`tf.contrib.opt`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, Row, differs, supplied, unsupported


def _ours(file: str, names: str) -> Row:
    return supplied(f"{LEGACY}.opt.{file}", names)


def _for_parameter_servers(family: str) -> Row:
    return unsupported(
        f"{family}CustomGetter {family}Optimizer",
        "is not supplied.",
        "For several workers, use tf.train.SyncReplicasOptimizer, or a plain optimizer with replica_device_setter.",
    )


def _preconditioned(name: str) -> Row:
    return unsupported(
        name, "is not supplied.", "Use its diagonal relative, tf.train.AdagradOptimizer, and tune the rate again."
    )


_DECAYED = "AdamWOptimizer DecoupledWeightDecayExtension MomentumWOptimizer extend_with_decoupled_weight_decay"

MODULES: Modules = gathered(
    "contrib.opt",
    "python.training",
    {
        "adam_gs_optimizer": [_ours("adam", "AdamGSOptimizer")],
        "adamax": [_ours("adam", "AdaMaxOptimizer")],
        "addsign": [_ours("sign", "AddSignOptimizer")],
        "agn_optimizer": [_for_parameter_servers("AGN")],
        "drop_stale_gradient_optimizer": [_ours("wrappers", "DropStaleGradientOptimizer")],
        "elastic_average_optimizer": [_for_parameter_servers("ElasticAverage")],
        "external_optimizer": [
            _ours("external", "ExternalOptimizerInterface ScipyOptimizerInterface"),
            differs(
                "ScipyOptimizerInterface", "takes the steps of the installed SciPy, which vary a little by release."
            ),
        ],
        "ggt": [_preconditioned("GGTOptimizer")],
        "lars_optimizer": [_ours("lars", "LARSOptimizer")],
        "lazy_adam_gs_optimizer": [_ours("adam", "LazyAdamGSOptimizer")],
        "lazy_adam_optimizer": [_ours("adam", "LazyAdamOptimizer")],
        "model_average_optimizer": [_for_parameter_servers("ModelAverage")],
        "moving_average_optimizer": [_ours("wrappers", "MovingAverageOptimizer")],
        "multitask_optimizer_wrapper": [
            # On 1.15 too, where it fails on sparse gradients of ref variables.
            supplied(f"{LEGACY}.opt.wrappers", "MultitaskOptimizerWrapper", on_original=True),
            _ours("wrappers", "clip_gradients_by_global_norm"),
        ],
        "nadam_optimizer": [_ours("adam", "NadamOptimizer")],
        "powersign": [_ours("sign", "PowerSignOptimizer")],
        "reg_adagrad_optimizer": [_ours("adagrad", "RegAdagradOptimizer")],
        "shampoo": [_preconditioned("ShampooOptimizer")],
        "variable_clipping_optimizer": [_ours("wrappers", "VariableClippingOptimizer")],
        # On 1.15 too, where the decay races with the forward pass.
        "weight_decay_optimizers": [supplied(f"{LEGACY}.opt.weight_decay", _DECAYED, on_original=True)],
    },
)
MODULES["contrib.opt.python.training.sign_decay"] = [
    _ours("sign", "get_cosine_decay_fn get_linear_decay_fn get_restart_decay_fn")
]
MODULES["contrib.opt.python.training"] = [
    unsupported("matrix_functions", "is not supplied.", "Use tf.linalg.sqrtm, or take the root through tf.linalg.eigh.")
]
