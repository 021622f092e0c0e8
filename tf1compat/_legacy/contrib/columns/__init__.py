"""The feature columns of `tf.contrib.layers`, the forerunners of `tf.feature_column`."""
