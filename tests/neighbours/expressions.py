"""Evaluates data/expressions.txt. The recorder runs this in the old environment, where tf1compat is not installed."""

import os
import warnings

MODULES = """array base64 cgi collections distutils.dir_util distutils.spawn distutils.util distutils.version fractions
    imp importlib inspect io json numpy pickle pipes random scipy.integrate scipy.interpolate scipy.linalg scipy.misc
    scipy.ndimage scipy.optimize scipy.signal scipy.sparse.linalg scipy.spatial.distance scipy.special scipy.stats
    threading time xml.etree.cElementTree""".split()
DATA = os.path.join(os.path.dirname(__file__), "data")


def read():
    with open(os.path.join(DATA, "expressions.txt")) as lines:
        return [line.strip() for line in lines if not line.startswith("#")]


def plain(value):
    """`value` as JSON, with its type."""
    if isinstance(value, type):
        return value.__name__.rstrip("_")
    if hasattr(value, "dtype") and hasattr(value, "shape"):
        return {"dtype": value.dtype.name, "shape": list(value.shape), "values": plain(value.tolist())}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": plain(list(value))}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    return value if isinstance(value, (type(None), int, float, str)) else repr(value)


def evaluate(expression, folder, load, compile_source):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for name in MODULES:
            load(name)
        namespace = {name.partition(".")[0]: load(name.partition(".")[0]) for name in MODULES}
        np = namespace["np"] = namespace["numpy"]
        draws = np.random.RandomState(0)
        namespace.update(folder=folder, grid=np.arange(6).reshape(2, 3), ragged=[[1, 2], [3]])
        namespace.update(noise=draws.rand(2, 4), picture=draws.randn(6, 5, 3).astype("float32"))
        try:
            exec(compile_source(f"result = {expression}"), namespace)
        except (OSError, TypeError, ValueError) as error:
            return {"raises": type(error).__name__}
    return plain(namespace["result"])
