"""tf.contrib.cudnn_rnn in plain ops, so that it runs on any device. `--tune` puts the kernel back on a GPU."""
