"""tf.contrib.learn: its data sets and preprocessing."""
