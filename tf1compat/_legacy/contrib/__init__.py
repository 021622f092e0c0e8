"""`tf.contrib`, a file or folder per namespace."""
