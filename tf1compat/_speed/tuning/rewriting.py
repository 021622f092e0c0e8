"""The graph that a session runs under a choice. Every op of the user's keeps its name, and with it its state."""

from typing import List

from tf1compat._graph.fetches import roots_of
from tf1compat._graph.flow import Flow
from tf1compat._speed.tuning import lstm_fusion, lstm_loops
from tf1compat._speed.tuning.choices import Choices
from tf1compat._types import Graph, Message

# Plain arithmetic only. XLA draws other random numbers, and lets pass a bad index or label that the kernels refuse.
_COMPILED = frozenset(
    """Abs Add AddN AddV2 AvgPool AvgPoolGrad BatchMatMul BatchMatMulV2 BiasAdd BiasAddGrad BroadcastGradientArgs
    BroadcastTo Cast ConcatOffset ConcatV2 Const Conv2D Conv2DBackpropFilter Conv2DBackpropInput Cos Elu EluGrad Equal
    Erf Exp ExpandDims Fill Greater GreaterEqual Identity LeakyRelu LeakyReluGrad Less LessEqual Log Log1p LogSoftmax
    MatMul Max MaxPool MaxPoolGrad Maximum Mean Min Minimum Mul Neg OnesLike Pack Pad Pow Prod Rank RealDiv Reciprocal
    Relu Relu6 Relu6Grad ReluGrad Reshape Rsqrt RsqrtGrad Select SelectV2 Shape ShapeN Sigmoid SigmoidGrad Sign Sin Size
    Slice Softmax SoftmaxCrossEntropyWithLogits Softplus SoftplusGrad Split Sqrt SqrtGrad Square SquaredDifference
    Squeeze StopGradient StridedSlice StridedSliceGrad Sub Sum Tanh TanhGrad Tile Transpose Unpack ZerosLike NoOp
    """.split()
)


def _mark_for_xla(graph: Graph, fetch_names: List[str], graph_def: Message) -> None:
    needed = Flow(roots_of(graph, fetch_names))
    # In a while loop, each iteration would pay for entering compiled code.
    outside_loops = (op for op in needed if not needed.loops[op] and op.type in _COMPILED)
    names = {op.name for op in outside_loops if all(t.dtype == t.dtype.base_dtype for t in op.inputs)}
    for node in graph_def.node:
        if node.name in names:
            node.attr["_XlaCompile"].b = True


def rewritten(graph: Graph, choices: Choices, steps: List[List[str]]) -> Message:
    """`graph` is not changed."""
    graph_def = graph.as_graph_def()
    if choices.xla:
        _mark_for_xla(graph, [name for step in steps for name in step], graph_def)
    if choices.fused_lstm:
        lstm_fusion.fuse(graph, lstm_loops.find(graph), graph_def)
    return graph_def
