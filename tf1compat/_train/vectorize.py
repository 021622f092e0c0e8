"""Runs one backward pass for a whole batch of seeds.

`tf.vectorized_map` cannot cross a v1 cond, and on 1.15 stops at any op that it has no rule for.
So it is given one op at a time, and conds and such ops are handled here. Its rules for the loops of control
flow v2 fail on most releases, so a pass through one of those is repeated for each seed instead.
"""

from typing import Callable, Dict, List, Sequence

from tf1compat import errors
from tf1compat._backend import graphs, tf
from tf1compat._graph.flow import Flow, copy_op
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import LOOPS, MERGES, SWITCHES
from tf1compat._graph.walks import ancestors
from tf1compat._types import Op, Tensor

_NEED_ONE_ROW = frozenset({"Rank", "Shape", "ShapeN", "Size"})


def for_each_row(build: Callable[[Tensor], List[Tensor]], rows: Tensor) -> List[Tensor]:
    """Like stacking `build(row)` over the rows."""
    seed = tf.identity(rows[0])
    results = build(seed)
    flow = Flow(result.op for result in results)
    affected = {seed.op}
    for op in flow:
        if any(tensor.op in affected for tensor in op.inputs):
            affected.add(op)
    if any(flow.loops[op] != flow.loops[seed.op] for op in affected if op in flow):
        _require_no_v1_cond([op for op in flow if op in affected], flow)
        if any(len(flow.loops[op]) > len(flow.loops[seed.op]) + 1 for op in affected if op in flow):
            raise errors.UnsupportedError(
                "Per-example gradients cannot be vectorised through one loop of control flow v1 inside another "
                "(while_loop, map_fn, scan, dynamic_rnn). Call tf.compat.v1.enable_control_flow_v2() first."
            )
        return tf.vectorized_map(build, rows)
    backward = [op for op in flow if op in affected and op is not seed.op]
    library = Library(seed.graph)
    if any(_has_v2_loop(op, library) for op in backward):
        _require_no_v1_cond(backward, flow)
        return _row_by_row(backward, seed, results, rows)

    stacked: Dict[str, Tensor] = {seed.name: rows}
    shared: Dict[str, Tensor] = {}

    def as_stacked(tensor: Tensor) -> Tensor:
        if tensor.name in stacked:
            return stacked[tensor.name]
        tensor = shared.get(tensor.name, tensor)
        return tf.broadcast_to(tensor[None], tf.concat([tf.shape(rows)[:1], tf.shape(tensor)], 0))

    for op in backward:
        inputs = [stacked.get(tensor.name, shared.get(tensor.name, tensor)) for tensor in op.inputs]
        varying = [index for index, tensor in enumerate(op.inputs) if tensor.name in stacked]
        names = [tensor.name for tensor in op.outputs]
        if not varying or op.type in _NEED_ONE_ROW:
            inputs = [each[0] if index in varying else each for index, each in enumerate(inputs)]
            shared.update(zip(names, copy_op(op, inputs, op.type).outputs))
        elif op.type in SWITCHES:
            stacked.update(zip(names, copy_op(op, inputs, op.type).outputs))
        elif op.type in MERGES:
            stacked[names[0]], shared[names[1]] = copy_op(op, [as_stacked(t) for t in op.inputs], op.type).outputs
        else:
            stacked.update(zip(names, _map_op(op, inputs, varying)))
        for tensor in (tensor for tensor in op.outputs if tensor.name in stacked):
            stacked[tensor.name].set_shape(rows.shape[:1].concatenate(tensor.shape))
    return [as_stacked(result) for result in results]


def _map_op(op: Op, inputs: Sequence[Tensor], varying: List[int]) -> List[Tensor]:
    def on_row(row: Sequence[Tensor]) -> List[Tensor]:
        replaced = dict(zip(varying, row))
        return list(copy_op(op, [replaced.get(index, each) for index, each in enumerate(inputs)], op.type).outputs)

    batches = [inputs[index] for index in varying]
    if graphs.can_vectorize(op.type) and all(batch.shape.rank is not None for batch in batches):
        return tf.vectorized_map(on_row, batches)
    return tf.map_fn(on_row, batches, [tensor.dtype for tensor in op.outputs])


def follows_v2_loop(tensor: Tensor) -> bool:
    library = Library(tensor.graph)
    return any(_has_v2_loop(op, library) for op in ancestors([tensor.op]))


def _has_v2_loop(op: Op, library: Library) -> bool:
    """A list of tensors is part of one."""
    is_list = any(tensor.dtype == tf.variant for tensor in op.outputs)
    return is_list or op.type in LOOPS or bool(LOOPS & library.types_called(op.node_def))


def _row_by_row(ops: List[Op], seed: Tensor, results: List[Tensor], rows: Tensor) -> List[Tensor]:
    def on_row(row: Tensor) -> List[Tensor]:
        copies = {seed.name: row}
        for op in ops:
            copy = copy_op(op, [copies.get(tensor.name, tensor) for tensor in op.inputs], op.type)
            copies.update(zip((tensor.name for tensor in op.outputs), copy.outputs))
        return [copies.get(result.name, result) for result in results]

    return tf.map_fn(on_row, rows, [result.dtype for result in results], back_prop=False)


def _require_no_v1_cond(ops: List[Op], flow: Flow) -> None:
    if any(flow.conditions[op] for op in ops):
        raise errors.UnsupportedError(
            "Per-example gradients cannot be vectorised through both a while_loop and a cond of control flow v1. "
            "Make the cond's predicate a Python bool, or call tf.compat.v1.enable_control_flow_v2() first."
        )
