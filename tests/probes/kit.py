"""What probes share. A probe is plain TensorFlow 1.15 code, which runs on the real thing and on the view.

A module of this package holds functions `probe_*(tf)`. Each starts in a fresh graph and returns a nest of arrays,
numbers and strings. scripts/record_probes.py stores what 1.15 returns, and tests/test_probes.py compares.
A module may also make probes from a table, as `PROBES = {name: function}`.
"""

import importlib
import pkgutil
import zlib
from pathlib import Path

import numpy as np

RECORDED = Path(__file__).parent / "recorded"


def areas():
    return [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name != "kit"]


def probes(area):
    module = importlib.import_module(f"{__package__}.{area}")
    found = {name[len("probe_") :]: value for name, value in vars(module).items() if name.startswith("probe_")}
    return {**found, **getattr(module, "PROBES", {})}


def options(needs=None, rtol=None, atol=None):
    """Marks a probe as needing "keras" (Keras 2), or as needing wider tolerances."""

    def mark(probe):
        vars(probe).update({key: value for key, value in dict(needs=needs, rtol=rtol, atol=atol).items() if value})
        return probe

    return mark


def module(tf, path):
    """Imports `tensorflow.<path>` from whichever TensorFlow the probe was given."""
    return importlib.import_module(f"{tf.__name__}.{path}")


def data(*shape, seed=0, dtype="float32"):
    return np.asarray(np.random.RandomState(seed).randn(*shape)).astype(dtype)


def initialize(tf, session):
    """Runs the initializers, then gives each trainable variable values that depend on its name alone."""
    session.run([tf.global_variables_initializer(), tf.local_variables_initializer(), tf.tables_initializer()])
    values = {}
    for variable in tf.trainable_variables():
        random = np.random.RandomState(zlib.crc32(variable.op.name.encode()))
        values[variable.initializer.inputs[1]] = random.uniform(-0.5, 0.5, variable.shape.as_list())
    session.run([variable.initializer for variable in tf.trainable_variables()], values)


def trace(tf, outputs, feed=None, wrt=()):
    """Values of a nest of tensors, their gradients to `wrt` and the trainable variables, and the variables' names."""
    outputs = [tf.convert_to_tensor(output) for output in tf.nest.flatten(outputs)]
    sources = [*wrt, *tf.trainable_variables()]
    # Uneven weights, so that gradients through a softmax or a normalization do not cancel.
    weighted = [
        tf.reduce_sum(tf.cast(output, tf.float32) * tf.reshape(_weights(tf, tf.size(output)), tf.shape(output)))
        for output in outputs
        if output.dtype.is_floating
    ]
    gradients = tf.gradients(weighted, sources) if weighted and sources else []
    with tf.Session() as session:
        initialize(tf, session)
        values, found = session.run([outputs, [tf.convert_to_tensor(g) for g in gradients if g is not None]], feed)
    return {
        "values": values,
        "gradients": [None if gradient is None else found.pop(0) for gradient in gradients],
        "variables": [[variable.op.name, variable.shape.as_list()] for variable in tf.global_variables()],
        "trainable": [variable.op.name for variable in tf.trainable_variables()],
    }


def _weights(tf, count):
    return tf.cos(tf.cast(tf.range(count), tf.float32))


def plain(value):
    """A nest as JSON holds it."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (np.ndarray, np.generic)):
        return plain(value.tolist())
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if isinstance(value, complex):
        return plain([value.real, value.imag])
    if isinstance(value, float):
        return float(f"{value:.7g}")
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _is_blank(value):
    if isinstance(value, (dict, list)):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or (type(value) in (int, float) and (value == 0 or value != value))


def proves_nothing(result):
    """Whether a plain result, or a `trace` in it, holds only null, zero and NaN, which broken code gives too."""

    def has_blank_trace(value):
        if isinstance(value, dict) and "trainable" in value and "values" in value:
            return bool(value["values"]) and _is_blank(value["values"])
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        return any(map(has_blank_trace, parts))

    return _is_blank(result) or has_blank_trace(result)


def assert_same(got, want, rtol, atol, where="result"):
    if isinstance(want, dict):
        assert isinstance(got, dict) and sorted(got) == sorted(want), f"{where}: got {got!r}, want {want!r}"
        for key in want:
            assert_same(got[key], want[key], rtol, atol, f"{where}.{key}")
    elif isinstance(want, list):
        assert isinstance(got, list) and len(got) == len(want), f"{where}: got {got!r}, want {want!r}"
        for index, (one, other) in enumerate(zip(got, want)):
            assert_same(one, other, rtol, atol, f"{where}[{index}]")
    elif isinstance(want, float) and isinstance(got, float):
        close = got == want or (got != got and want != want) or abs(got - want) <= atol + rtol * min(abs(want), 1e300)
        assert close, f"{where}: got {got!r}, want {want!r}"
    else:
        assert got == want, f"{where}: got {got!r}, want {want!r}"
