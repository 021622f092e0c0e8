"""Makes up calls of a function, and says what they come to."""

import itertools
import random
import re

import numpy as np

from drift_survey import arguments
from drift_survey.examples import EXAMPLES

# Any other op with state may wait, draw or write, so a graph that holds one is built but not run.
_HARMLESS = re.compile("Assert|CheckNumerics|TensorArray|Var|(Read|Assign)Variable|Temporary|Stack|ResourceGather")
_GUESSES = 50


def _text(path, values):
    return f"tf.{path}({', '.join(f'{name}={value}' for name, value in values.items())})"


def _builds(tf, call):
    with tf.Graph().as_default():
        try:
            eval(call, arguments.namespace(tf))
        except Exception:
            return False
    return True


def invent(tf, path, parameters):
    """A call that builds, then that call with each awkward argument in turn. Empty if no guess builds."""
    named = [parameter.partition("=") for parameter in parameters if parameter[0] not in "*_"]
    required = [name for name, _, default in named if not default]
    # A parameter with two spellings has a default, though one of them must be given.
    leading = [name for name, _, default in named[: len(required) + 2] if default in ("", "None") and name != "name"]
    seeded = random.Random(path)
    tries = itertools.chain(*(arguments.guesses(names, seeded, _GUESSES) for names in (required, leading)))
    tries = [EXAMPLES[path]] if path in EXAMPLES else tries
    distinct = {_text(path, guess): guess for guess in tries}
    base = next((guess for call, guess in distinct.items() if _builds(tf, call)), None)
    if base is None:
        return []
    calls = [_text(path, base)]
    for name, _, default in named:
        if name in base:
            variants = arguments.awkward(base[name])
        elif default == "None" and name != "seed":
            choices = arguments.plausible(name) or []
            good = next((text for text in choices if _builds(tf, _text(path, {**base, name: text}))), None)
            variants = [good, *arguments.awkward(good)] if good else []
        else:
            variants = arguments.awkward(default)
        calls += [_text(path, {**base, name: variant}) for variant in variants]
    # Operands must mostly agree in type and rank, so also change alike all those that are alike.
    for text in sorted({text for text in base.values() if list(base.values()).count(text) > 1}):
        for variant in arguments.awkward(text):
            calls.append(_text(path, {name: variant if value == text else value for name, value in base.items()}))
    return list(dict.fromkeys(calls))


def _used(tf, made):
    """What shows an object at work."""
    if hasattr(made, "log_prob"):
        return [made.log_prob(0.5), made.batch_shape]
    if hasattr(made, "to_dense") and hasattr(made, "matmul"):
        return made.to_dense()
    if hasattr(made, "minimize"):
        variable = tf.Variable([1.0, 2.0])
        with tf.control_dependencies([made.minimize(tf.reduce_sum(variable * variable))]):
            return variable.read_value()
    if hasattr(made, "get_config") and not hasattr(made, "build"):
        return made([2, 3])
    return made


def _parts(tf, made):
    if isinstance(made, tf.SparseTensor):
        return ["sparse", made.indices, made.values, made.dense_shape]
    if isinstance(made, tf.RaggedTensor):
        return ["ragged", made.flat_values, *made.nested_row_splits]
    if isinstance(made, tf.Variable):
        return [tf.convert_to_tensor(made)]
    if isinstance(made, (list, tuple)):
        return [part for item in made for part in _parts(tf, item)]
    return [made]


def _static(tf, part):
    if isinstance(part, tf.Tensor):
        return [part.dtype.base_dtype.name, None if part.shape.ndims is None else part.shape.as_list()]
    is_plain = isinstance(part, (type(None), bool, int, float, str, tf.TensorShape, tf.Dimension, tf.DType))
    return str(part) if is_plain else "object"


def _value(fetched):
    values = np.asarray(fetched)
    if values.dtype.kind == "c":
        values = np.stack([values.real, values.imag], -1)
    numbers = values.dtype.kind in "fiub"
    head = values.ravel()[:200].tolist()
    return {"shape": values.shape, "items": [float(item) if numbers else repr(item) for item in head]}


def _failure(error, stage):
    """The error's classes, short of ours and TensorFlow's private ones, which no old `except` clause names."""
    classes = [kind.__name__ for kind in type(error).__mro__[:-2] if not kind.__module__.startswith("tf1compat")]
    # Later releases put a traceback before the message of a failed run.
    lines = [line for line in str(error).partition("\n\t [[")[0].splitlines() if line.strip()] or [""]
    message = lines[-1] if stage == "run" else lines[0]
    return {"error": classes, "stage": stage, "message": message[:160]}


def outcome(tf, call):
    """What a call builds in a graph of its own, and what that evaluates to."""
    with tf.Graph().as_default() as graph:
        try:
            made = eval(call, arguments.namespace(tf))
            # A metric's value races with its update, which gives the new value.
            parts = _parts(tf, made[1] if call.startswith("tf.metrics.") else _used(tf, made))
        except Exception as error:
            return _failure(error, "build")
        found = {"static": [_static(tf, part) for part in parts]}
        tensors = [part for part in parts if isinstance(part, tf.Tensor)]
        fetches = [tensor for tensor in tensors if tensor.dtype not in (tf.resource, tf.variant)]
        stateful = [op.type for op in graph.get_operations() if op.op_def.is_stateful]
        if fetches and all(map(_HARMLESS.match, stateful)):
            try:
                found["values"] = [_value(value) for value in _evaluate(tf, fetches)]
            except Exception as error:
                return _failure(error, "run")
    return found


def _evaluate(tf, fetches):
    config = tf.ConfigProto(inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    config.graph_options.optimizer_options.opt_level = -1
    with tf.Session(config=config) as session:
        for variables in filter(None, [tf.global_variables(), tf.local_variables()]):
            session.run([variable.initializer for variable in variables])
        return session.run(fetches)
