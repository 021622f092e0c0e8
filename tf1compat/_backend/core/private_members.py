"""Private members of ops and graphs that code which edits graphs has come to rely on."""

import operator

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._backend.graphs import set_control_inputs


def _reading(name: str) -> property:
    return property(operator.attrgetter(name))


def restore() -> None:
    of_ops = {"_inputs": _reading("inputs"), "_control_inputs": _reading("control_inputs").setter(set_control_inputs)}
    of_graphs = {}
    # Until their state went to C++, the constructors set these.
    if "__init__" not in vars(tf.Operation):
        of_ops.update({f"_{name}": _reading(name) for name in ("graph", "outputs", "traceback")})
        of_graphs = {
            "_last_id": _reading("version"),
            "_get_op_def": _reading("op_def_for_type"),
            "_get_operation_by_name_unsafe": _reading("get_operation_by_name"),
        }
    for owner, members in ((tf.Operation, of_ops), (tf.Graph, of_graphs)):
        for name, member in members.items():
            if not hasattr(owner, name):
                _patches.replace("private members", owner, name, member)
