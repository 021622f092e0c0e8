"""The one table of op types: what each kind of op does to control flow, variables and buffers."""

import re

from tf1compat._backend import graphs
from tf1compat._types import Graph, Op

PLACEHOLDERS = frozenset({"Placeholder", "PlaceholderV2"})
VARIABLES = frozenset({"Variable", "VariableV2", "VarHandleOp"})
RANDOM = re.compile(r"Random(?!.*Queue)|TruncatedNormal|ParameterizedTruncatedNormal|Multinomial|.*CandidateSampler")

# Control flow v1.
SWITCHES = frozenset({"Switch", "RefSwitch"})
MERGES = frozenset({"Merge", "RefMerge"})
ENTERS = frozenset({"Enter", "RefEnter"})
EXITS = frozenset({"Exit", "RefExit"})
BACK_EDGES = frozenset({"NextIteration", "RefNextIteration"})

# Control flow v2, and functions.
CONDS = frozenset({"If", "StatelessIf"})
LOOPS = frozenset({"While", "StatelessWhile"})
CALLERS = CONDS | LOOPS | {"Case", "StatelessCase", "PartitionedCall", "StatefulPartitionedCall"}

#: They hand on their input as it is, a variable's reference or handle too.
FORWARDERS = SWITCHES | {"Identity", "RefIdentity", "IdentityN"}
CARRIERS = FORWARDERS | MERGES | ENTERS | EXITS | BACK_EDGES
#: Kernels that as a rule hand on the buffer of their first input.
VIEWS = frozenset(
    "Bitcast BroadcastTo CheckNumerics EnsureShape ExpandDims PlaceholderWithDefault PreventGradient Print "
    "Reshape Slice SplitV Squeeze StopGradient StridedSlice Unpack".split()
)
#: Kernels that do so when they find nothing to do, as in a sum over no axis.
IDLE_VIEWS = frozenset(
    "AddN All Any Cast ConcatV2 Conj ConjugateTranspose Max Mean Min MirrorPad Pack Pad PadV2 Prod Real ReverseV2 "
    "Sum Tile Transpose".split()
)

SHAPE_READERS = frozenset(
    "Shape ShapeN Size Rank ZerosLike OnesLike VariableShape IsVariableInitialized VarIsInitializedOp".split()
)
RESOURCE_READERS = frozenset({"ReadVariableOp", "ResourceGather", "ResourceGatherNd"})
#: Every op that changes a variable, and two kinds among them.
WRITER = re.compile(
    r"Assign|(Resource)?((Sparse)?Apply[A-Z]|Scatter(Nd)?(Add|Div|Max|Min|Mul|Sub|Update)|CountUpTo|StridedSliceAssign)"
)
OPTIMIZER_KERNEL = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]")
INCREMENT = re.compile(r"Assign(Add|Sub)|(Resource)?Scatter(Nd)?(Add|Sub)")

#: Some of these count as stateless, but all reach outside the graph.
OUTSIDE = re.compile(r".*(PyFunc|File|Queue|Table|Reader|Barrier|Save|Restore|MergeV2Checkpoints|Debug)")

GRADIENT_SCOPE = re.compile(r"(^|/)(gradients|gradient_tape)(_\d+)?/")


def is_gradient(op: Op) -> bool:
    return graphs.forward_op(op) is not None or bool(GRADIENT_SCOPE.search(op.name))


def writes_resource(op_type: str) -> bool:
    return bool(WRITER.match(op_type)) and (op_type.startswith("Resource") or op_type.endswith("VariableOp"))


def has_side_effects(graph: Graph, op_type: str) -> bool:
    only_looks = op_type in VARIABLES or op_type in SHAPE_READERS or op_type in RESOURCE_READERS
    return not only_looks and graphs.is_stateful(graph, op_type)
