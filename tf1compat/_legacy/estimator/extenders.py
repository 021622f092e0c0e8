"""What tf.contrib.estimator adds around an estimator or its optimizer."""

from typing import Any, Dict, List, Mapping, Optional

from tf1compat import errors
from tf1compat._backend import tf
from tf1compat._legacy.estimator import api


class _ClippingOptimizer(tf.train.Optimizer):
    def __init__(self, optimizer: Any, clip_norm: Any) -> None:
        super().__init__(use_locking=False, name=f"ClipByNorm{optimizer.get_name()}")
        self._optimizer = optimizer
        self._clip_norm = clip_norm

    def compute_gradients(self, *args: Any, **kwargs: Any) -> Any:
        return self._optimizer.compute_gradients(*args, **kwargs)

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: Optional[str] = None) -> Any:
        pairs = list(grads_and_vars)
        clipped, _ = tf.clip_by_global_norm([pair[0] for pair in pairs], self._clip_norm)
        return self._optimizer.apply_gradients([(g, pair[1]) for g, pair in zip(clipped, pairs)], global_step, name)

    def get_slot(self, var: Any, name: str) -> Any:
        return self._optimizer.get_slot(var, name)

    def get_slot_names(self) -> List[str]:
        return self._optimizer.get_slot_names()

    def variables(self) -> List[Any]:
        return self._optimizer.variables()


def clip_gradients_by_norm(optimizer: Any, clip_norm: Any) -> Any:
    """An optimizer that clips the gradients by their global norm before `optimizer` applies them."""
    return _ClippingOptimizer(optimizer, clip_norm)


def _forwarded(features: Mapping[str, Any], key: str, fillers: Mapping[str, Any]) -> Any:
    if key not in features:
        raise errors.InvalidValueError(f"forward_features: no feature {key!r} among {sorted(features)}.")
    feature = tf.convert_to_tensor_or_sparse_tensor(features[key])
    if isinstance(feature, tf.SparseTensor) != (key in fillers):
        raise errors.InvalidValueError(
            f"forward_features: {key!r} must be in sparse_default_values if it is sparse, and only then."
        )
    return tf.sparse.to_dense(feature, fillers[key]) if key in fillers else feature


def forward_features(estimator: Any, keys: Any = None, sparse_default_values: Optional[Dict[str, Any]] = None) -> Any:
    """An estimator whose predictions, exported ones too, also hold the features named by `keys` (None: all)."""
    keys = [keys] if isinstance(keys, str) else keys
    if keys is not None and not (isinstance(keys, (list, tuple)) and all(isinstance(key, str) for key in keys)):
        raise errors.InvalidTypeError(f"forward_features takes a key or a list of keys, not {keys!r}.")

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> Any:
        spec = estimator.model_fn(features, labels, mode, config)
        if spec.predictions is None:
            return spec
        if not isinstance(spec.predictions, dict):
            raise errors.InvalidValueError("forward_features needs a model whose predictions are a dict.")
        wanted = list(features) if keys is None else keys
        taken = sorted(set(wanted) & set(spec.predictions))
        if taken:
            raise errors.InvalidValueError(f"forward_features: the predictions already hold {taken}.")
        extra = {key: _forwarded(features, key, sparse_default_values or {}) for key in wanted}
        for signature in ("predict", "serving_default"):
            output = (spec.export_outputs or {}).get(signature)
            if isinstance(output, api.export.PredictOutput):
                output.outputs.update(extra)
        return spec._replace(predictions={**spec.predictions, **extra})

    return api.Estimator(model_fn, estimator.model_dir, estimator.config)


def export_saved_model_for_mode(
    estimator: Any,
    export_dir_base: str,
    input_receiver_fn: Any,
    assets_extra: Any = None,
    as_text: bool = False,
    checkpoint_path: Optional[str] = None,
    mode: str = "infer",
) -> bytes:
    return export_all_saved_models(
        estimator, export_dir_base, {mode: input_receiver_fn}, assets_extra, as_text, checkpoint_path
    )


def export_all_saved_models(
    estimator: Any,
    export_dir_base: str,
    input_receiver_fn_map: Any,
    assets_extra: Any = None,
    as_text: bool = False,
    checkpoint_path: Optional[str] = None,
) -> bytes:
    return estimator.experimental_export_all_saved_models(
        export_dir_base, input_receiver_fn_map, assets_extra, as_text, checkpoint_path
    )
