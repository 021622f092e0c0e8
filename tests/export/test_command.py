"""How models are named, what is refused, and that nothing is lost or left behind."""

import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest

from tests.export.support import DATA, INFERENCE, assert_answers, frozen, left_over, tf
from tests.legacy.stored_models import FOLDER as STORED
from tests.support import RELEASE, WITH_KERAS, after_original, cli
from tf1compat import _cli

TRAINED = DATA / "trained"
SALIENCY = [DATA / "saliency.pb", "new", "--outputs", "score"]


@pytest.mark.process
@after_original
def test_the_check_runs_in_a_process_of_its_own(tmp_path):
    result = cli("export", DATA / "saliency.pb", "new", "--outputs", "score", cwd=tmp_path, env=WITH_KERAS)
    assert result.returncode == 0, result.stderr
    assert "tf.saved_model.load: largest difference" in result.stdout
    assert ("TFSMLayer: largest difference" in result.stdout) == (RELEASE >= (2, 16))
    assert os.listdir(tmp_path) == ["new"]


@after_original
def test_that_process_cannot_import_tf1compat(tmp_path, monkeypatch):
    from tf1compat._export import checking

    (tmp_path / "program.py").write_text("import tf1compat")
    monkeypatch.setattr(checking, "PLAIN_PROGRAM", str(tmp_path / "program.py"))
    with pytest.raises(checking.CheckFailedError, match="import of tf1compat halted"):
        checking.in_plain_process([], tmp_path, os.environ)


@pytest.mark.skipif(RELEASE >= (2, 0), reason="is about 1.15")
def test_tensorflow_1_is_told_where_to_export(capsys):
    assert _cli.main(["export", "old", "new"]) == 2
    assert "needs TensorFlow 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["", "model-3", "model-3.meta", "model-3.index", "model-3.data-00000-of-00001", "checkpoint"]
)
def test_a_checkpoint_is_named_by_its_folder_its_prefix_or_a_file(export, name):
    from tf1compat._export import sources

    assert sources.read(TRAINED / name, None, []).checkpoint == str(TRAINED / "model-3")


@pytest.mark.parametrize("newest", [str(TRAINED / "model-3"), r"C:\\runs\\model-3"])
def test_a_copied_folder_gives_its_own_checkpoint(export, newest):
    from tf1compat._export import sources

    shutil.copytree(TRAINED, "copy")
    Path("copy/checkpoint").write_bytes(f'\ufeffmodel_checkpoint_path: "{newest}"\r\n'.encode())
    assert sources.read(Path("copy"), None, []).checkpoint == os.path.join("copy", "model-3")


def test_a_text_graph_goes_with_a_checkpoint_that_has_none(export):
    shutil.copytree(TRAINED, "run")
    meta = Path("run/model-3.meta")
    text = str(tf.MetaGraphDef.FromString(meta.read_bytes()).graph_def)
    Path("graph.pbtxt").write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
    meta.unlink()
    assert "model-3.meta is missing" in export("run", "new")[1]
    assert "no checkpoint holds their values" in export("graph.pbtxt", "new", "--outputs", "tally")[1]
    status, said = export("run", "new", "--outputs", "tally", "--graph", "graph.pbtxt")
    assert status == 0, said
    assert_answers("new", {"inputs": {}, "outputs": {"tally": 11}})


def test_a_slip_in_a_text_graph_is_given_its_line(export):
    Path("old.pbtxt").write_bytes(b'# Edited.\rnode {\r  nmae: "x"\r}')
    status, said = export("old.pbtxt", "new")
    assert status == 2 and "fails at 3:3" in said and "nmae" in said


def test_brackets_in_a_path(export, monkeypatch):
    shutil.copytree(TRAINED, "run [1]")
    assert "export from inside it" in export("run [1]", "new", "--outputs", "tally")[1]
    monkeypatch.chdir("run [1]")
    assert export(".", "new", "--outputs", "tally")[0] == 0


def test_without_names_the_likely_ones_are_listed(export):
    status, said = export(TRAINED, "new")
    inputs, outputs = said.split("Likely outputs:")
    assert status == 2 and "IteratorGetNext  (IteratorGetNext, int64, [?, 3])" in inputs and "keep_prob" in inputs
    assert "logits  (Identity, float32, [?, 2])" in outputs and "gradients" not in said and "save/" not in said


