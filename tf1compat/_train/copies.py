"""Gives a variable's readers a copy of it, in a graph that must still freeze, convert and import elsewhere.

So the way from the variable to the model's output gets no stateful op, and no gradient that only we register.
"""

import uuid
from typing import List, Optional, Tuple

from tf1compat import _patches
from tf1compat._backend import graphs, scopes, tf
from tf1compat._graph.accesses import Use
from tf1compat._graph.flow import Flow
from tf1compat._graph.ops import CONDS, ENTERS, RESOURCE_READERS, SWITCHES, VARIABLES
from tf1compat._train import branches
from tf1compat._types import Op, Tensor

_STAND_IN_GRADIENT = "Tf1compatStandIn"
_patches.record("gradients")


@tf.RegisterGradient(_STAND_IN_GRADIENT)
def _stand_in_gradient(op: Op, gradient: Tensor, unused: Tensor) -> Tuple[None, Tensor]:
    """A later train op's gradient passes through the copy to the variable."""
    return None, gradient


def value_of(variable: Op) -> Tensor:
    """A value that later writes leave alone."""
    whole = variable.outputs[0]
    with tf.device(variable.device):
        if variable.type == "VarHandleOp":
            value = tf.raw_ops.ReadVariableOp(resource=whole, dtype=variable.get_attr("dtype"))
            value.set_shape(tf.TensorShape(variable.get_attr("shape")))
            return value
        if whole.dtype.base_dtype == tf.string:
            return tf.strings.join([whole])
        with variable.graph.gradient_override_map({"Snapshot": "Identity"}):
            return tf.raw_ops.Snapshot(input=whole)


def redirect(use: Use, variable: Op, value: Tensor, flow: Flow) -> None:
    """Makes the reads behind `use` see `value`."""
    given = use.op.inputs[use.position]
    if variable.type != "VarHandleOp":
        waits = _waits_on_the_way(given)
        if waits is None:
            _stand_in(use, value)
        else:
            with scopes.beside(given), tf.control_dependencies(waits), tf.device(given.device):
                graphs.replace_input(use.op, use.position, tf.identity(value))
        return

    if use.op.type in CONDS and _waits_on_the_way(given) == [] and not flow.conditions[use.op]:
        if branches.pass_by_value(use.op, use.position, value):
            return
    readers = {read.op: _waits_on_the_way(read.op.inputs[0]) for read in use.reads}
    can_bypass = all(op.type in RESOURCE_READERS and waits is not None for op, waits in readers.items())
    if can_bypass:
        for reader, waits in readers.items():
            _bypass(reader, value, waits or [])
    # `tf.gather` and `Variable.value` hand out the reader's own result, which may still be fetched.
    is_exposed = use.op.type != "ResourceGatherNd" and not (flow.conditions[use.op] or flow.loops[use.op])
    if is_exposed or not can_bypass:
        _stand_in(use, _spare_variable(variable, value))


def _waits_on_the_way(tensor: Tensor) -> Optional[List[Op]]:
    """The control inputs between a variable and `tensor`; None if that way cannot be built again for a copy."""
    waits: List[Op] = []
    while tensor.op.type not in VARIABLES:
        op = tensor.op
        if op.type in SWITCHES or op.type in ENTERS:
            if not scopes.is_in_v1_control_flow(tensor):
                return None
        elif op.type in ("Identity", "RefIdentity"):
            waits += op.control_inputs
        else:
            return None
        tensor = op.inputs[0]
    return waits


def _bypass(reader: Op, value: Tensor, waits: List[Op]) -> None:
    """Hands the consumers of a resource variable's reader the same part of `value`."""
    result = reader.outputs[0]
    is_gather = reader.type == "ResourceGather"
    batch_dims = reader.get_attr("batch_dims") if is_gather else 0
    axis = tf.constant(batch_dims) if is_gather else None
    with scopes.beside(result), tf.control_dependencies([*waits, *reader.control_inputs]), tf.device(reader.device):
        if is_gather:
            twin = tf.raw_ops.GatherV2(params=value, indices=reader.inputs[1], axis=axis, batch_dims=batch_dims)
        else:
            twin = tf.identity(value) if reader.type == "ReadVariableOp" else tf.gather_nd(value, reader.inputs[1])
    graphs.replace_uses(result, twin)
    # A feed would no longer reach them.
    reader.graph.prevent_feeding(result)


def _spare_variable(variable: Op, value: Tensor) -> Tensor:
    with tf.device(variable.device):
        # The name is unique because workers on one parameter server must not share the copy.
        spare = tf.raw_ops.VarHandleOp(dtype=value.dtype, shape=value.shape, shared_name=f"copy_{uuid.uuid4().hex}")
        with tf.control_dependencies([tf.raw_ops.AssignVariableOp(resource=spare, value=value)]):
            return tf.identity(spare)


def _stand_in(use: Use, copy: Tensor) -> None:
    # The second input keeps the stand-in inside the reader's branch, and carries gradients.
    with use.op.graph.gradient_override_map({"IdentityN": _STAND_IN_GRADIENT}):
        stand_in, _ = tf.identity_n([copy, use.op.inputs[use.position]])
    graphs.replace_input(use.op, use.position, stand_in)
