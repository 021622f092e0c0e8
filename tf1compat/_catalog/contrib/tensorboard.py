"""`tf.contrib.tensorboard`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, supplied

_MESSAGES = supplied(f"{LEGACY}.projector", "EmbeddingInfo ProjectorConfig SpriteMetadata")

MODULES: Modules = {
    "contrib.tensorboard.plugins.projector": [_MESSAGES, supplied(f"{LEGACY}.projector", "visualize_embeddings")],
    "contrib.tensorboard.plugins.projector.projector_config_pb2": [_MESSAGES],
}
