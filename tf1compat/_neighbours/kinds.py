"""Names for what flows through this package. For annotations only: no NumPy is imported to define them."""

from typing import TYPE_CHECKING, Any, Callable, Dict

if TYPE_CHECKING:
    from fissix.pytree import Base as Concrete
    from numpy import ndarray as Array
    from numpy.typing import ArrayLike, DTypeLike
    from PIL.Image import Image as Picture
else:
    Array = ArrayLike = Concrete = DTypeLike = Picture = Any

__all__ = ["Array", "ArrayLike", "Concrete", "DTypeLike", "Picture"]

#: A function that is passed on with whatever arguments it is given.
Function = Callable[..., Any]
#: Tells the ledger of repairs what an adapter did.
Note = Callable[[str], None]
#: A module's or a class's variables.
Namespace = Dict[str, Any]
#: Gives an attribute's old value for an object that it concerns, and otherwise None.
Getter = Callable[[Any], object]
#: A DataFrame, a Series or an Index of pandas.
Table = Any
#: A path, or an open file.
File = Any
#: An integer or a float, of Python or of NumPy.
Number = Any
#: Whatever the caller passed, on its way to the real function.
Argument = Any
#: Either side of an operator in the user's code.
Operand = Any
