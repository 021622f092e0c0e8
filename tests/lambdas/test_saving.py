"""A Lambda whose source was repaired opens again, here and without tf1compat."""

import json

import pytest

from tests.old_keras.support import needs_real_keras
from tests.support import needs_keras2, python
from tf1compat import _neighbours

_FUNCTIONS = """
import numpy as np
def scaled(by):
    def function(x, mask=None, *more, **options):
        rows, table = [1, 0], np.array([[2, 3], [4, 5]])
        table[0, 0] = by
        return x * int(table[rows][1, 0]) + len("%d" % by) + (0 if rows == [] else 1)
    return function
closed = scaled(10)
plain = lambda x: x + 1
looping = lambda x, range=3: sum([x * i for i in xrange(range)])
dividing = lambda x: x / 2. + 7 / 2
"""
#: For x = 2. Python 2 makes 3 of 7 / 2.
_EXPECTED = {"closed": 23, "plain": 3, "looping": 6, "dividing": 4.5}

_LOADS_PLAINLY = """
import base64, json, marshal, sys, types, numpy
def cell(value): return (lambda: value).__closure__[0]
results = {}
for name, (code, defaults, closure) in json.loads(sys.argv[1]).items():
    code, closure = marshal.loads(base64.b64decode(code)), tuple(map(cell, closure or ()))
    names = {"np": numpy, "__builtins__": __builtins__}
    results[name] = float(types.FunctionType(code, names, None, tuple(defaults or ()), closure)(2))
assert "tf1compat" not in sys.modules
print(json.dumps(results))
"""


def _functions(python2):
    names = {"__name__": "gone"}
    exec(_neighbours.compile_source(_FUNCTIONS.encode(), "gone.py", python2), names)
    return {name: names[name] for name in _EXPECTED}, {**_EXPECTED, **({"dividing": 4} if python2 else {})}


@pytest.fixture(params=[pytest.param("keras", marks=needs_real_keras), pytest.param("tf.keras", marks=needs_keras2)])
def keras(request, tf1):
    from tf1compat import restored

    keras = restored.keras if request.param == "keras" else tf1.keras
    yield keras
    keras.backend.clear_session()


@pytest.mark.parametrize("python2", [False, True])
def test_it_opens_here_and_is_saved_again(keras, python2):
    import numpy as np

    functions, expected = _functions(python2)
    for name, function in functions.items():
        model = keras.Sequential([keras.layers.Lambda(function, input_shape=(1,))])
        for _ in range(2):
            model = keras.models.model_from_json(model.to_json(), {"np": np})
        assert model.predict(np.array([[2.0]])) == expected[name]


@pytest.mark.process
@pytest.mark.parametrize("python2", [False, True])
def test_it_opens_without_us(keras, python2):
    functions, expected = _functions(python2)
    dumps = {name: keras.layers.Lambda(function).get_config()["function"] for name, function in functions.items()}
    run = python("-c", _LOADS_PLAINLY, json.dumps(dumps))
    assert json.loads(run.stdout or "null") == expected, run.stderr
