"""The private parts of TensorFlow that `export` needs."""

import os
from typing import Optional

from tensorflow.core.framework.variable_pb2 import VariableDef
from tensorflow.core.protobuf.meta_graph_pb2 import AssetFileDef
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.framework import op_def_registry
from tensorflow.python.training.checkpoint_state_pb2 import CheckpointState

from tf1compat._types import Message

__all__ = ["PLAIN_PROGRAM", "AssetFileDef", "CheckpointState", "SavedModel", "VariableDef", "op_definition"]

#: The file that a process without tf1compat runs.
PLAIN_PROGRAM = os.path.join(os.path.dirname(os.path.abspath(__file__)), "plain_program.py")


def op_definition(op_type: str) -> Optional[Message]:
    """The OpDef, or None if this release has no such op."""
    return op_def_registry.get(op_type)
