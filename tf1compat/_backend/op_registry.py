"""The ops that the installed release knows."""

from typing import Any, Dict

from tensorflow.core.framework import op_def_pb2

from tf1compat._backend.moved import find


def get_registered_ops() -> Dict[str, Any]:
    """Each op's OpDef by its name."""
    client = ("python.client.pywrap_tf_session", "python.pywrap_tensorflow")
    buffer = find("TF_GetAllOpList", *client)()
    try:
        ops = op_def_pb2.OpList.FromString(find("TF_GetBuffer", *client)(buffer))
    finally:
        find("TF_DeleteBuffer", *client)(buffer)
    return {op.name: op for op in ops.op}
