"""Tells TensorBoard's embedding projector what to show. TensorBoard itself need not be installed."""

import os
from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.messages import classes, describe
from tf1compat.errors import InvalidValueError

_MESSAGES = classes(
    describe("SpriteMetadata", "string image_path = 1", "repeated uint32 single_image_dim = 2"),
    describe(
        "EmbeddingInfo",
        "string tensor_name = 1",
        "string metadata_path = 2",
        "string bookmarks_path = 3",
        "repeated uint32 tensor_shape = 4",
        "SpriteMetadata sprite = 5",
        "string tensor_path = 6",
    ),
    describe(
        "ProjectorConfig",
        "string model_checkpoint_path = 1",
        "repeated EmbeddingInfo embeddings = 2",
        "string model_checkpoint_dir = 3",
    ),
)
SpriteMetadata, EmbeddingInfo, ProjectorConfig = _MESSAGES.values()


def visualize_embeddings(summary_writer: Any, config: Any) -> None:
    """Writes `config` into the writer's folder, where TensorBoard looks for it."""
    folder = summary_writer.get_logdir()
    if folder is None:
        raise InvalidValueError("visualize_embeddings needs a tf.summary.FileWriter that has a logdir.")
    with tf.io.gfile.GFile(os.path.join(folder, "projector_config.pbtxt"), "w") as file:
        file.write(str(config))
