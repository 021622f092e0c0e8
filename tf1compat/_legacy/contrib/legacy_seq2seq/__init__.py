"""tf.contrib.legacy_seq2seq: unrolled models over lists of tensors, one tensor a time step."""
