"""`tf.contrib.proto`, which moved into `tf.io`."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = gathered(
    "contrib.proto", "python.ops", {f"{name}_op": [same_as("io", name)] for name in ("decode_proto", "encode_proto")}
)
