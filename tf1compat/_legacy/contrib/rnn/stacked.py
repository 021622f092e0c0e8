"""Stacks of bidirectional layers, in which each layer sees both directions of the one below."""

from typing import Any, Callable, Dict, List, Optional, Tuple

from tf1compat import errors
from tf1compat._backend import tf

_Result = Tuple[Any, Any, Any]


def _per_layer(cells_fw: Any, cells_bw: Any, states_fw: Any, states_bw: Any) -> List[Dict[str, Any]]:
    """The arguments that differ from layer to layer."""
    given = dict(cells_fw=cells_fw, cells_bw=cells_bw, initial_states_fw=states_fw, initial_states_bw=states_bw)
    for name, values in given.items():
        if values is None and name.startswith("initial"):
            given[name] = [None] * len(cells_fw)
        elif not isinstance(values, list) or not values or len(values) != len(cells_fw):
            raise errors.InvalidValueError(
                f"{name} must be a list with one item for each layer, but it is {values!r}.\n"
                "Give both directions the same number of layers, one at least."
            )
    keywords = ("cell_fw", "cell_bw", "initial_state_fw", "initial_state_bw")
    return [dict(zip(keywords, layer)) for layer in zip(*given.values())]


def _stack(run_layer: Callable[..., _Result], layers: List[Dict[str, Any]], sequence: Any, scope: Any) -> _Result:
    states = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for depth, arguments in enumerate(layers):
            with tf.variable_scope(f"cell_{depth}"):
                sequence, *both = run_layer(inputs=sequence, **arguments)
            states.append(both)
    forward, backward = zip(*states)
    return sequence, forward, backward


def stack_bidirectional_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> _Result:
    """Runs over a list of steps. Returns the top outputs, and each layer's final states forward and backward."""

    def run_layer(**arguments: Any) -> _Result:
        here = tf.get_variable_scope()
        return tf.nn.static_bidirectional_rnn(dtype=dtype, sequence_length=sequence_length, scope=here, **arguments)

    return _stack(run_layer, _per_layer(cells_fw, cells_bw, initial_states_fw, initial_states_bw), inputs, scope)


def stack_bidirectional_dynamic_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: Optional[int] = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> _Result:
    """As `stack_bidirectional_rnn`, over a tensor."""
    loop = dict(parallel_iterations=parallel_iterations, swap_memory=swap_memory, time_major=time_major)

    def run_layer(**arguments: Any) -> _Result:
        both, states = tf.nn.bidirectional_dynamic_rnn(
            dtype=dtype, sequence_length=sequence_length, **loop, **arguments
        )
        return tf.concat(both, 2), states[0], states[1]

    return _stack(run_layer, _per_layer(cells_fw, cells_bw, initial_states_fw, initial_states_bw), inputs, scope)