def test_the_list_leads_with_what_the_loss_is_given(export):
    def build():
        features, labels = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 3])
        scores = tf.matmul(tf.sigmoid(tf.matmul(features, tf.eye(3)), "gate"), tf.eye(3), name="second")
        tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels, scores), name="cost")
        tf.argmax(labels, 1)

    inputs, outputs = export(frozen(build), "new")[1].split("Likely outputs:\n")
    assert "Placeholder  (Placeholder, float32, [?, 3]), read by MatMul" in inputs
    assert [line.split()[0] for line in outputs.splitlines()] == ["second", "cost", "gate"]


def test_the_list_has_a_slice_that_nothing_reads(export):
    with tf.Graph().as_default():
        tf.tanh(tf.placeholder(tf.float32, [None, 5, 3]))[:, -1]
        tf.train.export_meta_graph("old.meta")
    assert "strided_slice  (StridedSlice, float32, [?, 3])" in export("old.meta", "new")[1]


@pytest.mark.parametrize("training", [True, False])
def test_batch_norm_in_training_mode_is_pointed_out(export, training):
    with tf.Graph().as_default(), tf.Session() as session:
        rows = tf.placeholder(tf.float32, [None, 3])
        for scope in ("unused", "norm"):
            with tf.name_scope(scope):
                stored = [tf.Variable(tf.ones(3), name=name) for name in ("moving_mean", "moving_variance")]
                moments = tf.nn.moments(rows, [0]) if training else stored
                normal = tf.nn.batch_normalization(rows, *moments, None, None, 1e-3)
        tf.identity(normal, "y")
        session.run(tf.global_variables_initializer())
        tf.train.Saver().save(session, "old/model")
    status, said = export("old", "new", "--outputs", "y")
    assert status == 0 and ("batch norm is in training mode in norm:" in said) == training


def test_two_tables_of_one_shared_name(export):
    """As the wide and the deep half of an Estimator make them from one vocabulary file."""

    def build():
        words, found = tf.placeholder(tf.string, [None], "words"), []
        for _ in range(2):
            table = tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int32, shared_name="vocabulary")
            tf.raw_ops.InitializeTableV2(table_handle=table, keys=["a", "b"], values=[1, 2])
            found.append(tf.raw_ops.LookupTableFindV2(table_handle=table, keys=words, default_value=0))
        tf.add(*found, "y")

    status, said = export(frozen(build), "new", "--outputs", "y")
    assert status == 0, said
    assert_answers("new", {"inputs": {"words": ["b", "?", "a"]}, "outputs": {"y": [4, 0, 2]}})


def test_a_saved_model_without_its_variables(export):
    shutil.copytree(DATA / "served", "old", ignore=shutil.ignore_patterns("variables"))
    status, said = export("old", "new")
    assert status == 2 and "old is not whole: it lacks variables/variables.index" in said


@pytest.mark.parametrize(
    "old, options, message",
    [
        (TRAINED, [*INFERENCE, "--outputs", "after_python"], "PyFunc (node 'doubled') calls a Python function"),
        (STORED / "resampler.pb", ["--outputs", "warp/Resampler"], "Resampler (node 'warp/Resampler') is no op"),
        (TRAINED, ["--outputs", "logits"], "IteratorGetNext, int64, [?, 3]) comes from an input pipeline"),
        (
            TRAINED,
            [*INFERENCE[:4], "--outputs", "logits"],
            "keep_prob  (Placeholder, float32, any shape) needs a value",
        ),
        (TRAINED, ["--outputs", "rnn/while/Identity"], "inside a while loop"),
        (TRAINED, ["--outputs", "logit"], "Did you mean logits"),
        (TRAINED, ["--outputs", "logits:1"], "has 1 outputs"),
        (TRAINED, ["--outputs", "Momentum"], "that NoOp has 0 outputs"),
        (TRAINED, ["--outputs", "tally", "--set", "is_training=maybe"], "no bool"),
        (TRAINED, ["--outputs", "tally", "--set", "is_training=[true]"], "has the shape [1], not []"),
        (TRAINED, ["--outputs", "tally", "--set", "calls=1"], "Name what reads it: calls/read"),
        (TRAINED, ["--outputs", "tally", "--graph", STORED / "absent.meta"], "absent.meta"),
        (STORED / "blocks", ["--outputs", "tally", "--graph", TRAINED / "model-3.meta"], "cannot restore"),
        (DATA / "served", ["--tags", "train"], "--tags serve or --tags gpu,serve"),
        (DATA / "served", ["--signature", "other"], "features or serving_default or sparse or words"),
        (DATA / "words.txt", [], "cannot be read as a graph"),
        (DATA / "absent", [], "no such model"),
        (DATA, [], "name one of the models"),
    ],
)
def test_what_cannot_be_exported_is_named(export, old, options, message):
    status, said = export(old, "new", *options)
    assert status == 2 and message in said, said
    assert left_over() == []


