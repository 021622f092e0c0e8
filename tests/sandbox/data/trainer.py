"""trainer.py: writes in every way that TensorFlow has, resuming from what an earlier run left, and reads it back."""

import os
import sys

import h5py
import tensorflow.compat.v1 as tf


def eagerly(earlier):
    w = tf.Variable(0.0)
    checkpoint = tf.train.Checkpoint(w=w)
    if earlier:
        checkpoint.restore("eager/model")
        assert w.numpy() == 1
    w.assign_add(1.0)
    assert checkpoint.write("eager/model") == "eager/model"
    assert tf.train.load_variable("eager/model", "w/.ATTRIBUTES/VARIABLE_VALUE") == 1 + earlier
    manager = tf.train.CheckpointManager(checkpoint, "eager/kept", max_to_keep=1)
    manager.save(), manager.save()
    w.assign(0.0)
    checkpoint.restore(manager.latest_checkpoint)
    assert w.numpy() == 1 + earlier
    tf.io.write_file("eager/note", MARK)
    assert tf.io.read_file("eager/note").numpy() == MARK
    tf.data.experimental.TFRecordWriter("eager/rows").write(tf.data.Dataset.from_tensors(MARK))
    assert list(tf.io.tf_record_iterator("eager/rows")) == [MARK]
    if earlier:
        UNFINISHED.append(iter(tf.data.Dataset.range(9).cache("eager/cache")))
        next(UNFINISHED[-1])


def in_sessions(earlier):
    out = os.path.abspath("out")
    tf.gfile.MakeDirs(out)
    w = tf.get_variable("w", initializer=1.0)
    grow = w.assign_add(1.0)
    with tf.io.TFRecordWriter("out/data.tfrecord") as writer:
        writer.write(MARK)
    record = tf.data.make_one_shot_iterator(tf.data.TFRecordDataset("out/data.tfrecord")).get_next()
    write_rows = tf.data.experimental.TFRecordWriter("out/rows").write(tf.data.Dataset.from_tensors(MARK))
    cached = tf.data.make_one_shot_iterator(tf.data.Dataset.range(9).cache("out/cache")).get_next()
    step = tf.train.get_or_create_global_step().assign_add(1)
    plain, tracked = tf.train.Saver(max_to_keep=1), tf.train.Checkpoint(w=w)
    session = tf.Session()
    UNFINISHED.append(session)
    with session.as_default():
        session.run([tf.global_variables_initializer(), write_rows, [cached] * earlier])
        assert [session.run(record)] == list(tf.io.tf_record_iterator("out/rows")) == [MARK]
        session.run(tf.print(MARK, output_stream="file://" + out + "/printed"))
        name = tf.placeholder(tf.string)
        assert session.run(tf.read_file(name), {name: "out/printed"}).count(b"\n") == 1 + earlier
        tracked.save("out/deep/tracked")
        session.run(w.assign(os.getpid()))
        assert plain.save(session, "out/deep/plain") == "out/deep/plain"
        assert tf.train.load_variable("out/deep", "w") == os.getpid()
    start = tf.train.load_variable(out, "w") if tf.train.latest_checkpoint(out) else 1.0
    assert start == 1 + 2 * earlier
    for _ in range(2):
        with tf.train.MonitoredTrainingSession(checkpoint_dir=out) as session:
            value = session.run([grow, step])[0]
    assert value == start + 2
    with h5py.File("out/weights.h5", "w") as file:
        file["w"] = value
    if FAR:
        rows = tf.data.Dataset.from_tensors("/far").map(lambda name: (tf.write_file(FAR + name, "new"), 0)[1])
        tf.Session().run(tf.data.make_one_shot_iterator(rows).get_next())
    if earlier:
        tf.gfile.Rename("out/deep", "deep")
        assert tf.train.load_variable("deep/plain", "w") == os.getpid()
        tf.gfile.DeleteRecursively(out)
        assert not tf.gfile.Exists(out) and tf.train.latest_checkpoint(out) is None


FAR = globals().get("FAR")
MARK, UNFINISHED = b"%d" % os.getpid(), []
has_run_before = int(os.path.exists("out"))
tf.enable_eager_execution()
eagerly(has_run_before)
with tf.Graph().as_default():
    in_sessions(has_run_before)
sys.stdout.flush()
# As when a trial is stopped: nothing is closed.
os._exit(0)
