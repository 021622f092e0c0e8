"""`tf.contrib.slim`."""

from tf1compat._catalog import slim_names as shared
from tf1compat._catalog.rows import Modules, same_as, supplied

_DATA = shared.from_slim(
    "data", "data_decoder data_provider dataset dataset_data_provider parallel_reader prefetch_queue tfexample_decoder"
)
_TOOLS = supplied(shared.SLIM, "evaluation learning model_analyzer queues summaries")
_NETS = "contrib.slim.python.slim.nets"
_INCEPTION_V3 = [
    supplied(shared.SLIM, "inception_v3"),
    shared.from_slim("nets.inception_v3", "inception_v3_arg_scope inception_v3_base"),
]

# slim's star imports let these through, and scripts came to rely on them: `slim.nn.relu`, `slim.ops.GraphKeys`.
_LEAKED = [
    same_as("contrib", "contrib_framework=framework lookup"),
    same_as("contrib.framework", "deprecated deprecated_arg_values"),
    same_as("contrib.framework.python.framework", "checkpoint_utils experimental"),
    same_as("contrib.framework.python.ops", "contrib_variables=variables"),
    same_as(
        "contrib.layers.python.layers",
        "embedding_ops encoders fc=feature_column feature_column feature_column_ops target_column",
    ),
    same_as("contrib.layers.python.ops", "bucketization_op contrib_sparse_ops=sparse_ops sparse_feature_cross_op"),
    supplied(shared.SLIM, "loss_ops metric_ops"),
    same_as(
        "python",
        """logging=platform.tf_logging moving_averages=training.moving_averages summary=summary.summary
        train=training.training deprecation=util.deprecation nest=util.nest""",
    ),
    same_as("python.framework", "dtypes ops sparse_tensor tensor_shape"),
    same_as(
        "python.ops",
        """array_ops clip_ops control_flow_ops init_ops math_ops nn nn_ops parsing_ops random_ops
        resource_variable_ops sparse_ops string_ops variable_scope variables vs=variable_scope""",
    ),
]

MODULES: Modules = {
    "contrib.slim": [
        shared.ARG_SCOPE,
        shared.VARIABLES,
        shared.LAYERS,
        shared.LAYER_MODULES,
        _DATA,
        _TOOLS,
        *_LEAKED,
        same_as("contrib", "losses metrics"),
    ],
    "contrib.slim.nets": [same_as(_NETS, "alexnet inception overfeat resnet_utils resnet_v1 resnet_v2 vgg")],
    "contrib.slim.python.slim": [_TOOLS],
    "contrib.slim.python.slim.data": [_DATA, shared.from_slim("data", "test_utils")],
    _NETS: [
        shared.from_slim("nets", "alexnet inception_v1 inception_v2 overfeat resnet_utils resnet_v1 resnet_v2 vgg")
    ],
    f"{_NETS}.inception": [
        shared.from_slim("nets.inception_v1", "inception_v1 inception_v1_arg_scope inception_v1_base"),
        shared.from_slim("nets.inception_v2", "inception_v2 inception_v2_arg_scope inception_v2_base"),
        *_INCEPTION_V3,
    ],
    f"{_NETS}.inception_v3": [*_INCEPTION_V3, shared.from_slim("nets.inception_v3", "trunc_normal")],
}