@pytest.mark.parametrize("file", ["saved_model.pb", "variables/variables.data-00000-of-00001"])
def test_a_truncated_file_is_named(export, file):
    shutil.copytree(DATA / "served", "old")
    os.truncate(f"old/{file}", 30)
    status, said = export("old", "new")
    assert status == 2 and file in said and "truncated" in said


def test_weights_over_the_limit_of_a_format_are_refused_before_they_are_read(export):
    old = frozen(lambda: tf.identity(tf.raw_ops.VariableV2(shape=[2**15, 2**15], dtype=tf.float32), "y"))
    assert "over 2 GB" in export(old, "new", "--outputs", "y", "--format", "tflite")[1]


def test_the_sample_is_used_where_seeded_inputs_fail(export):
    old = frozen(lambda: tf.reshape(tf.placeholder(tf.int32, [None], "x"), [7, 11], "y"))
    status, said = export(old, "new", "--outputs", "y")
    assert status == 2 and "--sample, in an .npz file that holds x" in said
    np.savez("sample.npz", x=np.arange(77))
    assert "on sample.npz" in export(old, "new", "--outputs", "y", "--sample", "sample.npz")[1]
    assert left_over() == ["new", "old.pb", "sample.npz"]


@pytest.mark.parametrize(
    "arrays, message",
    [
        ({"picture": np.ones((1, 2, 2, 1))}, "holds picture. The inputs are image"),
        ({"image": np.ones((2, 2))}, "has the shape [2, 2], not [?, 2, 2, 1]"),
        ({"image": np.full((1, 2, 2, 1), "a")}, "no float32"),
        ({"image": np.array([None])}, "no .npz file of plain arrays"),
        ({"image": np.full((1, 2, 2, 1), np.nan)}, "would prove nothing"),
    ],
)
def test_a_sample_that_does_not_fit(export, arrays, message):
    np.savez("sample.npz", **arrays)
    status, said = export(*SALIENCY, "--sample", "sample.npz")
    assert status == 2 and message in said, said


@pytest.mark.parametrize("make", [Path.mkdir, Path.touch, lambda path: path.symlink_to("absent")])
def test_nothing_is_overwritten(export, make):
    make(Path("new"))
    assert export(*SALIENCY) == (2, "tf1compat export: new exists, and is never overwritten. Name another path.\n")


def test_nor_what_appears_in_the_meantime(export, monkeypatch):
    monkeypatch.setattr("tf1compat._export.checking.in_plain_process", lambda *_: Path("new").mkdir() or [])
    assert export(*SALIENCY)[0] == 2
    assert left_over() == ["new"] and os.listdir("new") == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_nothing(export, monkeypatch, number):
    monkeypatch.setattr(
        "tf1compat._export.checking.in_plain_process", lambda *_: signal.getsignal(number)(number, None)
    )
    try:
        status, _ = export(*SALIENCY)
    except SystemExit as end:
        status = end.code
    assert status == 128 + number and left_over() == []


def test_a_model_that_answers_otherwise_is_a_failure(export, monkeypatch):
    from tf1compat._export import writing

    write = writing.write

    def with_other_weights(network, signatures, contents, *rest):
        write(network, signatures, {**contents, "weights": (contents["weights"][0] * 1.01,)}, *rest)

    monkeypatch.setattr(writing, "write", with_other_weights)
    arguments = [DATA / "served", "new", "--signature", "features"]
    status, said = export(*arguments)
    assert status == 1 and "'scores' of features differs by up to" in said and left_over() == []
    assert export(*arguments, "--tolerance", "0.1")[0] == 0


@after_original
@pytest.mark.parametrize(
    "expected, found, agrees",
    [
        ([1.0, 0.0], [1.00001, 0.00001], True),
        ([1e-9, 2e-9], [1e-9, 3e-9], False),
        ([-1e9, 1.0, 2.0], [-1e9, 1.0, 2.1], False),
        ([np.nan, 1.0], [np.nan, 1.0], True),
        ([0.0, 1.0], [np.nan, 1.0], False),
        ([100_000], [100_001], False),
        ([1.0], [[1.0]], False),
    ],
)
def test_what_counts_as_the_same_answer(expected, found, agrees):
    from tf1compat._export.answers import difference

    assert (difference(np.array(expected), np.array(found), 1e-4).fault is None) == agrees
