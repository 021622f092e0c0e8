"""tf.contrib.learn: its estimators, data sets and preprocessing."""
