"""A trained model as a function from a dict of arrays to a dict of arrays."""

import os
from typing import Any, Dict, Optional

from tf1compat._backend import tf
from tf1compat._legacy.stored import graphs
from tf1compat.errors import InvalidTypeError, InvalidValueError

_DEFAULT_SIGNATURE = "serving_default"


class Predictor:
    def __init__(self, graph: Any, session: Any, input_names: Dict[str, str], output_names: Dict[str, str]) -> None:
        self.graph, self.session = graph, session
        self.feed_tensors = {key: graph.get_tensor_by_name(name) for key, name in input_names.items()}
        self.fetch_tensors = {key: graph.get_tensor_by_name(name) for key, name in output_names.items()}

    def __call__(self, input_dict: Dict[str, Any]) -> Dict[str, Any]:
        unknown = set(input_dict) - set(self.feed_tensors)
        if unknown:
            raise InvalidValueError(
                f"Got unexpected keys in input_dict: {unknown}. It takes {sorted(self.feed_tensors)}."
            )
        feed = {self.feed_tensors[key]: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feed)

    def __repr__(self) -> str:
        return f"{type(self).__name__} with feed tensors {self.feed_tensors} and fetch_tensors {self.fetch_tensors}"


def _names(signature: Any) -> Any:
    return [{key: info.name for key, info in side.items()} for side in (signature.inputs, signature.outputs)]


def from_saved_model(
    export_dir: Any,
    signature_def_key: Optional[str] = None,
    signature_def: Any = None,
    input_names: Any = None,
    output_names: Any = None,
    tags: Optional[str] = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """`tags` is separated by commas."""
    ways = sum(way is not None for way in (signature_def_key, signature_def, input_names))
    if ways > 1 or (input_names is None) != (output_names is None):
        raise InvalidValueError("Give at most one of: signature_def_key; signature_def; input_names and output_names.")
    graph = graph or tf.Graph()
    session = tf.Session(graph=graph, config=config)
    with graph.as_default():
        wanted = [tag.strip() for tag in (tags or "serve").split(",")]
        signatures = graphs.load(session, wanted, os.fspath(export_dir)).signature_def
    if input_names is not None:
        return Predictor(graph, session, input_names, output_names)
    if signature_def is None:
        key = signature_def_key or _DEFAULT_SIGNATURE
        # The second is how contrib.learn's estimators named theirs.
        found = [name for name in (key, f"default_input_alternative:{key}") if name in signatures]
        if not found:
            raise InvalidValueError(
                f"{export_dir} has no signature {key!r}. Set signature_def_key to one of {sorted(signatures)}."
            )
        signature_def = signatures[found[0]]
    return Predictor(graph, session, *_names(signature_def))


def from_estimator(
    estimator: Any,
    serving_input_receiver_fn: Any,
    output_key: Optional[str] = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """Predicts with the estimator's latest checkpoint. `output_key` picks one of its `export_outputs`."""
    graph = graph or tf.Graph()
    with graph.as_default():
        receiver = serving_input_receiver_fn()
        outputs = estimator.model_fn(receiver.features, None, "infer", estimator.config).export_outputs
        signature = outputs[output_key or _DEFAULT_SIGNATURE].as_signature_def(receiver.receiver_tensors)
        creator = tf.train.ChiefSessionCreator(config=config, checkpoint_dir=estimator.model_dir)
        return Predictor(graph, tf.train.MonitoredSession(creator), *_names(signature))


def from_contrib_estimator(
    estimator: Any,
    prediction_input_fn: Any,
    input_alternative_key: Optional[str] = None,
    output_alternative_key: Optional[str] = None,
    graph: Any = None,
    config: Any = None,
) -> Predictor:
    """`output_alternative_key` picks a head, if the estimator has several."""
    from tf1compat._legacy.contrib.learn import exporting  # Slow: it loads Estimator.

    if not hasattr(estimator, "_get_predict_ops"):
        raise InvalidTypeError(f"A {type(estimator).__name__} is no estimator of contrib.learn. Use from_estimator.")
    if input_alternative_key not in (None, exporting.DEFAULT_INPUTS):
        raise InvalidValueError(f"There are no inputs called {input_alternative_key!r}. Leave the key out.")
    with (graph or tf.Graph()).as_default() as graph:
        features, _, inputs = prediction_input_fn()
        model = estimator._get_predict_ops(features)
        creator = tf.train.ChiefSessionCreator(config=config, checkpoint_dir=estimator.model_dir)
        predictor = Predictor(graph, tf.train.MonitoredSession(creator), {}, {})
    offers, key = exporting.get_output_alternatives(model, output_alternative_key)
    predictor.feed_tensors, predictor.fetch_tensors = inputs, offers[key][1]
    return predictor
