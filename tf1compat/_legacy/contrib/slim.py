"""tf-slim, the continuation of contrib's slim, layers, framework, losses and metrics, made to run on this release.

Its modules keep their own names, so that `import tf_slim` and `tf.contrib.slim` share one stack of arg scopes.
"""

import importlib
from typing import Any, List, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._backend.contrib.recurrent import register_missing_gradient
from tf1compat._backend.contrib.slim import borrow_slim
from tf1compat._legacy import drift
from tf1compat._legacy import layers as _core_layers
from tf1compat._types import Op, Tensor, TensorLike


def _load(path: str) -> Any:
    # Not by attribute: in tf-slim a star import hides several packages behind their own submodules.
    try:
        return importlib.import_module(f"tf_slim.{path}")
    except ModuleNotFoundError as error:
        if error.name != "tf_slim":
            raise
        raise errors.UnsupportedImportError(
            "This part of tf.contrib comes from tf-slim, which is not installed.\nRun: pip install tf-slim"
        ) from None


borrow_slim(_core_layers, drift)

layers = _load("layers.layers")
bucketization_op = _load("layers.bucketization_op")
initializers = _load("layers.initializers")
layer_summaries = _load("layers.summaries")
normalization = _load("layers.normalization")
optimizers = _load("layers.optimizers")
regularizers = _load("layers.regularizers")
rev_block_lib = _load("layers.rev_block_lib")
sparse_ops = _load("layers.sparse_ops")
utils = _load("layers.utils")

arg_scope = _load("ops.arg_scope")
framework_ops = _load("ops.framework_ops")
variables = _load("ops.variables")

loss_ops = _load("losses.loss_ops")
metric_loss_ops = _load("losses.metric_learning")

classification = _load("metrics.classification")
histogram_ops = _load("metrics.histogram_ops")
metric_ops = _load("metrics.metric_ops")

data = _load("data")
evaluation = _load("evaluation")
learning = _load("learning")
model_analyzer = _load("model_analyzer")
nets = _load("nets")
queues = _load("queues")
summaries = _load("summaries")
training = _load("training.training")
training_evaluation = _load("training.evaluation")


def inception_v3(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Any = layers.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV3",
) -> Any:
    """Inception v3 with 1.15's arguments: tf-slim put a new one in the place of `scope`."""
    arguments = dict(locals())
    return _load("nets.inception_v3").inception_v3(**arguments)


def _scaled(op: Op, gradient: Tensor, _: object) -> List[Optional[Tensor]]:
    return [tf.convert_to_tensor(gradient) * op.inputs[1], None]


def scale_gradient(*operands: TensorLike, name: Optional[str] = None) -> Tensor:
    """`scale_gradient(inputs, multiplier)` is `inputs`, with its gradient multiplied. tf-slim's fails on variables."""
    if len(operands) != 2:
        raise errors.InvalidValueError(f"scale_gradient takes an input and a multiplier, not {len(operands)} values.")
    inputs = tf.convert_to_tensor(operands[0])
    multiplier = tf.convert_to_tensor(operands[1], dtype_hint=inputs.dtype.base_dtype)
    if tf.executing_eagerly():
        return _scale_eagerly(inputs, multiplier)
    register_missing_gradient("ScaleGradient", _scaled)
    with tf.get_default_graph().gradient_override_map({"IdentityN": "ScaleGradient"}):
        return tf.identity_n([inputs, multiplier], name or "scale_gradient")[0]


_scale_eagerly, layers.scale_gradient = layers.scale_gradient, scale_gradient
