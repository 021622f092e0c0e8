"""Converts and runs an exported model as its next owner will. This file runs alone, and imports nothing of ours."""

import importlib
import pickle
import sys
from typing import Any, Callable, Dict, List, Tuple

import numpy as np
import tensorflow as tf

Arrays = Dict[str, np.ndarray]
#: Arrays by signature, and then by the name of the input or output.
Calls = Dict[str, Arrays]
# A Keras layer takes these for itself.
_LAYER_ARGUMENTS = {"inputs", "training", "mask"}


def _call(function: Callable[..., Any], inputs: Arrays) -> Arrays:
    outputs = function(**{key: _tensor(value) for key, value in inputs.items()})
    return {key: value.numpy() for key, value in outputs.items()}


def _tensor(value: np.ndarray) -> tf.Tensor:
    return tf.constant(value, tf.string if value.dtype == object else None)


def saved_model(path: str, calls: Calls) -> Calls:
    model = tf.saved_model.load(path)
    return {name: _call(model.signatures[name], inputs) for name, inputs in calls.items()}


def _through_layer(path: str, name: str, inputs: Arrays) -> Arrays:
    layer = importlib.import_module("keras").layers.TFSMLayer(path, call_endpoint=name)
    keys = sorted(inputs)
    # A layer passes one input by position, which 2.16 allows only if there is no other. It also casts that one.
    has_position = any(
        each.kind != each.KEYWORD_ONLY for each in layer.call_endpoint_fn.function_type.parameters.values()
    )
    if not has_position or _LAYER_ARGUMENTS & set(keys[1:]) or inputs[keys[0]].dtype in (np.float16, np.float64):
        return _call(layer.call_endpoint_fn, inputs)
    return _call(lambda **tensors: layer(tensors.pop(keys[0]), **tensors), inputs)


def keras_layer(path: str, calls: Calls) -> Calls:
    """Nothing, before Keras 3."""
    try:
        has_layer = hasattr(importlib.import_module("keras").layers, "TFSMLayer")
    except ImportError:
        has_layer = False
    return {name: _through_layer(path, name, inputs) for name, inputs in calls.items() if has_layer}


def tflite(path: str, calls: Calls) -> Calls:
    interpreter = tf.lite.Interpreter(model_path=path)
    return {name: interpreter.get_signature_runner(name)(**inputs) for name, inputs in calls.items()}


def onnx(path: str, calls: Calls) -> Calls:
    session = importlib.import_module("onnxruntime").InferenceSession(path, providers=["CPUExecutionProvider"])
    ((name, inputs),) = calls.items()
    as_text = np.vectorize(bytes.decode, otypes=[object])
    feeds = {key: as_text(value) if value.dtype == object else value for key, value in inputs.items()}
    values = session.run(None, {each.name: feeds[each.name] for each in session.get_inputs()})
    return {name: {each.name: value for each, value in zip(session.get_outputs(), values)}}


def to_tflite(folder: str, calls: Calls, file: str) -> None:
    converted = tf.lite.TFLiteConverter.from_saved_model(folder, signature_keys=list(calls)).convert()
    with open(file, "wb") as stream:
        stream.write(converted)


def to_onnx(folder: str, calls: Calls, file: str) -> None:
    ((name, inputs),) = calls.items()
    # Only its command line takes a SavedModel. Left alone, it would change the case of the names.
    arguments = sys.argv
    sys.argv = ["tf2onnx", "--saved-model", folder, f"--signature_def={name}", "--output", file]
    sys.argv += [f"--rename-inputs={','.join(sorted(inputs))}"] * bool(inputs)
    try:
        importlib.import_module("tf2onnx.convert").main()
    finally:
        sys.argv = arguments
    # It writes the ops that it does not know into the file as they are.
    library = importlib.import_module("onnx")
    nodes = library.load(file).graph.node
    unknown = {node.op_type for node in nodes if not node.domain and not library.defs.has(node.op_type)}
    if unknown:
        raise NotImplementedError(f"ONNX has no {', '.join(sorted(unknown))}.")


def perform(steps: List[Tuple[str, tuple]]) -> list:
    """Calls functions of this file by name. The text of an error stands for a result, and ends the list."""
    results: list = []
    for name, arguments in steps:
        try:
            results.append(globals()[name](*arguments))
        except Exception as error:
            return [*results, f"{type(error).__name__}: {error}"]
    return results


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as asked, open(sys.argv[2], "wb") as answered:
        pickle.dump(perform(pickle.load(asked)), answered, protocol=4)
