"""Names for the TensorFlow objects that flow through the code. For annotations only: no `isinstance`, no TensorFlow.

Each protocol lists the members that we use most, so that mypy checks those. `__getattr__` admits the rest.
"""

from typing import TYPE_CHECKING, Any, Callable, List, Sequence, Tuple, Union

if TYPE_CHECKING:
    from typing import Protocol
else:
    Protocol = object  # Python 3.7 has none.


class _Open(Protocol):
    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


class Graph(_Open, Protocol):
    version: int
    get_operations: Callable[[], List["Op"]]
    get_operation_by_name: Callable[[str], "Op"]


class Op(_Open, Protocol):
    name: str
    type: str
    graph: Graph
    inputs: Sequence["Tensor"]
    outputs: List["Tensor"]
    control_inputs: List["Op"]


class _Value(_Open, Protocol):
    name: str
    op: Op
    graph: Graph

    def __getitem__(self, index: object) -> "Tensor": ...
    def __neg__(self) -> "Tensor": ...
    def __add__(self, other: object) -> "Tensor": ...
    def __radd__(self, other: object) -> "Tensor": ...
    def __sub__(self, other: object) -> "Tensor": ...
    def __rsub__(self, other: object) -> "Tensor": ...
    def __mul__(self, other: object) -> "Tensor": ...
    def __rmul__(self, other: object) -> "Tensor": ...
    def __truediv__(self, other: object) -> "Tensor": ...
    def __rtruediv__(self, other: object) -> "Tensor": ...
    def __floordiv__(self, other: object) -> "Tensor": ...
    def __mod__(self, other: object) -> "Tensor": ...
    def __pow__(self, other: object) -> "Tensor": ...
    def __lt__(self, other: object) -> "Tensor": ...
    def __le__(self, other: object) -> "Tensor": ...
    def __gt__(self, other: object) -> "Tensor": ...
    def __ge__(self, other: object) -> "Tensor": ...


class Tensor(_Value, Protocol):
    value_index: int
    consumers: Callable[[], List[Op]]


class Variable(_Value, Protocol):
    initializer: Op
    trainable: bool


class Session(_Open, Protocol):
    graph: Graph


class Message(_Open, Protocol):
    """A protocol buffer: a GraphDef, a NodeDef, a ConfigProto."""

    SerializeToString: Callable[..., bytes]


class Optimizer(_Open, Protocol):
    """One of `tf.train` or of Keras."""

    @property
    def apply_gradients(self) -> Callable[..., Any]: ...


class Dataset(_Open, Protocol):
    """One of `tf.data`."""

    with_options: Callable[..., "Dataset"]


class Tape(_Open, Protocol):
    """A `tf.GradientTape`."""

    jacobian: Callable[..., Any]


class VariableScope(_Open, Protocol):
    name: str


class DType(_Open, Protocol):
    name: str


class Shape(_Open, Protocol):
    """A `tf.TensorShape`."""

    as_list: Callable[[], List[Any]]


class Layer(_Open, Protocol):
    """One of Keras or of `tf.layers`. Cells and models are layers too."""

    name: str
    trainable_weights: List[Variable]

    def __call__(self, *args: object, **kwargs: object) -> "Fetches": ...


#: What one fetch comes to.
Element = Union[Op, Tensor]
#: A gradient, which may also be `IndexedSlices` or None, and its variable.
Pair = Tuple[Any, Variable]
#: What `apply_gradients` returns: an op, a variable or nothing, by the optimizer and the mode.
Applied = Any
#: Whatever `tf.convert_to_tensor` takes.
TensorLike = Any
#: Lists, tuples and dicts of anything, to any depth, or one such thing alone.
Nest = Any
#: Whatever `Session.run` takes as its first argument: elements, variables or their names, in any nest.
Fetches = Any
#: Whatever it takes as `feed_dict`, None included.
Feeds = Any
#: What it returns: arrays, in the nest of the fetches.
Results = Any
