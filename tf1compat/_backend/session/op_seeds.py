"""What it takes for seeded ops to draw alike on every run and release.

The recorder reads this file too, so it imports nothing of ours and runs on Python 2.7.
"""

import tensorflow

MYPY = False
if MYPY:
    from tf1compat._types import Graph  # noqa: F401

#: Random ops without a seed are numbered from here, far from the small numbers that scripts choose.
FIRST_OP_SEED = 2**30


def serialize_enclosing_loops(graph):
    # type: (Graph) -> None
    """Iterations that overlap take a random op's draws in whichever order they reach it."""
    loop, frames = graph._get_control_flow_context(), set()
    while loop is not None:
        if loop.IsWhileContext() and loop.parallel_iterations > 1:
            loop._parallel_iterations = 1
            frames.add(loop.name.encode())
        loop = loop.outer_context
    for op in graph.get_operations() if frames else ():
        if op.type.endswith("Enter") and op.get_attr("frame_name") in frames:
            op._set_attr("parallel_iterations", tensorflow.compat.v1.AttrValue(i=1))


def unfuse_shuffle_and_repeat():
    # type: () -> None
    """1.15 fuses an adjacent `shuffle().repeat()` into an op that draws another stream than later releases do."""
    if tensorflow.__version__.startswith("1."):
        from tensorflow.python.data.experimental.ops.optimization_options import OptimizationOptions

        chosen = OptimizationOptions._static_optimizations
        OptimizationOptions._static_optimizations = lambda options: [
            name for name in chosen(options) if name != "shuffle_and_repeat_fusion"
        ]
