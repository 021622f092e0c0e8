"""With oneDNN, TensorFlow fuses a convolution, batch norm and tanh or sigmoid into one op that has no kernel."""

import functools
import weakref
from typing import MutableMapping, Tuple

from tf1compat import _patches
from tf1compat._backend import tf
from tf1compat._backend.session import BaseSession
from tf1compat._types import Graph, Op, Session

ACTIVATIONS = ("Sigmoid", "Tanh")
#: Pruned before the fusing.
PASS_ON = ("Identity", "StopGradient")


def _keep_apart(activation: Op) -> None:
    before = activation.inputs[0].op
    while before.type in PASS_ON:
        before = before.inputs[0].op
    if before.type.startswith("FusedBatchNorm") and not before.get_attr("is_training"):
        if "_grappler_do_not_remove" not in before.node_def.attr:
            before._set_attr("_grappler_do_not_remove", tf.AttrValue(b=True))


def prevent() -> None:
    extend = BaseSession._extend_graph
    #: A graph's version when it was last looked at, and its number of ops.
    seen: MutableMapping[Graph, Tuple[int, int]] = weakref.WeakKeyDictionary()

    @functools.wraps(extend)
    def look_and_extend(session: Session) -> None:
        graph = session.graph
        version, count = seen.get(graph, (0, 0))
        if version != graph.version:
            version, ops = graph.version, graph.get_operations()
            for op in ops[count:]:
                if op.type in ACTIVATIONS:
                    _keep_apart(op)
            seen[graph] = version, len(ops)
        extend(session)

    _patches.replace("fusion", BaseSession, "_extend_graph", look_and_extend)
