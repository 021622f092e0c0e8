"""Writes the small stored models in tests/data/stored, and the losses that follow from each. Run it with 1.15."""

import json
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import tensorflow as tf  # noqa: E402

from tests.legacy import stored_models as models  # noqa: E402
from tests.probes import kit  # noqa: E402

FOLDER = models.FOLDER


def freeze(session, output, file):
    frozen = tf.graph_util.convert_variables_to_constants(session, session.graph_def, [output])
    (FOLDER / file).write_bytes(frozen.SerializeToString())


def save(session, name, meta=True, **options):
    tf.train.Saver(**options).save(session, str(FOLDER / name), write_meta_graph=meta, write_state=False)


def convolutional(session):
    models.convolutional(tf)
    session.run(tf.global_variables_initializer())
    models.train(session)
    save(session, "convolutional")
    save(session, "convolutional_v1", meta=False, write_version=tf.train.SaverDef.V1)
    tensor = session.graph.get_tensor_by_name
    tf.saved_model.simple_save(session, str(FOLDER / "saved_model"), {"x": tensor("x:0")}, {"loss": tensor("loss:0")})
    freeze(session, "loss", "convolutional.pb")
    return {"evaluated": session.run("loss:0", {"training:0": False}), "losses": models.train(session)}


def blocks(session):
    steps = tf.constant(kit.data(2, 2, 3))
    cell = tf.contrib.rnn.MultiRNNCell([tf.contrib.rnn.LSTMBlockCell(2), tf.contrib.rnn.GRUBlockCellV2(2)])
    outputs, _ = tf.nn.dynamic_rnn(cell, steps, dtype=tf.float32, time_major=True)
    outputs, _ = tf.contrib.rnn.LSTMBlockFusedCell(2)(outputs, dtype=tf.float32)
    loss = tf.reduce_sum(tf.square(outputs - 1), name="loss")
    tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss, name="train")
    kit.initialize(tf, session)
    models.train(session)
    save(session, "blocks")
    return {"gradients": session.run(models.dense_gradients(tf, loss)), "losses": models.train(session)}


def beam_search(session):
    table = tf.get_variable("table", [5, 3])
    cell = tf.nn.rnn_cell.BasicRNNCell(5)
    decoder = tf.contrib.seq2seq.BeamSearchDecoder(cell, table * 6, [0, 1], 4, cell.zero_state(6, tf.float32), 3)
    outputs, _, _ = tf.contrib.seq2seq.dynamic_decode(decoder, maximum_iterations=4)
    beams = tf.identity(outputs.predicted_ids, "beams")
    kit.initialize(tf, session)
    freeze(session, "beams", "beam_search.pb")
    save(session, "beam_search")
    return session.run(beams)


def resampler(session):
    warped = tf.contrib.resampler.resampler(tf.ones([1, 2, 2, 1]), tf.zeros([1, 1, 2]), "warp")
    freeze(session, warped.op.name, "resampler.pb")


def estimator(_):
    model = models.estimator(tf, str(FOLDER / "running"))
    model.train(models.batches(tf), steps=2)
    (FOLDER / "estimator").mkdir()
    for pattern in ("checkpoint", "model.ckpt-2.index", "model.ckpt-2.data*"):
        for file in (FOLDER / "running").glob(pattern):
            shutil.copy(str(file), str(FOLDER / "estimator"))
    metrics = model.train(models.batches(tf), steps=2).evaluate(models.batches(tf), steps=1)
    shutil.rmtree(model.model_dir)
    return metrics


if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    tf.logging.set_verbosity(tf.logging.ERROR)
    shutil.rmtree(str(FOLDER), ignore_errors=True)
    FOLDER.mkdir(parents=True)
    results = {}
    for write in (convolutional, blocks, beam_search, resampler, estimator):
        with tf.Graph().as_default(), tf.Session() as session:
            tf.set_random_seed(1)
            results[write.__name__] = kit.plain(write(session))
    (FOLDER / "expected.json").write_text(json.dumps(results) + "\n")
