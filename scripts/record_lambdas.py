"""Records functions as Keras saves them, with what the Python that runs this script computes with them.

    python2.7 scripts/record_lambdas.py > tests/lambdas/recorded/python-2.7.json
    python3.7 scripts/record_lambdas.py --keras > tests/lambdas/recorded/tf-keras-1.15.json

Runs on Python 2.7 and 3.5 and up. `--keras` needs TensorFlow 1.15. For a longer comparison, record with a large
`--generated` into another folder, and name that folder in LAMBDA_RECORDS when running tests/lambdas.
"""

import argparse
import base64
import json
import marshal
import random
import sys

INPUTS = [[7, 2], [-7, 2], [0, 3], [2.5, -4]]
#: Each defines `f(x, y)`. One that a Python cannot compile is left out of its record.
WRITTEN = [
    "f = lambda x, y: x / 127.5 - 1.0",
    "f = lambda x, y: x / y",
    "f = lambda x, y: (x / y, x // y, x % y, x ** 2, -x, +x, not x, True / y, 7 / 2)",
    "f = lambda x, y: (~y, y << 2, y >> 1, y & 6, y | 8, y ^ 5)",
    "f = lambda x, y: (1e999, -1e999, -0.0, 2 ** 70, -2 ** 70, 2 ** 40, (1 + 2j).imag, None, u'\\xe9', 'a\\'\\n{}')",
    "f = lambda x, y: x if 0 < x <= 7 != y else y or x and 5",
    "f = lambda x, y: (x in (7, 0), x not in {7, 0}, x is None, x is not None, sorted({x, y}))",
    "f = lambda x, y: (ITEMS[:], ITEMS[y:], ITEMS[:y], ITEMS[1:y], ITEMS[::y], ITEMS[-1])",
    "f = lambda x, y: INDEX[..., :y, None, 1::2]",
    "f = lambda x, y: call(x, *ITEMS, a=y, **{'b': x})",
    "f = lambda x, y: call(*ITEMS) + call(x, a=y, b=2) + call(**{'a': x}) + call()",
    "f = lambda x, y: call(*ITEMS, x, *[y], **{'a': 1}, b=2, **{'c': 3})",
    "f = lambda x, y: ([*ITEMS, x], (*ITEMS, y), sorted({*ITEMS, x}), {**{'a': x}, 'b': y})",
    "f = lambda x, y: ({'a': x, 'b': y}, {str(x): y}, {})",
    "f = lambda x, y: [note(1) + note(2) * note(3), note(4) if note(0) else note(5), call(note(6), a=note(7))]",
    "f = lambda x, y, scale=3, *rest, **named: (x * scale, rest, named)",
    "f = (lambda b, a: lambda x, y: x * a - b)(2, 10)",
    "f = lambda x, y: [i / y for i in ITEMS if i != 2 if i]",
    "f = lambda x, y: [[i * j for j in ITEMS if j > y] for i in ITEMS for _ in (1, 2)] if x else [i for i in ITEMS]",
    "f = lambda x, y: (sum(i * x for i in ITEMS), {str(i): y for i in ITEMS}, sorted({i % 2 for i in ITEMS}))",
    "f = lambda x, y: (lambda a, b=y: lambda c: a + b * c)(x)(3)",
    "f = lambda x, y: (lambda a, *, b=y: a - b)(x)",
    "f = lambda x, y: (lambda (a, b), c: a - b * c)((x, y), 2)",
    "f = lambda x, y: (list(map(abs, [x, y])), list(zip(ITEMS, ITEMS)), 'a-b'.split('-'))",
    "f = lambda x, y: range(y) + map(abs, [x]) + filter(None, [x, y]) + list(xrange(2L))",
    "f = lambda x, y: f'{x}, {y!r:>4}, {x:.1f}'",
    "f = lambda slice, iter: [i for i in ITEMS[::iter]] + [slice]",
    "def f(x, y):\n 'Text.'\n a, b = y, x\n c = d = a - b\n c += 1\n c /= y\n [e, (g, h)] = c, (d, a)\n return e, g, h",
    "def f(x, y):\n a, *b, c = ITEMS\n return a, b, c",
    "def f(x, y):\n a = b = [x]\n a += [y]\n a[0] *= 2\n return b",
    "def f(x, y):\n import math\n from os.path import join\n return math.fabs(x), join('a', 'b')",
    "def f(x, y):\n if x > 0:\n  return 1\n elif y > 0:\n  x = 2\n else:\n  x = 3\n assert x == 2, 'no'\n return x",
    "def f(x, y):\n for i in ITEMS:\n  for j in ITEMS:\n   if j > y:\n    x += i\n return x",
    "f = lambda x, y: [" + ", ".join("x + %d" % number for number in range(260)) + "][-1] if x else y",
]
REFUSED = [
    "def f(x, y):\n while x > 0:\n  x -= 1\n return x",
    "def f(x, y):\n try:\n  return y / x\n except Exception:\n  return 0",
    "def f(x, y):\n for i in ITEMS:\n  if i > y:\n   break\n return i",
]
FORMS = """
    (@+@) (@-@) (@*@) (@/@) (@/@) (@//@) (@%@) (-@) (not~@) (@<@) (@<=@<@) (@~and~@) (@~or~@) (@~if~@~else~@) note(@)
    note(@) max(@,@) [@,@][@>0] (@,@,@)[1:][0] {'a':@,'b':@}['b'] call(@,k=@)[0][0] call(*[@],**{'k':@})[1]['k']
    sum([@~for~x~in~(@,@)~if~@]) sum(@~for~y~in~[@,1]) (lambda~x,z=@:@+z)(@) len([@~for~x~in~ITEMS~for~y~in~(@,)])
""".split()


