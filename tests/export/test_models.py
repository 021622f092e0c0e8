"""What 1.15 stored answers the same after `export`."""

import importlib.util
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.export.support import DATA, EXPECTED, INFERENCE, assert_answers, call, frozen, load, stored_graph, tf
from tests.legacy.stored_models import FOLDER as STORED
from tests.support import RELEASE

TRAINED = DATA / "trained"


def test_every_signature_goes_along_with_its_tables_and_files(export):
    shutil.copytree(DATA / "served", "old")
    status, said = export("old", "made/new")
    assert status == 0, said
    shutil.rmtree("old")
    shutil.move("made/new", "moved")
    for name, recorded in EXPECTED["served"].items():
        assert_answers("moved", recorded, name)
    assert sorted(variable.shape.as_list() for variable in load("moved").variables) == [[2, 3], [3, 2], [3, 3]]


def test_tags_and_signatures_can_be_chosen(export):
    assert export(DATA / "served", "gpu", "--tags", "gpu,serve")[0] == 0
    assert_answers("gpu", EXPECTED["served"]["features"], "only")
    assert "ParseExample" not in {node.op for node in stored_graph("gpu").node}
    assert export(DATA / "served", "sparse", "--signature", "sparse")[0] == 0
    assert list(load("sparse").signatures) == ["sparse"]


def test_a_trainer_loses_its_pipeline_its_training_branch_and_its_devices(export):
    shutil.copy(DATA / "words.txt", ".")
    status, said = export(TRAINED, "new", *INFERENCE, "--outputs", "logits,logged,word=word/LookupTableFindV2")
    assert status == 0 and "Note" not in said, said
    Path("words.txt").unlink()
    assert_answers("new", EXPECTED["trained"])
    nodes = stored_graph("new").node
    assert not {node.op for node in nodes} & {"PyFunc", "IteratorGetNext", "ApplyMomentum", "AssignSub", "VariableV2"}
    assert not [node.name for node in nodes if "GPU" in node.device or "Momentum" in node.name]


def test_a_vocabulary_that_has_moved_is_asked_for(export):
    arguments = [TRAINED, "new", *INFERENCE, "--outputs", "word=word/LookupTableFindV2"]
    status, said = export(*arguments)
    assert status == 2 and "words.txt" in said
    setting = said.split("--set ")[1].split("=")[0]
    assert export(*arguments, "--set", f"{setting}={DATA / 'words.txt'}")[0] == 0
    assert_answers("new", EXPECTED["trained"], outputs=["word"])


def test_a_table_that_each_call_initializes_needs_no_file(export):
    def build():
        table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1), -1)
        with tf.control_dependencies([table.initializer]):
            tf.identity(table.lookup(tf.placeholder(tf.string, [None], "words")), "ids")

    shutil.copy(DATA / "words.txt", ".")
    status, said = export(frozen(build), "new", "--outputs", "ids")
    assert status == 0, said
    Path("words.txt").unlink()
    assert_answers("new", {"inputs": {"words": ["sat", "dog"]}, "outputs": {"ids": [2, -1]}})


def test_switches_can_stay_inputs(export):
    status, said = export(
        TRAINED, "new", "--inputs", "ids=IteratorGetNext,is_training,keep_prob", "--outputs", "logits"
    )
    assert status == 0 and "a call changes BatchNorm/moving_mean" in said and "drew the same numbers" in said, said
    inputs = {**EXPECTED["trained"]["inputs"], "is_training": False, "keep_prob": 1}
    assert_answers("new", {**EXPECTED["trained"], "inputs": inputs}, outputs=["logits"])


def test_a_variable_that_calls_change_still_changes(export):
    assert export(TRAINED, "new", "--outputs", "tally")[0] == 0
    model = load("new")
    assert [call(model.signatures["serving_default"])["tally"] for _ in range(2)] == [11, 12]


def test_an_input_after_a_python_function_leaves_it_behind(export):
    assert export(TRAINED, "new", "--inputs", "doubled", "--outputs", "after_python")[0] == 0
    assert_answers("new", {"inputs": {"doubled": [2.0]}, "outputs": {"after_python": [-2]}})


