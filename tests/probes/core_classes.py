"""Shapes, Dimensions, tensors and operations as Python objects."""

import copy
import functools
import inspect
import pickle
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

from tests.probes import kit


def outcomes(lines, **names):
    """What each expression gives, as text, or the built-in class of error that would catch what it raises."""
    found = {}
    for line in filter(None, map(str.strip, lines.replace("\n", ";").split(";"))):
        expression, _, expected_error = line.partition(" raises ")
        try:
            found[line] = repr(eval(expression, {"np": np, **names}))
        except eval(expected_error or "()"):
            found[line] = "raised"
    return found


def _shapes(tf):
    x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])
    return dict(tf=tf, x=x, s=x.shape, t=y.shape, D=tf.Dimension, S=tf.TensorShape)


def probe_sizes(tf):
    lines = """
        D(4.0); D(True); D(False); D("4"); D(b"4"); D(np.float32(4)); D(np.bool_(True)); D(np.array(4.0))
        D(np.array([4])); D(4.5) raises ValueError; D("four") raises ValueError; D(-1.0) raises ValueError
        D(float("nan")) raises ValueError; D(tf.float32) raises TypeError; D([4]) raises TypeError
        D(tf.constant(4)) raises TypeError; S(4.0); S([None, 8 / 2, True]); S(np.array([2.0, 3.0]))
        S("12") raises TypeError; S([2.5]) raises ValueError; S(range(2)); S(S([1, None]).as_proto())
        s[1] * 2.0; 2.0 * s[1]; s[1] + 1.0; s[1] // 2.0; s[1] % 2.0; 6.0 - s[1]; s[1] > 1.0; s[1] * 0.5 raises TypeError
        s[1] == 2.0; s[1] != 2.0; s[1] == "2"; s[1] == 2.5; s[0] == 2.0; isinstance(s[1] * tf.constant(2), tf.Tensor)
        tf.placeholder(tf.float32, [True, 2.0]).shape; tf.zeros([2.0, True]).shape; tf.ones([np.float64(3)]).shape
        tf.constant(1.0, shape=[2.0]).shape; tf.TensorSpec([2.0]).shape; s.is_compatible_with([3.0, 2.0])
    """
    return outcomes(lines, **_shapes(tf))


def probe_unknown_sizes(tf):
    lines = """
        s == t; s != t; s == s; s != s; s == [None, 2]; [None, 2] == s; s != (None, 2); s == s.as_list(); s == S(s)
        s[:1] == s[:1]; s[:1] == t[:1]; s[1:] == t[1:]; s == [s[0], 2]; s == [t[0], 2]; s == S([s[0], 2])
        s == s[:1].concatenate([2]); s == s.merge_with(t); s == x.get_shape(); s == tf.identity(x).shape
        s in [t]; s in [t, s]; list(s) == list(s); list(s) == list(t); s.dims == s.dims; s == [3, 2]; s != [None]
        S(None) == S(None); S(None) == s; s == None; s != "text"; s == "text"; S([1, 2]) == "12"; S([]) == S([])
        S(None) != s raises ValueError; s != S(None) raises ValueError; s != None raises ValueError
        bool(s[0]); bool(D(0)); not s[0]; s[0] or 5; all(s); bool(S(None)); bool(S([])); s[0] == s[0]; s[0] != s[0]
        tf.TensorSpec([None]) == tf.TensorSpec([None]); s[::-1]; s[5:]; S(None)[:2]
    """
    return outcomes(lines, **_shapes(tf))


def probe_tensor_class(tf):
    class Symbol(tf.Tensor):
        def __init__(self):
            pass

    lines = """
        type(x) is tf.Tensor; type(x + 1) in (tf.Tensor,); type(x).__name__; str(type(x)); isinstance(1, tf.Tensor)
        type(copy.copy(x)) is tf.Tensor; type(tf.Variable(1.0).value()) is tf.Tensor; isinstance(x, Symbol)
        isinstance(Symbol(), tf.Tensor); issubclass(Symbol, tf.Tensor); isinstance(tf.Variable(1.0), tf.Tensor)
        pickle.loads(pickle.dumps(tf.Tensor)) is tf.Tensor; tf.Tensor(x.op, 0, tf.float32).name
    """
    names = dict(_shapes(tf), Symbol=Symbol, copy=copy, pickle=pickle)
    with mock.patch.object(tf.Tensor, "__str__", lambda tensor: "patched"):
        patched = str(names["x"])
    return [outcomes(lines, **names), patched, str(names["x"])]


def probe_eager_tensors_are_tensors(tf):
    seen = tf.py_function(lambda value: isinstance(value, tf.Tensor), [tf.constant(1.0)], tf.bool)
    with tf.Session() as session:
        return session.run(seen)


def probe_shape_written_to_the_dict(tf):
    x = tf.placeholder(tf.float32, [1, 2])
    vars(x)["_shape_val"] = tf.TensorShape([None, 2])
    loosened = x.shape.as_list()
    x.set_shape([1, 2])
    return [loosened, x.shape.as_list()]


