"""One way to ask things of every TensorFlow from 1.4 on. Like the recorder, this runs in the reference interpreter."""

import argparse
import importlib
import os
import sys

MYPY = False
if MYPY:
    from typing import Any, Callable, Dict, List, Tuple  # noqa: F401

    from tf1compat._types import Op, Session, Tensor, Variable  # noqa: F401

OLDEST = (1, 4)
_OURS = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_read = {}  # type: Dict[str, Dict[str, Any]]


def _package():
    # type: () -> Any
    return sys.modules.get("tensorflow") or importlib.import_module("tensorflow")


def tensorflow():
    # type: () -> Any
    """The names of TensorFlow 1."""
    return _package().compat.v1 if release() >= (1, 14) else _package()


def release():
    # type: () -> Tuple[int, ...]
    return tuple(int(part) for part in _package().__version__.split(".")[:2])


def private(module):
    # type: (str) -> Any
    return importlib.import_module("tensorflow.python." + module)


def _shared(module):
    # type: (str) -> Dict[str, Any]
    """What `run --seed` does too. Read by its path, since nothing of ours can be imported here."""
    if module not in _read:
        path = os.path.join(_OURS, "_backend", "session", module + ".py")
        names = {"__name__": module, "__file__": path}  # type: Dict[str, Any]
        with open(path) as file:
            eval(compile(file.read(), path, "exec"), names)
        _read[module] = names
    return _read[module]


def keras_order():
    # type: () -> Dict[str, Any]
    ours = sys.modules.get("tf1compat._backend.session.keras_order")
    return vars(ours) if ours else _shared("keras_order")


def op_seeds():
    # type: () -> Dict[str, Any]
    names = _shared("op_seeds")
    if release() < (1, 14):
        # TensorFlow itself gets no `compat.v1`: scripts look for that to tell the release.
        compat = argparse.Namespace(v1=tensorflow())
        names["tensorflow"] = argparse.Namespace(compat=compat, __version__=_package().__version__)
    if release() < (1, 13):
        names["unfuse_shuffle_and_repeat"] = lambda: None
    if not hasattr(tensorflow().Operation, "_set_attr"):
        tensorflow().Operation._set_attr = lambda op, name, value: op.node_def.attr[name].CopyFrom(value)
    flow = private("ops.control_flow_ops")
    if release() < (1, 14) and not hasattr(flow.ControlFlowContext, "IsWhileContext"):
        flow.ControlFlowContext.IsWhileContext = lambda context: isinstance(context, flow.WhileContext)
    return names


def wrap_gradients(wrap):
    # type: (Callable[[Callable[..., Any]], Callable[..., Any]]) -> None
    """Replaces the function that every way to differentiate a graph goes through."""
    module = private("ops.gradients_util" if release() >= (1, 14) else "ops.gradients_impl")
    if hasattr(module, "_GradientsHelper"):
        module._GradientsHelper = wrap(module._GradientsHelper)
    else:
        module.gradients = private("ops.gradients").gradients = tensorflow().gradients = wrap(module.gradients)


def assignment(variable, value):
    # type: (Variable, Tensor) -> Op
    """A bare kernel, which takes any shape."""
    holder = variable.op.outputs[0]
    if variable.op.type == "VarHandleOp":
        return private("ops.gen_resource_variable_ops").assign_variable_op(holder, value)
    return private("ops.gen_state_ops").assign(holder, value, validate_shape=False).op


def kind_of_device(session):
    # type: (Session) -> str
    return "GPU" if any(device.device_type == "GPU" for device in session.list_devices()) else "CPU"