class Index(object):
    def __getitem__(self, key):
        return repr(key)


def outcome(function_in, arguments):
    """What a function gives or raises, and the values that it noted, in order. `function_in` takes its globals."""
    noted = []
    namespace = {
        "ITEMS": [3, 0, 2, 5],
        "INDEX": Index(),
        "call": lambda *given, **named: [given, named],
        "note": lambda value: noted.append(value) or value,
    }
    function = function_in(namespace)
    try:
        result = function(*arguments)
    except Exception as error:
        result = type(error).__name__
    return json.dumps([result, noted], sort_keys=True)


def generate(chance, depth):
    if not depth or chance.random() < 0.15:
        return chance.choice(["x", "x", "y", "y", "0", "3", "-2", "1.5"])
    first, rest = chance.choice(FORMS).replace("~", " ").split("@", 1)
    return first + "".join(generate(chance, depth - 1) + part for part in rest.split("@"))


def record(source):
    def function_in(namespace):
        eval(compile(source, "model.py", "exec"), namespace)
        return namespace["f"]

    function = function_in({})
    closure = [cell.cell_contents for cell in function.__closure__ or ()] or None
    return {
        "source": source,
        "dump": [base64.b64encode(marshal.dumps(function.__code__)).decode(), function.__defaults__, closure],
        "outcomes": [outcome(function_in, arguments) for arguments in INPUTS],
        "refused": source in REFUSED,
    }


def record_functions(count):
    chance = random.Random(0)
    for source in WRITTEN + REFUSED + ["f = lambda x, y: " + generate(chance, 3) for _ in range(count)]:
        try:
            yield record(source)
        except SyntaxError:
            pass


MODEL = """
def spread(x, power):
    import tensorflow as inner
    return inner.log(1 + x ** power)

def scaled(factor):
    return lambda x, shift=0.5: x[:, ::-1] * factor + shift

layers = [
    Lambda(lambda x: x / 127.5 - 1.0, input_shape=(3,), name="steer", mask=lambda x, mask: None),
    Lambda(scaled(3), name="scaled"),
    Lambda(spread, arguments={"power": 2}, name="spread"),
    Lambda(lambda x: K.concatenate([x, tf.reduce_sum(x, 1, keep_dims=True)]), lambda shape: (shape[0], shape[1] + 1)),
]
"""


def record_model():
    import numpy as np
    import tensorflow as tf

    namespace = {"__name__": "training", "tf": tf, "K": tf.keras.backend, "Lambda": tf.keras.layers.Lambda}
    eval(compile(MODEL, "model.py", "exec"), namespace)
    model = tf.keras.Sequential(namespace["layers"])
    pixels = [[0, 64, 255], [200, 100, 50]]
    return {"model": model.to_json(), "inputs": pixels, "outputs": model.predict(np.float32(pixels)).tolist()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--generated", type=int, default=25, help="how many random expressions to add")
    parser.add_argument("--keras", action="store_true", help="record a model of tf.keras instead")
    options = parser.parse_args()
    records = [record_model()] if options.keras else record_functions(options.generated)
    sys.stdout.write("[\n" + ",\n".join(json.dumps(one, sort_keys=True) for one in records) + "\n]\n")


if __name__ == "__main__":
    main()
