"""scripts/record_exportable.py writes the models in `data`, and their answers, with 1.15."""

import json
from pathlib import Path

import numpy as np
import tensorflow

DATA = Path(__file__).resolve().parent / "data"
EXPECTED = json.loads((DATA / "expected.json").read_text())
#: What makes an inference model of the trainer.
INFERENCE = ["--inputs", "ids=IteratorGetNext", "--set", "is_training=False", "--set", "keep_prob=1"]
tf = tensorflow.compat.v1


def as_bytes(texts):
    return [text.encode("latin-1") for text in texts]


def call(function, **inputs):
    types = {key: spec.dtype for key, spec in function.structured_input_signature[1].items()} if inputs else {}
    tensors = {key: tf.constant(as_bytes(x) if types[key] == tf.string else x, types[key]) for key, x in inputs.items()}
    return {key: value.numpy() for key, value in function(**tensors).items()}


def load(folder):
    return tensorflow.saved_model.load(str(folder))


def assert_answers(folder, recorded, signature="serving_default", outputs=None):
    model = load(folder)
    found = call(model.signatures[signature], **recorded["inputs"])
    assert sorted(found) == sorted(outputs or recorded["outputs"])
    for key, value in found.items():
        if value.dtype == object:
            assert value.tolist() == as_bytes(recorded["outputs"][key])
        else:
            np.testing.assert_allclose(value, recorded["outputs"][key], rtol=1e-5, atol=1e-6)


def stored_graph(folder):
    from tf1compat._backend.exporting import SavedModel

    (meta_graph,) = SavedModel.FromString(Path(folder, "saved_model.pb").read_bytes()).meta_graphs
    return meta_graph.graph_def


def frozen(build, file="old.pb"):
    """Writes the graph that `build` makes."""
    with tf.Graph().as_default() as graph:
        build()
    Path(file).write_bytes(graph.as_graph_def().SerializeToString())
    return file


def left_over():
    return sorted(path.name for path in Path().iterdir())
