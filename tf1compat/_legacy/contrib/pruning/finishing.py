"""Training with slim's loop, and the frozen graph that comes of it."""

from typing import Any, Callable, List

from tf1compat._backend import tf
from tf1compat._legacy.contrib import slim
from tf1compat._legacy.stored import graphs
from tf1compat._types import Element, Message, Session
from tf1compat.errors import InvalidValueError


def train(
    train_op: Element,
    logdir: str,
    mask_update_op: Element,
    train_step_fn: Callable[..., Any] = slim.learning.train_step,
    *args: Any,
    **kwargs: Any,
) -> float:
    """The other arguments are those of `slim.learning.train`."""

    def step_and_prune(session: Session, *rest: Any) -> Any:
        outcome = train_step_fn(session, *rest)
        session.run(mask_update_op)
        return outcome

    return slim.learning.train(train_op, logdir, step_and_prune, *args, **kwargs)


def graph_def_from_checkpoint(checkpoint_dir: str, output_node_names: List[str]) -> Message:
    path = tf.train.latest_checkpoint(checkpoint_dir)
    if not path:
        raise InvalidValueError(f"There is no checkpoint in {checkpoint_dir}.")
    with tf.Session(graph=tf.Graph()) as session:
        graphs.import_meta_graph(f"{path}.meta", clear_devices=True).restore(session, path)
        return tf.graph_util.convert_variables_to_constants(session, session.graph_def, output_node_names)


def strip_pruning_vars_fn(input_graph_def: Message, output_node_names: List[str]) -> Message:
    """Each product of a mask and its weights becomes one constant."""
    result = tf.GraphDef.FromString(input_graph_def.SerializeToString())
    products = [node for node in result.node if node.op == "Mul" and "masked_weight" in node.name]
    with tf.Session(graph=tf.Graph()) as session:
        graphs.import_graph_def(input_graph_def, name="")
        for node, values in zip(products, session.run([f"{node.name}:0" for node in products])):
            stored = {"dtype": node.attr["T"], "value": tf.AttrValue(tensor=tf.make_tensor_proto(values))}
            node.CopyFrom(tf.NodeDef(name=node.name, op="Const", attr=stored))
    return tf.graph_util.extract_sub_graph(result, output_node_names)
