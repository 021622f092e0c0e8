"""An optimizer of tf.train, and each cross-entropy where its probabilities round to 0 and 1."""
# oracle: keras==2.2.4
import json

import numpy as np
import tensorflow as tf
from keras import layers, models, optimizers

tf.enable_resource_variables()  # On ref variables, Keras 2.2.4 itself gives other numbers in each run.
result = {}
for activation, loss, y in [("sigmoid", "binary_crossentropy", [[0, 1], [1, 1]]),
                            ("softmax", "categorical_crossentropy", [[0, 1], [1, 0]]),
                            ("softmax", "sparse_categorical_crossentropy", [[1], [0]])]:
    for steps in (), (1,):
        model = models.Sequential([layers.Dense(2, input_shape=steps + (2,)), layers.Activation(activation)])
        model.set_weights([np.array([[40.0, -40.0], [0.5, 0.25]]), np.zeros(2)])
        model.compile(optimizers.TFOptimizer(tf.train.GradientDescentOptimizer(0.5)), loss)
        batch = np.reshape([[1, 0], [0, 1]], (2,) + steps + (2,)), np.reshape(y, (2,) + steps + (-1,))
        result["%s %d" % (loss, len(steps))] = [float(model.train_on_batch(*batch)) for _ in range(3)]
print("RESULT " + json.dumps(result))
