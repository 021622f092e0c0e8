"""Which ops XLA may compile. It draws other random numbers than the kernels do, and treats a bad index differently."""

from tf1compat._graph.flow import Flow
from tf1compat._types import Message, Op

_ARITHMETIC = frozenset(
    """Abs Add AddN AddV2 AvgPool AvgPoolGrad BatchMatMul BatchMatMulV2 BiasAdd BiasAddGrad BroadcastGradientArgs
    BroadcastTo Cast ConcatOffset ConcatV2 Const Conv2D Conv2DBackpropFilter Conv2DBackpropInput Cos Elu EluGrad Equal
    Erf Exp ExpandDims Fill Greater GreaterEqual Identity LeakyRelu LeakyReluGrad Less LessEqual Log Log1p LogSoftmax
    MatMul Max MaxPool MaxPoolGrad Maximum Mean Min Minimum Mul Neg OnesLike Pack Pad Pow Prod Rank RealDiv Reciprocal
    Relu Relu6 Relu6Grad ReluGrad Reshape Rsqrt RsqrtGrad Select SelectV2 Shape ShapeN Sigmoid SigmoidGrad Sign Sin Size
    Slice Softmax SoftmaxCrossEntropyWithLogits Softplus SoftplusGrad Split Sqrt SqrtGrad Square SquaredDifference
    Squeeze StopGradient StridedSlice StridedSliceGrad Sub Sum Tanh TanhGrad Tile Transpose Unpack ZerosLike NoOp
    """.split()
)
# Any op that is left out splits the step into more pieces, and a GPU pays for each.
_ON_A_GPU = _ARITHMETIC | frozenset(
    """AvgPool3D AvgPool3DGrad BatchMatMulV3 BatchToSpaceND Ceil ClipByValue Conv3D Conv3DBackpropFilterV2
    Conv3DBackpropInputV2 Cosh Cumsum DepthToSpace DepthwiseConv2dNative DepthwiseConv2dNativeBackpropFilter
    DepthwiseConv2dNativeBackpropInput DivNoNan Einsum Expm1 Floor FloorDiv FloorMod FusedBatchNorm FusedBatchNormGrad
    FusedBatchNormGradV2 FusedBatchNormGradV3 FusedBatchNormV2 FusedBatchNormV3 IdentityN InvertPermutation IsFinite
    L2Loss LogicalAnd LogicalNot LogicalOr MatrixBandPart MaxPool3D MaxPool3DGrad MirrorPad MulNoNan NotEqual OneHot
    PadV2 PreventGradient Range ReadVariableOp ReciprocalGrad ResourceApplyAdagrad ResourceApplyAdam
    ResourceApplyGradientDescent ResourceApplyKerasMomentum ResourceApplyMomentum ResourceApplyRMSProp ReverseV2 Selu
    SeluGrad Sinh Softsign SoftsignGrad SpaceToBatchND SpaceToDepth SparseSoftmaxCrossEntropyWithLogits SplitV Tan
    """.split()
)


def _suits_a_gpu(op: Op) -> bool:
    # The gradient of a reduction does its arithmetic on shapes with these two.
    if op.type == "GatherV2":
        return op.inputs[0].op.type == "Shape"
    return op.type in _ON_A_GPU or (op.type == "DynamicStitch" and op.outputs[0].dtype.is_integer)


def ask_for_arithmetic(needed: Flow, graph_def: Message) -> None:
    # In a while loop, each iteration would pay for entering compiled code.
    outside_loops = (op for op in needed if not needed.loops[op] and op.type in _ARITHMETIC)
    names = {op.name for op in outside_loops if all(t.dtype == t.dtype.base_dtype for t in op.inputs)}
    for node in graph_def.node:
        if node.name in names:
            node.attr["_XlaCompile"].b = True


def forbid_the_rest(needed: Flow, graph_def: Message) -> None:
    """For a session that compiles all that it can. Ops outside the measured steps keep their kernels.

    So do the updates of ref variables, which XLA cannot write. It takes their values as it takes any other input.
    """
    names = {op.name for op in needed if not needed.loops[op] and _suits_a_gpu(op)}
    for node in graph_def.node:
        if node.name not in names and "_XlaCompile" not in node.attr:
            node.attr["_XlaCompile"].b = False
