"""Writes tests/data/old-keras-1.15.pickle. Run it on TensorFlow 1.15 with Keras 2.2.4."""

import pickle
import sys


def things(keras):
    tokenizer = keras.preprocessing.text.Tokenizer(oov_token="?")
    tokenizer.fit_on_texts(["a b b", "c b a"])
    model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_dim=2), keras.layers.ReLU()])
    return [tokenizer, model, keras.regularizers.l2(0.5), keras.callbacks.History, keras.activations.relu]


if __name__ == "__main__":
    import keras

    with open(sys.argv[1], "wb") as file:
        pickle.dump(things(keras), file, 3)
