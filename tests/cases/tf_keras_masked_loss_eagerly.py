"""In eager mode too, tf.keras divides a masked loss by all steps."""
import json

import numpy as np
import tensorflow as tf

tf.enable_eager_execution()
layers = tf.keras.layers
model = tf.keras.Sequential([layers.Masking(input_shape=(4, 1)), layers.Dense(1, None, True, "ones", "ones")])
model.compile("adagrad", "mse")
x = np.array([[[2.0], [0.0], [0.0], [0.0]]], "float32")
print("RESULT " + json.dumps([float(model.train_on_batch(x, 0 * x)) for _ in range(2)]))
