"""Trains a TF1-style classifier on scikit-learn's handwritten digits, on any TensorFlow from 1.15 on.

It has batch norm, center loss, a None batch and an optimizer reset halfway, all through
`tf1compat.build_train_op`. Stop it at any time and run it again: it resumes from its checkpoint.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Tuple

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import numpy as np  # noqa: E402
from matplotlib.figure import Figure  # noqa: E402
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn  # noqa: E402
from sklearn.datasets import load_digits  # noqa: E402
from sklearn.model_selection import train_test_split  # noqa: E402

import tf1compat  # noqa: E402
import tf1compat.v1 as tf  # noqa: E402

BATCH = 64
RESET_EPOCH = 10
Data = Tuple[np.ndarray, np.ndarray]


class Model(NamedTuple):
    images: Any
    labels: Any
    training: Any
    features: Any
    loss: Any
    accuracy: Any
    step: Any
    train_op: Any
    reset_optimizer: Any


def build_model(steps_per_epoch: int) -> Model:
    tf.set_random_seed(0)
    images = tf.placeholder(tf.float32, [None, 8, 8], name="images")
    labels = tf.placeholder(tf.int64, [None], name="labels")
    training = tf.placeholder_with_default(False, [], name="training")

    net = images[..., None]
    for filters in (16, 32):
        net = tf.layers.conv2d(net, filters, 3, padding="same", use_bias=False)
        net = tf.nn.relu(tf.layers.batch_normalization(net, momentum=0.9, training=training))
    features = tf.layers.dense(tf.layers.flatten(tf.layers.max_pooling2d(net, 2, 2)), 32)
    logits = tf.layers.dense(features, 10)

    spread, _ = tf1compat.center_loss(features, labels, num_classes=10)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits) + 0.01 * spread
    accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32))

    step = tf.train.get_or_create_global_step()
    rate = tf.where(step < RESET_EPOCH * steps_per_epoch, 0.05, 0.01)
    optimizer = tf.train.MomentumOptimizer(rate, 0.9)
    # The moving statistics and the centers are updated with no control_dependencies block.
    clip = tf1compat.clip_by_global_norm(5.0)
    train_op = tf1compat.build_train_op(loss, optimizer, global_step=step, transform_grads=clip)
    reset = tf1compat.optimizer_initializer(optimizer)
    return Model(images, labels, training, features, loss, accuracy, step, train_op, reset)


def load() -> Tuple[Data, Data]:
    digits = load_digits()
    parts = train_test_split(digits.images / 16, digits.target, test_size=0.25, random_state=0, stratify=digits.target)
    return (parts[0], parts[2]), (parts[1], parts[3])


def train_epoch(session: Any, model: Model, data: Data, epoch: int) -> float:
    images, labels = data
    order = np.random.RandomState(epoch).permutation(len(labels))
    losses = []
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        feed = {model.images: images[batch], model.labels: labels[batch], model.training: True}
        losses.append(session.run([model.loss, model.train_op], feed)[0])
    return float(np.mean(losses))


def read_history(path: Path, epochs_done: int) -> List[Dict[str, float]]:
    """The curve so far. It only feeds the plot, so training goes on without it."""
    try:
        return [row for row in json.loads(path.read_text())["epochs"] if row["epoch"] <= epochs_done]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def plot(history: List[Dict[str, float]], features: np.ndarray, labels: np.ndarray, path: Path) -> None:
    figure = Figure(figsize=(13, 4), constrained_layout=True)
    *curves, scatter = figure.subplots(1, 3)
    for axes, key, title in zip(curves, ("loss", "accuracy"), ("Training loss", "Held-out accuracy")):
        axes.plot([row["epoch"] for row in history], [row[key] for row in history], marker=".")
        axes.axvline(RESET_EPOCH, color="gray", linestyle=":", label="optimizer reset")
        axes.set(title=title, xlabel="epoch", yscale="log" if key == "loss" else "linear")
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.legend()
    centered = features - features.mean(0)
    points = centered @ np.linalg.svd(centered, full_matrices=False)[2][:2].T
    dots = scatter.scatter(*points.T, c=labels, cmap="tab10", s=8)
    scatter.legend(*dots.legend_elements(), loc="center left", bbox_to_anchor=(1, 0.5), title="digit")
    scatter.set(title="Held-out features, first two principal components")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=20, help="train until this many are done (default 20)")
    parser.add_argument("--output", type=Path, default=Path("runs/digits"), help="default: runs/digits")
    options = parser.parse_args()
    if options.epochs < 1:
        parser.error("--epochs must be at least 1")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"cannot use --output: {error}")

    tf.logging.set_verbosity(tf.logging.ERROR)
    train, held_out = load()
    steps_per_epoch = -(-len(train[1]) // BATCH)
    model = build_model(steps_per_epoch)
    held_out_feed = {model.images: held_out[0], model.labels: held_out[1]}
    saver = tf.train.Saver(max_to_keep=2, save_relative_paths=True)
    history_file = options.output / "history.json"

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        checkpoint = tf.train.latest_checkpoint(str(options.output))
        if (options.output / "checkpoint").exists():
            try:
                saver.restore(session, checkpoint)
            except (tf.errors.OpError, ValueError):
                sys.exit(f"The checkpoint in {options.output} is damaged or of another model. Give another --output.")
            saver.recover_last_checkpoints(
                tf.train.get_checkpoint_state(str(options.output)).all_model_checkpoint_paths
            )
        done = int(session.run(model.step)) // steps_per_epoch
        if checkpoint:
            print(f"Resumed from {checkpoint} after epoch {done}.")
        history = read_history(history_file, done)

        start = time.perf_counter()
        with Progress(
            "epoch", MofNCompleteColumn(), BarColumn(), TimeElapsedColumn(), "{task.description}"
        ) as progress:
            task = progress.add_task("", total=max(options.epochs, done), completed=done)
            for epoch in range(done, options.epochs):
                if epoch == RESET_EPOCH:
                    session.run(model.reset_optimizer)
                    progress.console.print(f"Reset the optimizer after epoch {epoch}, as the learning rate drops.")
                loss = train_epoch(session, model, train, epoch)
                accuracy = float(session.run(model.accuracy, held_out_feed))
                history.append({"epoch": epoch + 1, "loss": loss, "accuracy": accuracy})
                history_file.write_text(json.dumps({"version": 1, "epochs": history}))
                checkpoint = saver.save(session, str(options.output / "model"), model.step, write_meta_graph=False)
                progress.update(task, advance=1, description=f"loss {loss:.3f}, held out {accuracy:.1%}")
        seconds = time.perf_counter() - start
        accuracy, features = session.run([model.accuracy, model.features], held_out_feed)

    plot(history, features, held_out[1], options.output / "digits.png")
    print(f"Held-out accuracy: {accuracy:.2%} of {len(held_out[1])} digits, after {seconds:.1f} s of training.")
    print(f"Checkpoint: {checkpoint}\nPlot: {options.output / 'digits.png'}")


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("Stopped. Run it again to resume from the last finished epoch.")