def test_the_gradient_of_fused_batch_norm(export):
    status, said = export(DATA / "saliency.pb", "new", "--outputs", "saliency,score")
    assert status == 0, said
    assert_answers("new", EXPECTED["saliency"])


def test_partitions_and_batch_norm_before_tanh(export):
    from tests.probes import kit

    status, said = export(STORED / "saved_model", "new", "--set", "training=false")
    assert status == 0, said
    evaluated = json.loads((STORED / "expected.json").read_text())["convolutional"]["evaluated"]
    assert_answers("new", {"inputs": {"x": kit.data(4, 3, 3, 2)}, "outputs": {"loss": evaluated}})


def test_a_switch_left_at_its_default_is_pointed_out(export):
    assert "training keeps its default True" in export(STORED / "saved_model", "new")[1]


def test_beam_search(export):
    status, said = export(STORED / "beam_search", "new", "--outputs", "beams")
    assert status == 0, said
    beams = json.loads((STORED / "expected.json").read_text())["beam_search"]
    assert_answers("new", {"inputs": {}, "outputs": {"beams": beams}})


def test_random_ops_stay_random_and_dropout_can_be_switched_off(export):
    def build():
        ones = tf.placeholder(tf.float32, [100], "x")
        kept = tf.cast(tf.random_uniform([100]) >= tf.constant(0.5, name="dropout/rate"), tf.float32)
        tf.multiply(ones, kept, "y")

    status, said = export(frozen(build), "on", "--outputs", "y")
    assert status == 0 and "largest difference 0" in said and "--set '*dropout*/rate=0'" in said, said
    assert not any(node.attr["seed"].i for node in stored_graph("on").node if node.op == "RandomUniform")
    assert "Note" not in export("old.pb", "off", "--outputs", "y", "--set", "*dropout*/rate=0")[1]
    assert_answers("off", {"inputs": {"x": [1.0] * 100}, "outputs": {"y": [1] * 100}})


def test_seeded_inputs_are_valid_and_varied(export, monkeypatch):
    def build():
        ids = tf.placeholder(tf.int32, [50, None], "ids")
        tf.reduce_sum(tf.gather(np.eye(6, dtype="f"), tf.reshape(ids, [-1])), 0, name="counts")
        tf.image.decode_jpeg(tf.placeholder(tf.string, [], "file"), 3, name="pixels")

    from tf1compat._export import checking

    check, seen = checking.in_plain_process, []
    monkeypatch.setattr(checking, "in_plain_process", lambda steps, *rest: seen.extend(steps) or check(steps, *rest))
    assert export(frozen(build), "new", "--outputs", "counts,pixels")[0] == 0
    assert set(seen[0][1][1]["serving_default"]["ids"].flat) == set(range(6))


@pytest.mark.skipif(RELEASE < (2, 7), reason="the interpreter has no signatures")
def test_tflite(export):
    status, said = export(DATA / "served", "new.tflite", "--format", "tflite", "--signature", "features")
    assert status == 0, said
    recorded = EXPECTED["served"]["features"]
    runner = tf.lite.Interpreter("new.tflite").get_signature_runner()
    scores = runner(features=np.float32(recorded["inputs"]["features"]))["scores"]
    np.testing.assert_allclose(scores, recorded["outputs"]["scores"], rtol=1e-5)
    status, said = export(DATA / "served", "other.tflite", "--format", "tflite", "--signature", "sparse")
    assert status == 2 and "SparseTensorDenseMatMul" in said and not Path("other.tflite").exists()


@pytest.mark.skipif(not importlib.util.find_spec("tf2onnx"), reason="needs the extra onnx")
def test_onnx(export):
    import onnxruntime

    status, said = export(TRAINED, "new.onnx", "--format", "onnx", "--inputs", "X=logits", "--outputs", "Y=ArgMax")
    assert status == 0, said
    (classes,) = onnxruntime.InferenceSession("new.onnx").run(["Y"], {"X": np.float32([[1, 2], [4, 3]])})
    assert classes.tolist() == [1, 0]
    status, said = export(DATA / "served", "other.onnx", "--format", "onnx")
    assert status == 2 and "ONNX has no ParseExample" in said and not Path("other.onnx").exists()
