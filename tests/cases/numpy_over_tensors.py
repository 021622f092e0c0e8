"""NumPy holds a list of graph tensors as objects, and adds or multiplies them with their own operators."""
import json

import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 3])
grid = np.array([[x, 2 * x], [3 * x, 1.0]])
try:
    alone = np.array(x).shape
except NotImplementedError:
    alone = "refused"
with tf.Session() as session:
    size, total, corner = session.run([np.prod([tf.shape(x)[0], 3]), np.sum(grid), grid[1, 0]], {x: np.ones([2, 3])})
result = {"alone": alone, "shape": grid.shape, "size": int(size), "total": total.tolist(), "corner": corner.tolist()}
print("RESULT " + json.dumps(result, sort_keys=True))
