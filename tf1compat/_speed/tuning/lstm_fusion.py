"""An LSTM's while loop, with the loops of its gradients, as a region for a kernel."""

from typing import List

from tf1compat._speed.tuning import lstm_kernels
from tf1compat._speed.tuning.lstm_loops import Loop
from tf1compat._speed.tuning.regions import Backward, GradientCall, Region, Tensors
from tf1compat._types import Op, Tensor


def _entering(loop: Loop) -> List[Tensor]:
    return [source for layer in loop.layers for source in layer.sources()]


def _backward(loop: Loop, call: GradientCall) -> Backward:
    def found(forward: Op, kind: str) -> List[Op]:
        return list(filter(None, [call.find(forward, kind)]))

    takers = {last: found(last.op, "Enter") for layer in loop.layers for last in (layer.last_c, layer.last_h)}
    seeds = {last: [op.inputs[0] for op in ops] for last, ops in takers.items() if ops}
    takers[loop.outputs] = found(loop.outputs.op, "TensorArrayScatterV3")
    if takers[loop.outputs]:
        seeds[loop.outputs] = [op.inputs[2] for op in takers[loop.outputs]]
    receivers = {entered: found(entered.op, "Exit") for entered in _entering(loop)}
    receivers[loop.inputs] = found(loop.scatter, "TensorArrayGatherV3")
    control_inputs = [before for ops in takers.values() for op in ops for before in op.control_inputs]
    return Backward(seeds, receivers, list(dict.fromkeys(control_inputs)), found(loop.input_flow, "Exit"))


def region_of(loop: Loop, kernel: lstm_kernels.Kernel, calls: List[GradientCall]) -> Region:
    def build(given: Tensors) -> Tensors:
        sequence, results = given[loop.inputs], {}
        lengths = None if loop.lengths is None else given[loop.lengths]
        for layer in loop.layers:
            sequence, results[layer.last_c], results[layer.last_h] = kernel(layer, given, sequence, lengths)
        # cuDNN's outputs are zero there already.
        results[loop.outputs] = lstm_kernels.zero_past(lengths if kernel is lstm_kernels.by_block else None, sequence)
        return results

    sources = {entered: entered.op.inputs[0] for entered in _entering(loop)}
    sources.update({tensor: tensor for tensor in (loop.inputs, loop.lengths) if tensor is not None})
    return Region(loop.product, sources, build, [_backward(loop, call) for call in calls], loop.control_inputs)
