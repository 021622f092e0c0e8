"""`tf.contrib.proto`, which moved into `tf.io`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {"contrib.proto": [same_as("io", "decode_proto encode_proto")]}
