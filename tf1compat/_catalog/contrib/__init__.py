"""The rows of `tf.contrib`, a file per namespace."""
