"""Saves a VocabularyProcessor for the tests to open. Run it with a Python that has TensorFlow 1.15."""

from pathlib import Path

import tensorflow as tf

if __name__ == "__main__":
    assert tf.__version__.startswith("1.15."), "run this with TensorFlow 1.15"
    processor = tf.contrib.learn.preprocessing.VocabularyProcessor(4).fit(["warm soup", "café soup"])
    processor.save(str(Path(__file__).resolve().parent.parent / "tests" / "data" / "vocabulary-1.15.pickle"))