def probe_operation_from_node_def(tf):
    x, graph = tf.constant([1.0, -2.0]), tf.get_default_graph()
    node = tf.NodeDef(name="turned", op="Neg", attr={"T": tf.AttrValue(type=tf.float32.as_datatype_enum)})
    op = tf.Operation(node, graph, [x])
    lines = """
        tf.Operation("Neg", graph) raises TypeError; tf.Operation(node, None) raises TypeError
        tf.Operation(node_def=tf.NodeDef(name="idle", op="NoOp"), g=graph).type
        tf.Operation(tf.NodeDef(name="-", op="NoOp"), graph) raises ValueError
    """
    with tf.Session() as session:
        return [session.run("turned:0"), type(op) is tf.Operation, outcomes(lines, tf=tf, node=node, graph=graph)]


def probe_resource_variables(tf):
    w = tf.get_variable("w", initializer=[1.0, 2.0], use_resource=True)
    copies = [
        tf.Variable(w.initialized_value() * 2),
        tf.Variable(w.initialized_value() + 1, use_resource=True),
        tf.get_variable("like", initializer=w.initialized_value(), use_resource=True),
    ]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        first = session.run(copies)
        session.run(w.assign([5.0, 6.0]))
        return [first, session.run(w.initialized_value())]


def probe_uneven_feeds(tf):
    x, y = tf.placeholder(tf.float32, name="x"), tf.placeholder(tf.int32)
    steps = tf.Variable(0)
    objects = np.empty(2, object)
    objects[:] = [np.array([1.0]), np.array([[2.0]])]
    lines = """
        fed([one, 2.0]); fed([2.0, one]); fed((one, np.float32(2))); fed([[one, 2.0], [3.0, 4.0]]); fed(objects)
        fed([np.array([[1.0]]), 2]); fed([one, one]); fed([np.ones(2), [one, 3.0]]); fed([one, 2.0]); fed([one, 2.0])
        fed([np.ones(2), 2.0]) raises ValueError; fed([[1.0], 2.0]) raises ValueError
        fed([one, np.ones(2)]) raises ValueError; session.run(x + 1, {"x:0": [one, 2.0]}).tolist()
        session.run(y + 1, {y: [np.array([1]), 2]}).tolist()
        session.make_callable(x + 1, [x])([one, 2.0]).tolist(); int(session.run(steps))
    """
    fetches = [x + 1, steps.assign_add(1)]
    with tf.Session() as session:
        session.run(steps.initializer)
        names = dict(session=session, x=x, y=y, steps=steps, one=np.array([1.0]), objects=objects)
        return outcomes(lines, fed=lambda value: session.run(fetches, {x: value})[0].tolist(), **names)


def probe_signatures(tf):
    paths = """
        greater ones shape size zeros fill gather_nd map_fn matmul matrix_diag nn.relu nn.dropout nn.top_k py_function
        random.stateless_uniform sparse_segment_sum quantize custom_gradient nn.embedding_lookup_sparse math.exp
        compat.v2.zeros_like compat.v2.size compat.v2.math.less compat.v2.linalg.diag
    """
    found = {}
    for path in paths.split():
        function = functools.reduce(getattr, path.split("."), tf)
        spec = kit.module(tf, "python.util.tf_inspect").getfullargspec(function)
        found[path] = [str(inspect.signature(function)), repr(tuple(spec)), inspect.isfunction(function)]
    return [found, tf.zeros is kit.module(tf, "python.ops.array_ops").zeros, tf.zeros is tf.compat.v2.zeros]


def probe_unreadable_graph_files(tf):
    lines = """
        meta(b"not_a_field: 1") raises IOError; meta(bytes([255, 254, 7])) raises UnicodeDecodeError
        model("saved_model.pb") raises IOError; model("saved_model.pbtxt") raises IOError
    """

    def meta(content):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.meta").write_bytes(content)
            tf.train.import_meta_graph(f"{folder}/model.meta")

    def model(name):
        with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
            Path(folder, name).write_bytes(b"not_a_field: 1")
            tf.saved_model.loader.load(session, ["serve"], folder)

    return outcomes(lines, meta=meta, model=model)


def probe_private_members_of_ops_and_graphs(tf):
    count = tf.Variable(0)
    increase, parts = tf.assign_add(count, 1), tf.split(tf.placeholder_with_default([1, 2], [2]), 2)
    op, graph = parts[0].op, tf.get_default_graph()
    op._control_inputs += [increase.op]
    before = graph._last_id
    tf.no_op()
    with tf.Session() as session:
        session.run(count.initializer)
        values = [session.run(op._outputs), session.run(count)]
    names = [each.name for each in [*op._inputs, *op._control_inputs]]
    found = graph._get_operation_by_name_unsafe(op.name) is op and op._graph is graph
    return [values, names, found, graph._last_id - before, graph._get_op_def("Split").name]


def probe_ndim_tells_an_array_from_a_tensor(tf):
    def rank(values):
        try:
            return values.ndim
        except AttributeError:
            return "a tensor"

    both = [np.ones([2, 3]), tf.ones([2, 3])]
    return [[hasattr(values, "ndim"), getattr(values, "ndim", -1), rank(values)] for values in both]
