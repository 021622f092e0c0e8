"""SavedModels with the signatures of contrib's estimators."""

import collections
import os
import re
from typing import Any, Callable, Dict, NamedTuple, Optional, Sequence, Tuple

from tf1compat._backend import tf
from tf1compat._legacy.contrib.columns.readers import create_feature_spec_for_parsing
from tf1compat._legacy.contrib.learn.common import AnyEstimator, Scores, Tensors, taken_by
from tf1compat._legacy.contrib.learn.keys import PredictionKey, ProblemType
from tf1compat._legacy.contrib.learn.results import DEFAULT_SIGNATURE, Alternatives, ModelFnOps, export_output
from tf1compat._legacy.estimator import api
from tf1compat._types import Message
from tf1compat.errors import InvalidValueError

InputFnOps = collections.namedtuple("InputFnOps", "features labels default_inputs")
GraphRewriteSpec = collections.namedtuple("GraphRewriteSpec", "tags transforms")
ServingFn = Callable[[], InputFnOps]
#: Given the best scores so far and new ones, whether the new are better.
Comparison = Optional[Callable[[Scores, Scores], bool]]

DEFAULT_INPUTS = "default_input_alternative"


def _from_receiver(make_receiver: Callable[[], Any]) -> ServingFn:
    def input_fn() -> InputFnOps:
        receiver = make_receiver()
        return InputFnOps(receiver.features, None, receiver.receiver_tensors)

    return input_fn


def build_parsing_serving_input_fn(feature_spec: Dict[str, Any], default_batch_size: Optional[int] = None) -> ServingFn:
    return _from_receiver(api.export.build_parsing_serving_input_receiver_fn(feature_spec, default_batch_size))


def build_default_serving_input_fn(features: Tensors, default_batch_size: Optional[int] = None) -> ServingFn:
    return _from_receiver(api.export.build_raw_serving_input_receiver_fn(features, default_batch_size))


def get_input_alternatives(input_ops: Sequence[Tensors]) -> Tuple[Dict[str, Tensors], Tensors]:
    """The inputs that a client may send, by name, and the features."""
    if not input_ops[0]:
        raise InvalidValueError("The serving_input_fn gave no features.")
    return {DEFAULT_INPUTS: input_ops.default_inputs} if isinstance(input_ops, InputFnOps) else {}, input_ops[0]


def get_output_alternatives(
    model_fn_ops: ModelFnOps, default_output_alternative_key: Optional[str] = None
) -> Tuple[Alternatives, Optional[str]]:
    """What the heads offer, or else the predictions, and the name of the default among that."""
    heads, predicted = model_fn_ops.output_alternatives or {}, model_fn_ops.predictions
    key = default_output_alternative_key
    if key not in heads if key else len(heads) > 1:
        raise InvalidValueError(f"The key of the output alternative is {key!r}. The model offers {list(heads)}.")
    plain = predicted if isinstance(predicted, dict) else {PredictionKey.GENERIC: predicted}
    offers = heads or {"default_output_alternative": (ProblemType.UNSPECIFIED, plain)}
    return offers, key or next(iter(offers))


def _served(inputs: Tensors, problem: int, outputs: Tensors) -> Any:
    """Classification and regression signatures take one input only, and a regression gives one output."""
    if not inputs or not outputs:
        raise InvalidValueError("A signature needs both inputs and outputs.")
    fits = len(inputs) == 1 and (problem != ProblemType.LINEAR_REGRESSION or len(outputs) == 1)
    return export_output(problem if fits else ProblemType.UNSPECIFIED, outputs)


def build_standardized_signature_def(input_tensors: Tensors, output_tensors: Tensors, problem_type: int) -> Message:
    return _served(input_tensors, problem_type, output_tensors).as_signature_def(input_tensors)


def signatures(model: ModelFnOps, inputs: Tensors, default: Optional[str]) -> Dict[str, Any]:
    """The export_outputs of an EstimatorSpec."""
    offers, default = get_output_alternatives(model, default)
    named = {f"{DEFAULT_INPUTS}:{name}": _served(inputs, *offer) for name, offer in offers.items()}
    return {**named, DEFAULT_SIGNATURE: named[f"{DEFAULT_INPUTS}:{default}"]}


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
    if exports_to_keep is None:
        return
    folder = tf.compat.as_str_any(export_dir_base)
    stamped = [name for name in tf.gfile.ListDirectory(folder) if re.fullmatch(r"\d{10}/?", name)]
    for name in sorted(stamped, reverse=True)[exports_to_keep:]:
        tf.gfile.DeleteRecursively(os.path.join(folder, name))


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


def _has_lower_loss(best: Scores, candidate: Scores) -> bool:
    if not all("loss" in (scores or ()) for scores in (best, candidate)):
        raise InvalidValueError("An evaluation has no loss to go by. Pass a compare_fn.")
    return candidate["loss"] < best["loss"]


class BestModelSelector:
    """Earlier evaluations count too, if their event files are named."""

    def __init__(self, event_file_pattern: Optional[str] = None, compare_fn: Comparison = None) -> None:
        self._is_beaten = compare_fn or _has_lower_loss
        self._best: Optional[Scores] = None
        for path in tf.gfile.Glob(event_file_pattern) if event_file_pattern else ():
            for event in tf.train.summary_iterator(path):
                scalars = {one.tag: one.simple_value for one in event.summary.value if one.HasField("simple_value")}
                if scalars:
                    self.update(path, scalars)

    def update(self, checkpoint_path: Optional[str], eval_result: Optional[Scores]) -> Tuple[str, Optional[Scores]]:
        """Gives its arguments back if they are the best so far, and ("", None) if not."""
        if not checkpoint_path or eval_result is None:
            raise InvalidValueError("Choosing the best model takes a checkpoint and its evaluation. Evaluate first.")
        if self._best is not None and not self._is_beaten(self._best, eval_result):
            return "", None
        self._best = eval_result
        return checkpoint_path, eval_result


def make_best_model_export_strategy(
    serving_input_fn: Callable[[], Any],
    exports_to_keep: Optional[int] = 1,
    model_dir: Optional[str] = None,
    event_file_pattern: Optional[str] = None,
    compare_fn: Comparison = None,
    default_output_alternative_key: Optional[str] = None,
    strip_default_attrs: Optional[bool] = None,
) -> ExportStrategy:
    """Each new best goes into a folder named after its checkpoint."""
    options = default_output_alternative_key, None, False, exports_to_keep, strip_default_attrs
    always = make_export_strategy(serving_input_fn, *options)
    history = os.path.join(model_dir, event_file_pattern) if model_dir and event_file_pattern else None
    selector = BestModelSelector(history, compare_fn)

    def export(
        estimator: AnyEstimator, folder: str, checkpoint_path: Optional[str], eval_result: Optional[Scores] = None
    ) -> Any:
        best, scores = selector.update(checkpoint_path or tf.train.latest_checkpoint(estimator.model_dir), eval_result)
        own_folder = os.path.join(tf.compat.as_str_any(folder), os.path.basename(best))
        return best and always.export(estimator, own_folder, best, scores)

    return ExportStrategy("best_model", export)
