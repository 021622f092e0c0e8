"""A recurrent model with weightless layers, stored in each of Keras's ways, trains on from where it was."""
# oracle: keras==2.2.4
import json

import numpy as np
import tensorflow as tf
from keras import layers, models, optimizers

tf.enable_resource_variables()  # On ref variables, Keras 2.2.4 itself gives other numbers in each run.
np.random.seed(1)
model = models.Sequential([layers.Embedding(5, 3, mask_zero=True, input_length=4),
                           layers.Bidirectional(layers.GRU(2, recurrent_initializer="glorot_uniform")),
                           layers.Lambda(lambda x: 2 * x), layers.Dense(3), layers.Activation("softmax")])
model.compile(optimizers.SGD(0.5, momentum=0.5), "sparse_categorical_crossentropy")
x, y = np.array([[1, 2, 0, 0], [4, 3, 2, 1]]), np.array([0, 2])
result = {"first": float(model.train_on_batch(x, y))}
model.save("model.h5")
loaded = models.load_model("model.h5")
result["resumed"] = [float(loaded.train_on_batch(x, y)) for _ in range(3)]
for name, twin in ("json", models.model_from_json(model.to_json())), ("yaml", models.model_from_yaml(model.to_yaml())):
    twin.load_weights("model.h5")
    result[name] = twin.predict(x).tolist()
print("RESULT " + json.dumps(result))
