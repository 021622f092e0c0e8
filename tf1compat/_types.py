"""Names for the TensorFlow objects that flow through the code. For annotations only: no `isinstance`, no TensorFlow.

Each protocol lists the members that we use most, so that mypy checks those. `__getattr__` admits the rest.
"""

from typing import TYPE_CHECKING, Any, Callable, List, Sequence, Union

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

    apply_gradients: Callable[..., Any]


#: What one fetch comes to.
Element = Union[Op, Tensor]
#: Whatever `tf.convert_to_tensor` takes.
TensorLike = Any
#: Whatever `Session.run` takes as its first argument: elements, variables or their names, in any nest.
Fetches = Any
#: Whatever it takes as `feed_dict`, None included.
Feeds = Any
