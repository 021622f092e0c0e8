"""Functions of TensorFlow's C library that old code calls with a graph's handle."""

import contextlib
from typing import Optional

import numpy as np

from tf1compat._backend.moved import find


def try_evaluate_constant(handle: object, output: object) -> Optional[np.ndarray]:
    """The value of an op's output, if it can be folded. Later releases lend a graph's handle only for a while."""
    evaluate = find("TF_TryEvaluateConstant_wrapper", "python.client.pywrap_tf_session", "python.pywrap_tensorflow")
    with handle.get() if hasattr(handle, "get") else contextlib.nullcontext(handle) as graph:
        return evaluate(graph, output)
