"""SavedModels with the signatures of contrib's estimators."""

import collections
from typing import Any, Callable, Dict, NamedTuple, Optional, Sequence

from tf1compat._backend import tf
from tf1compat._legacy.contrib.columns.readers import create_feature_spec_for_parsing
from tf1compat._legacy.contrib.learn.common import AnyEstimator, Scores, Tensors, taken_by
from tf1compat._legacy.contrib.learn.keys import PredictionKey, ProblemType
from tf1compat._legacy.contrib.learn.results import DEFAULT_SIGNATURE, ModelFnOps, export_output
from tf1compat._legacy.estimator import api
from tf1compat.errors import InvalidValueError

InputFnOps = collections.namedtuple("InputFnOps", "features labels default_inputs")
GraphRewriteSpec = collections.namedtuple("GraphRewriteSpec", "tags transforms")
ServingFn = Callable[[], InputFnOps]


def _from_receiver(make_receiver: Callable[[], Any]) -> ServingFn:
    def input_fn() -> InputFnOps:
        receiver = make_receiver()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


def build_parsing_serving_input_fn(feature_spec: Dict[str, Any], default_batch_size: Optional[int] = None) -> ServingFn:
    return _from_receiver(api.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(features: Tensors, default_batch_size: Optional[int] = None) -> ServingFn:
    return _from_receiver(api.export.build_raw_serving_input_receiver_fn(features, default_batch_size))


def signatures(model: ModelFnOps, inputs: Tensors, default: Optional[str]) -> Dict[str, Any]:
    """The export_outputs of an EstimatorSpec. Classification and regression signatures take one input only."""
    plain = model.predictions if isinstance(model.predictions, dict) else {PredictionKey.GENERIC: model.predictions}
    offers = model.output_alternatives or {"default_output_alternative": (ProblemType.UNSPECIFIED, plain)}
    if (default not in (model.output_alternatives or ())) if default else len(offers) > 1:
        raise InvalidValueError(f"default_output_alternative_key is {default!r}. The model offers {list(offers)}.")
    outputs = {
        name: export_output(problem if len(inputs) == 1 else ProblemType.UNSPECIFIED, tensors)
        for name, (problem, tensors) in offers.items()
    }
    named = {f"default_input_alternative:{name}": output for name, output in outputs.items()}
    return {**named, DEFAULT_SIGNATURE: outputs[default or next(iter(outputs))]}


class ExportStrategy(NamedTuple):
    name: str
    export_fn: Callable[..., Any]
    strip_default_attrs: Optional[bool] = None

    def export(
        self,
        estimator: AnyEstimator,
        export_path: str,
        checkpoint_path: Optional[str] = None,
        eval_result: Optional[Scores] = None,
    ) -> Any:
        offers = dict(checkpoint_path=checkpoint_path, eval_result=eval_result)
        wanted = taken_by(self.export_fn, strip_default_attrs=self.strip_default_attrs, **offers)
        return self.export_fn(estimator, export_path, **wanted)


def garbage_collect_exports(export_dir_base: str, exports_to_keep: Optional[int]) -> None:
    """Only folders named by a time stamp count as exports."""
    stamped = sorted(tf.gfile.Glob(f"{tf.compat.as_str_any(export_dir_base)}/{'[0-9]' * 10}"), reverse=True)
    for path in [] if exports_to_keep is None else stamped[exports_to_keep:]:
        tf.gfile.DeleteRecursively(path)


def make_export_strategy(
    serving_input_fn: Callable[[], Any],
    default_output_alternative_key: Optional[str] = None,
    assets_extra: Optional[Dict[str, str]] = None,
    as_text: bool = False,
    exports_to_keep: Optional[int] = 5,
    strip_default_attrs: Optional[bool] = None,
) -> ExportStrategy:
    options: Dict[str, Any] = dict(assets_extra=assets_extra, as_text=as_text)

    def export(
        estimator: AnyEstimator,
        export_dir_base: str,
        checkpoint_path: Optional[str] = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        chosen = {"checkpoint_path": checkpoint_path, "strip_default_attrs": strip_default_attrs, **options}
        if not isinstance(estimator, api.Estimator):
            chosen["default_output_alternative_key"] = default_output_alternative_key
        elif default_output_alternative_key is not None:
            raise InvalidValueError("tf.estimator takes its default signature from export_outputs. Pass no key.")
        path = estimator.export_savedmodel(export_dir_base, serving_input_fn, **chosen)
        garbage_collect_exports(export_dir_base, exports_to_keep)
        return path

    return ExportStrategy("Servo", export, strip_default_attrs)


def make_parsing_export_strategy(
    feature_columns: Sequence[Any],
    default_output_alternative_key: Optional[str] = None,
    assets_extra: Optional[Dict[str, str]] = None,
    as_text: bool = False,
    exports_to_keep: Optional[int] = 5,
    target_core: bool = False,
    strip_default_attrs: Optional[bool] = None,
) -> ExportStrategy:
    build = api.export.build_parsing_serving_input_receiver_fn if target_core else build_parsing_serving_input_fn
    options = default_output_alternative_key, assets_extra, as_text, exports_to_keep, strip_default_attrs
    return make_export_strategy(build(create_feature_spec_for_parsing(feature_columns)), *options)
