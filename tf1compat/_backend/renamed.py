"""Private functions whose names differ between releases."""

from tensorflow.python.data.util import nest as data_nest

#: Like tf.nest.is_nested, except that a list is a leaf.
is_data_sequence = getattr(data_nest, "is_nested", None) or data_nest.is_sequence
