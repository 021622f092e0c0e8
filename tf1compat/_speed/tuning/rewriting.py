"""The graph that a session runs under a choice. Every op of the user's keeps its name, and with it its state."""

from typing import List

from tf1compat._backend import tf
from tf1compat._graph.fetches import roots_of
from tf1compat._graph.flow import Flow
from tf1compat._graph.walks import reachable
from tf1compat._speed.tuning import (
    chain_fusion,
    cudnn_stacks,
    lstm_chains,
    lstm_fusion,
    lstm_kernels,
    lstm_loops,
    regions,
    xla_marks,
)
from tf1compat._speed.tuning.choices import Choices
from tf1compat._types import Graph, Message


def regions_for_cudnn(graph: Graph, steps: List[List[str]]) -> List[regions.Region]:
    """Only those that the steps run, since no other is checked, and that the script has not placed on the CPU."""
    calls, flow = regions.gradient_calls(graph), Flow(graph.get_operations())
    loops = (loop for loop in lstm_loops.find(graph) if not flow.conditions[loop.scatter])
    found = [
        *(lstm_fusion.region_of(loop, lstm_kernels.by_cudnn, calls) for loop in loops),
        *(chain_fusion.region_of(chain, calls) for chain in lstm_chains.find(graph, flow)),
        *cudnn_stacks.find(graph, flow, calls),
    ]
    needed = reachable(roots_of(graph, steps))
    return [each for each in found if each and each.anchor in needed and "CPU" not in each.anchor.device.upper()]


def rewritten(graph: Graph, choices: Choices, steps: List[List[str]]) -> Message:
    """`graph` is not changed."""
    graph_def = graph.as_graph_def()
    if choices.xla:
        xla_marks.ask_for_arithmetic(Flow(roots_of(graph, steps)), graph_def)
    if choices.gpu_xla:
        xla_marks.forbid_the_rest(Flow(roots_of(graph, steps)), graph_def)
    if choices.fused_lstm:
        calls = regions.gradient_calls(graph)
        loops = lstm_loops.find(graph)
        regions.replace([lstm_fusion.region_of(loop, lstm_kernels.by_block, calls) for loop in loops], graph_def)
    if choices.cudnn:
        regions.replace(regions_for_cudnn(graph, steps), graph_def)
    return graph_def


def configured(config: Message, choices: Choices) -> Message:
    """A copy of `config` for the rewritten graph."""
    config = tf.ConfigProto.FromString(config.SerializeToString())
    if choices.gpu_xla:
        # Unlike marks on ops, this also keeps Grappler from fusing ops into ones that XLA does not know.
        config.graph_options.optimizer_options.global_jit_level = tf.OptimizerOptions.ON_1
    return config
