"""tf.contrib.model_pruning: zeroes the smallest weights, more of them as training goes on."""
