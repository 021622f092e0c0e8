"""Files written by TensorFlow 1.15 load through the view and train on with its losses."""

import json
import os
import pickle
import shutil

import numpy as np
import pytest

from tests.legacy import stored_models as models
from tests.probes import kit
from tests.support import RELEASE, after_original
from tf1compat import errors
from tf1compat._neighbours import hint

EXPECTED = json.loads((models.FOLDER / "expected.json").read_text())
DATA = "convolutional.data-00000-of-00001"


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture
def folder(tmp_path):
    shutil.copytree(str(models.FOLDER), str(tmp_path / "stored models"))
    return tmp_path / "stored models"


@pytest.fixture
def session(tf1):
    before = contents(models.FOLDER)
    if RELEASE < (2, 0):
        _ = tf1.contrib.seq2seq  # 1.15 loads the kernels of contrib on first use
    with tf1.Session() as session:
        yield session
    assert contents(models.FOLDER) == before


def stored(name):
    return str(models.FOLDER / name)


def frozen(tf1, path):
    with open(path, "rb") as file:
        return tf1.GraphDef.FromString(file.read())


def assert_close(got, want):
    kit.assert_same(kit.plain(got), want, rtol=2e-4, atol=1e-6)


@pytest.mark.parametrize("checkpoint", ["convolutional", "convolutional_v1"])
def test_a_checkpoint_restores_into_the_model_built_anew(tf1, session, checkpoint):
    models.convolutional(tf1)
    tf1.train.Saver().restore(session, stored(checkpoint))
    assert_close(session.run("loss:0", {"training:0": False}), EXPECTED["convolutional"]["evaluated"])
    assert_close(models.train(session), EXPECTED["convolutional"]["losses"])


def test_a_meta_graph_with_batch_norm_gradients_trains_on(tf1, session):
    saver = tf1.train.import_meta_graph(stored("convolutional.meta"), import_scope="old")
    saver.restore(session, stored("convolutional"))
    assert isinstance(saver, tf1.train.Saver)
    assert_close(models.train(session, "old/"), EXPECTED["convolutional"]["losses"])


def test_a_saved_model_trains_on(tf1, session):
    meta_graph = tf1.saved_model.loader.load(session, ["serve"], stored("saved_model"))
    assert meta_graph.signature_def["serving_default"].outputs["loss"].name == "loss:0"
    assert_close(models.train(session), EXPECTED["convolutional"]["losses"])


def test_a_saved_model_loads_as_an_object(tf1, session):
    signature = tf1.saved_model.load_v2(stored("saved_model")).signatures["serving_default"]
    loss = signature(x=tf1.constant(kit.data(4, 3, 3, 2)))["loss"]
    assert (loss.dtype, loss.shape.as_list()) == (tf1.float32, [])


def test_block_cells_train_on_and_take_new_gradients(tf1, session):
    tf1.train.import_meta_graph(stored("blocks.meta")).restore(session, stored("blocks"))
    gradients = models.dense_gradients(tf1, session.graph.get_tensor_by_name("loss:0"))
    assert_close(session.run(gradients), EXPECTED["blocks"]["gradients"])
    assert_close(models.train(session), EXPECTED["blocks"]["losses"])


def test_a_frozen_graph_runs(tf1, session):
    graph_def = frozen(tf1, stored("convolutional.pb"))
    (loss,) = tf1.import_graph_def(graph_def, {"training:0": tf1.constant(False)}, ["loss:0"])
    assert_close(session.run(loss), EXPECTED["convolutional"]["evaluated"])


def test_a_frozen_beam_search_runs(tf1, session):
    graph_def = frozen(tf1, stored("beam_search.pb"))
    (beams,) = tf1.import_graph_def(graph_def, return_elements=["beams:0"])
    assert "GatherTree" in {node.op for node in graph_def.node}, "the caller's message was changed"
    assert beams.shape.ndims == 3
    assert session.run(beams).tolist() == EXPECTED["beam_search"]


def test_a_beam_search_runs_from_its_meta_graph_and_can_be_stored_again(tf1, session):
    tf1.train.import_meta_graph(stored("beam_search.meta")).restore(session, stored("beam_search"))
    assert session.run("beams:0").tolist() == EXPECTED["beam_search"]
    again = tf1.train.export_meta_graph()
    with tf1.Graph().as_default(), tf1.Session() as other:
        tf1.train.import_meta_graph(again).restore(other, stored("beam_search"))
        assert other.run("beams:0").tolist() == EXPECTED["beam_search"]


def test_the_freezing_tool_reads_an_old_meta_graph(tf1, tmp_path):
    output = str(tmp_path / "frozen.pb")
    kit.module(tf1, "python.tools.freeze_graph").freeze_graph(
        "", "", True, stored("convolutional"), "loss", "", "", output, True, "",
        input_meta_graph=stored("convolutional.meta"),
    )  # fmt: skip
    with tf1.Graph().as_default(), tf1.Session() as session:
        tf1.import_graph_def(frozen(tf1, output), name="")
        assert_close(session.run("loss:0", {"training:0": False}), EXPECTED["convolutional"]["evaluated"])


def test_an_estimator_resumes_an_old_model_directory(tf1, tmp_path):
    shutil.copytree(stored("estimator"), str(tmp_path / "model"))
    model = models.estimator(tf1, str(tmp_path / "model")).train(models.batches(tf1), steps=2)
    assert_close(model.evaluate(models.batches(tf1), steps=1), EXPECTED["estimator"])


