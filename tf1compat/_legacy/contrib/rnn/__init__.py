"""tf.contrib.rnn: the cells, wrappers and loops that never moved into TensorFlow proper."""
