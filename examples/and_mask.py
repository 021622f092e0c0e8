"""Learns only what every environment agrees on, through `build_train_op` and in a Keras `train_step`.

One weak feature predicts the label everywhere. A strong shortcut predicts it in three training
environments, and points the other way in the fourth and in the test. The mean gradient learns the
shortcut; the AND-mask does not.
"""

import os
from typing import Any, Dict, List, Tuple

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")

import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402

import tf1compat  # noqa: E402

STEPS, RATE, SIZE = 40, 0.1, 200
Data = Tuple[np.ndarray, np.ndarray]


def environments(shortcuts: List[float], seed: int) -> Data:
    """Features of shape [environment, example, 2], and labels of -1 or 1."""
    random = np.random.RandomState(seed)
    labels = random.choice([-1.0, 1.0], (len(shortcuts), SIZE))
    signal = np.stack([0.5 * labels, np.array(shortcuts)[:, None] * labels], axis=-1)
    return (signal + 0.25 * random.randn(*signal.shape)).astype(np.float32), labels.astype(np.float32)


def environment_losses(scores: Any, labels: Any) -> Any:
    return tf.reduce_mean(tf.nn.softplus(-scores[..., 0] * labels), axis=1)


def train_in_a_session(data: Data, threshold: float) -> np.ndarray:
    v1 = tf.compat.v1
    with tf.Graph().as_default():
        features, labels = v1.placeholder(tf.float32, [None, SIZE, 2]), v1.placeholder(tf.float32, [None, SIZE])
        weights = v1.get_variable("weights", initializer=tf.zeros([2, 1]))
        losses = environment_losses(tf.tensordot(features, weights, 1), labels)

        def masked(pairs: List[Tuple[Any, Any]]) -> List[Tuple[Any, Any]]:
            variables = [variable for _, variable in pairs]
            per_environment = tf1compat.per_example_gradients(losses, variables)
            return [(tf1compat.and_mask(each, threshold), v) for each, v in zip(per_environment, variables)]

        optimizer = v1.train.GradientDescentOptimizer(RATE)
        train_op = tf1compat.build_train_op(tf.reduce_mean(losses), optimizer, transform_grads=masked)
        with v1.Session() as session:
            session.run(v1.global_variables_initializer())
            for _ in range(STEPS):
                session.run(train_op, {features: data[0], labels: data[1]})
            return session.run(weights)


def train_with_keras(data: Data, threshold: float) -> np.ndarray:
    class Masked(tf.keras.Sequential):
        def train_step(self, batch: Any) -> Dict[str, Any]:
            features, labels = batch[:2]
            with tf.GradientTape() as tape:
                losses = environment_losses(self(features, training=True), labels)
            per_environment = tf1compat.per_example_gradients(losses, self.trainable_variables, tape)
            gradients = [tf1compat.and_mask(each, threshold) for each in per_environment]
            self.optimizer.apply_gradients(zip(gradients, self.trainable_variables))
            return {"loss": tf.reduce_mean(losses)}

    model = Masked([tf.keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])
    model.compile(optimizer=tf.keras.optimizers.SGD(RATE))
    for _ in range(STEPS):
        model.train_on_batch(*data)
    return model.get_weights()[0]


def main() -> None:
    train, test = environments([2, 2, 2, -2], seed=0), environments([-2], seed=1)
    trainers = {"build_train_op": train_in_a_session}
    if hasattr(tf.keras.Model, "train_step"):
        trainers["Keras train_step"] = train_with_keras
    for name, trainer in trainers.items():
        for rule, threshold in (("mean gradient", 0.0), ("AND-mask", 1.0)):
            accuracy = np.mean(np.sign(test[0] @ trainer(train, threshold))[..., 0] == test[1])
            print(f"{name}, {rule}: {accuracy:.0%} on the test environment")


if __name__ == "__main__":
    main()