def test_our_checkpoints_have_the_entries_of_1_15(tf1, session, tmp_path):
    models.convolutional(tf1)
    saver = tf1.train.Saver()
    saver.restore(session, stored("convolutional"))
    saver.save(session, str(tmp_path / "convolutional"), write_meta_graph=False)
    assert tf1.train.list_variables(str(tmp_path)) == tf1.train.list_variables(stored("convolutional"))
    assert (tmp_path / DATA).read_bytes() == (models.FOLDER / DATA).read_bytes()


@after_original
def test_an_op_that_is_gone_is_named(tf1):
    with pytest.raises(errors.UnsupportedError, match=r"Resampler \(node 'warp/Resampler'\)"):
        tf1.import_graph_def(frozen(tf1, stored("resampler.pb")))
    assert not tf1.get_default_graph().get_operations()


def restore(tf1, folder):
    tf1.get_variable("weights", [12, 1])
    tf1.train.Saver().restore(tf1.Session(), str(folder / "convolutional"))


def read(tf1, folder):
    reader = tf1.train.NewCheckpointReader(str(folder / "convolutional"))
    return [reader.get_tensor(name) for name in reader.get_variable_to_shape_map()]


def initialize(tf1, folder):
    tf1.train.init_from_checkpoint(str(folder / "convolutional"), {"weights": tf1.get_variable("weights", [12, 1])})


def monitor(tf1, folder):
    tf1.train.get_or_create_global_step()
    tf1.train.MonitoredTrainingSession("", True, str(folder / "estimator"))


def supervise(tf1, folder):
    tf1.train.get_or_create_global_step()
    with tf1.train.Supervisor(logdir=str(folder / "estimator"), summary_writer=None).managed_session():
        pass


def predict(tf1, folder):
    def model_fn(features, mode):
        return tf1.estimator.EstimatorSpec(mode, tf1.layers.dense(features, 1))

    next(tf1.estimator.Estimator(model_fn, str(folder / "estimator")).predict(models.batches(tf1)))


def resume(tf1, folder):
    models.estimator(tf1, str(folder / "estimator")).train(models.batches(tf1), steps=1)


def start_warm(tf1, folder):
    model_fn = models.estimator(tf1, str(folder / "unused")).model_fn
    warm = tf1.estimator.Estimator(model_fn, str(folder / "warm"), warm_start_from=str(folder / "estimator"))
    warm.train(models.batches(tf1), steps=1)


def import_meta_graph(tf1, folder):
    tf1.train.import_meta_graph(str(folder / "convolutional.meta"))


def load(tf1, folder):
    tf1.saved_model.load(tf1.Session(), ["serve"], str(folder / "saved_model"))


@after_original
@pytest.mark.parametrize(
    "call, file, kept",
    [
        (restore, "convolutional.index", 0.5),
        (restore, DATA, 0.5),
        (read, "convolutional.index", 0),
        (read, DATA, 0.99),
        (initialize, DATA, 0.99),
        (monitor, "estimator/model.ckpt-2.data-00000-of-00001", 0.5),
        (supervise, "estimator/model.ckpt-2.data-00000-of-00001", 0.5),
        (predict, "estimator/model.ckpt-2.data-00000-of-00001", 0.5),
        (resume, "estimator/model.ckpt-2.index", 0.5),
        (start_warm, "estimator/model.ckpt-2.data-00000-of-00001", 0.1),
        (import_meta_graph, "convolutional.meta", 0.5),
        (import_meta_graph, "convolutional.meta", 0),
        (load, "saved_model/saved_model.pb", 0.5),
        (load, "saved_model/saved_model.pb", 0),
        (load, "saved_model/variables/variables.data-00000-of-00001", 0.5),
    ],
)
def test_a_truncated_file_is_named_and_left_alone(tf1, folder, call, file, kept):
    os.truncate(str(folder / file), int((folder / file).stat().st_size * kept))
    before = contents(folder)
    with pytest.raises(tf1.errors.DataLossError, match="is truncated or damaged") as caught:
        call(tf1, folder)
    assert str(folder / file) in str(pickle.loads(pickle.dumps(caught.value)))
    assert isinstance(caught.value, errors.Error)
    assert contents(folder).items() >= before.items()


def test_a_truncated_frozen_graph_gets_a_hint_with_its_name(tf1, tmp_path):
    (tmp_path / "frozen.pb").write_bytes(tf1.GraphDef(node=[{"name": "weights"}]).SerializeToString()[:-3])
    with pytest.raises(Exception, match="[Tt]runcated|parsing") as caught:
        with tf1.gfile.GFile(str(tmp_path / "frozen.pb"), "rb") as file:
            tf1.GraphDef().ParseFromString(file.read())
    assert hint(caught.value).startswith(f"{tmp_path / 'frozen.pb'} is truncated")


@after_original
def test_the_whole_variables_of_a_truncated_checkpoint_can_be_rescued(tf1, folder):
    os.truncate(str(folder / DATA), 100)
    name = "batch_normalization/beta"
    rescued = tf1.train.load_checkpoint(str(folder / "convolutional")).get_tensor(name)
    np.testing.assert_array_equal(rescued, tf1.train.load_variable(stored("convolutional"), name))


def test_a_missing_file_keeps_its_usual_error(tf1, tmp_path):
    with pytest.raises(OSError, match="does not exist"):
        tf1.train.import_meta_graph(str(tmp_path / "model.meta"))
    with pytest.raises(OSError, match="does not exist"):
        tf1.saved_model.load(tf1.Session(), ["serve"], str(tmp_path))


def test_savers_are_one_family(tf1):
    class Mine(tf1.train.Saver):
        pass

    tf1.get_variable("v", [])
    made_by_tensorflow = tf1.train.Scaffold().finalize().saver
    assert isinstance(made_by_tensorflow, tf1.train.Saver)
    assert not isinstance(made_by_tensorflow, Mine)
