"""tf.contrib.distributions, on the base classes of tf.distributions."""
