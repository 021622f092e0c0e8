"""Keras optimizers in graphs that sessions run."""

from collections import defaultdict
from typing import Callable, Dict, List, Sequence

from tf1compat import errors
from tf1compat._backend import graphs, optimizers, tf
from tf1compat._graph.accesses import handles, written_variables
from tf1compat._graph.flow import Flow
from tf1compat._graph.functions import Library
from tf1compat._graph.ops import SWITCHES
from tf1compat._train.state import nested_optimizers
from tf1compat._types import Op, Optimizer, Variable

_EQUIVALENTS = {
    "Adadelta": "tf.train.AdadeltaOptimizer",
    "Adagrad": "tf.train.AdagradOptimizer",
    "Ftrl": "tf.train.FtrlOptimizer",
    "RMSprop": "tf.train.RMSPropOptimizer",
    "SGD": "tf.train.GradientDescentOptimizer or tf.train.MomentumOptimizer",
}


def require_usable(opt: Optimizer, variables: Sequence[Variable]) -> None:
    """Raises unless the Keras optimizer can train `variables` in the default graph."""
    graph = tf.get_default_graph()
    nested = nested_optimizers(opt)
    equivalent = _EQUIVALENTS.get(type(nested[-1]).__name__, "tf.train.AdamOptimizer")
    if len(nested) > 1 or getattr(opt, "loss_scale_factor", None) is not None:
        cause = "scales the loss in a training loop of its own"
        equivalent += " inside tf.train.experimental.MixedPrecisionLossScaleOptimizer"
    elif not hasattr(opt, "apply_gradients"):
        cause = "has no apply_gradients"
    elif optimizers.clips_only_in_minimize(opt):
        cause = "would ignore its clipping options here (use transform_grads)"
    elif any(map(optimizers.is_ref_variable, variables)):
        cause = "trains only resource variables (make them with use_resource=True)"
    elif not graph.building_function and any(optimizers.graph_of(v) is not graph for v in optimizers.keras_state(opt)):
        cause = "was made outside the loss's graph"
    else:
        return
    raise errors.InvalidTypeError(f"The Keras optimizer {type(opt).__name__} {cause}. Use {equivalent}.")


def in_program_order(build: Callable[[], object]) -> Op:
    """An op that runs the assignments that `build` makes, with each variable's accesses in the order written.

    Newer Keras optimizers count on `tf.function` for this, and in a session would do nothing.
    """
    graph = tf.get_default_graph()
    known = len(graph.get_operations())
    build()
    flow, library = Flow(), Library(graph)
    last_write: Dict[Op, List[Op]] = defaultdict(list)
    reads_since: Dict[Op, List[Op]] = defaultdict(list)
    writes = []
    for op in graph.get_operations()[known:]:
        if op.type in SWITCHES or op.type == "Identity":
            continue
        written = written_variables(op, library)
        for variable in dict.fromkeys(variable for _, variable in handles(op)):
            for earlier in last_write[variable] + (reads_since[variable] if variable in written else []):
                graphs.add_control_input(op, flow.finished(earlier))
            if variable in written:
                last_write[variable], reads_since[variable] = [op], []
            else:
                reads_since[variable].append(op)
        if written:
            writes.append(op)
    return tf.group(*map(flow.finished, writes))
