"""The Python stack under which an op or a variable was made."""

from typing import List, Tuple, Union

from tf1compat._backend import optimizers
from tf1compat._types import Op, Variable

#: File, line and function.
Frame = Tuple[str, int, str]


def frames_of(made: Union[Op, Variable]) -> List[Frame]:
    """Outermost first. Empty for an eager variable."""
    if optimizers.is_variable(made):
        made = made.initializer
    return [(frame[0].replace("\\", "/"), frame[1], frame[2]) for frame in getattr(made, "traceback", None) or ()]
