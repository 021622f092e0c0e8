"""How TensorFlow's own batching functions take a sparse tensor through a queue."""

from tensorflow.python.training import input as _input

store_sparse_tensors = _input._store_sparse_tensors
restore_sparse_tensors = _input._restore_sparse_tensors
