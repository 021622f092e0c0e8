"""Plausible arguments for a parameter, by its name, and awkward spellings of them. An argument is source text."""

import re

import numpy as np


def namespace(tf):
    """What the source text may use. Arrays are seeded by their shape."""

    def array(*shape, dtype="float32"):
        draws = np.random.RandomState(len(shape) + sum(shape)).uniform(0.1, 0.9, shape)
        if dtype == "square":
            return (draws @ np.swapaxes(draws, -1, -2) + np.eye(shape[-1])).astype("float32")
        if dtype == "signed":
            return np.round(draws * 10 - 5).astype("float32") / 2
        return (draws * 2.5 if "int" in dtype else draws > 0.5 if dtype == "bool" else draws).astype(dtype)

    def unknown(tensor, keep_rank=False):
        return tf.placeholder_with_default(tensor, [None] * tensor.shape.ndims if keep_rank else None)

    return {
        "tf": tf,
        "np": np,
        "array": array,
        "unknown": unknown,
        "T": lambda *shape, **options: tf.constant(array(*shape, **options)),
        "C": tf.constant,
        "sparse": lambda values=(1.0, 2.0, 3.0): tf.SparseTensor([[0, 0], [0, 2], [1, 1]], list(values), [2, 3]),
        "ragged": lambda: tf.ragged.constant([[1.0, 2.0], [3.0]]),
    }


def _each(text):
    return [choice.strip() for choice in text.split(";")]


_IMAGE = "T(2, 4, 4, 3)"
_DATA = _each(
    f"""T(2, 3); {_IMAGE}; T(3, 3, dtype='square'); T(3); T(2, 3, dtype='int32'); T(2, 4, 3); C(['a b', '12'])
    ; T(2, 4, dtype='complex64'); T(2, 3, dtype='bool'); sparse(); [T(2, 3), T(2, 3)]; T(1, 4, 4, 4, 3); T(4, 4, 4, 4)
    ; T(4, 4, 3, dtype='uint8'); C([1, 0, 2]); ragged(); T(2, 4, 4, 1); T(3, 4); 2; 0.5"""
)
_BY_NAME = [
    (r"^(axis|dim|dimension|\w+_(dim|axis)|axis\d)$", "1; 0; [1]"),
    (r"^(axes|reduction_\w+|squeeze_dims|dims)$", "[1]; [0]; 1; [2, 3]"),
    (r"^(perm)$", "[1, 0]"),
    (r"shape$|^multiples$", "[2, 3]; [3, 2]; [2, 2]; [2, 4, 4, 3]; [3]; [2]"),
    (r"^(size|kernel_size|pool_size|ksizes?|sizes|crop_size)$", "[2, 2]; [1, 2, 2, 1]; 2; [1, 2]"),
    (r"^(strides?|rates?|dilations?|dilation_rate)$", "[1, 1, 1, 1]; 1; [1, 1]; 0.5; [1, 1, 1, 1, 1]"),
    (r"^padding$", "'SAME'"),
    (r"^pooling_type$", "'AVG'"),
    (r"^(paddings|crops)$", "[[1, 1], [0, 2]]; [[0, 0], [0, 0]]"),
    (r"filters?$|^kernel$", "T(2, 2, 3, 3); T(2, 3, 3); 2; T(2, 2, 2, 3, 3); T(2, 2, 3); T(1, 1, 9, 2)"),
    (r"^images?$", f"{_IMAGE}; T(4, 4, 3); T(4, 4, 3, dtype='uint8'); T(2, 4, 4, 1)"),
    (r"^boxes$", "T(2, 4); T(2, 1, 4)"),
    (r"dtype$|_type$|^type$", "tf.float32; tf.int32; tf.uint8"),
    (r"indices$|ids$|^partitions$|lengths?$|^box_ind|^targets$", "[0, 1]; [[0, 1], [1, 0]]; [[0], [1]]; [0, 1, 1]; 2"),
    (r"^labels$", "T(2, 3); [0, 1]; T(2, 3, dtype='int64'); T(2, 3, dtype='bool')"),
    (r"^(begin|end|offset_\w+|shift|pos)$", "[0, 1]; 1; [1, 2]"),
    (r"^(num\w*|k|n|depth|units|len|block_size|\w+_(width|height|size|steps?|length|bins)|maxlen|rank)$", "2; 3; [4]"),
    (r"^sp_|^sparse_|^st$", "sparse(); sparse([1, 0, 2]); [sparse(), sparse()]"),
    (r"^(condition|mask|pred)$", "T(2, 3, dtype='bool'); T(2, dtype='bool'); C(True)"),
    (r"fn$|^f$|^func$", "lambda *a: a[0] * 2 if a else C(1.0)"),
    (r"^(ref|var|variable)$", "tf.Variable(T(2, 3))"),
    (r"^(pattern|rewrite|sep|separator|delimiter)$", "' '"),
    (r"^equation$", "'ij,ij->i'"),
    (r"encoding$", "'UTF-8'"),
    (r"^seed$", "[1, 2]; 1"),
    (r"min|lower|low$|^start$|prob$|fraction|delta|factor|^alpha$|rate$|epsilon", "0.25; 1; T(2, 3)"),
    (r"max|upper|high$|^stop$|^limit$|^clip_norm$|^global_step$", "2.0; 3; T(2, 3)"),
    (r"^(weights?|bias|mean|variance|offset|scale|scores|updates)$", "T(3); T(2, 3); T(2); 0.5"),
]


def plausible(parameter):
    """Choices for a parameter, the likeliest first, or None if its name says nothing."""
    return next((_each(choices) for pattern, choices in _BY_NAME if re.search(pattern, parameter)), None)


def guesses(parameters, random, count):
    """Assignments to the parameters. The early ones give all those whose names say nothing the same data."""
    for attempt in range(count):
        is_early = attempt < len(_DATA)
        shared = _DATA[attempt] if is_early else random.choice(_DATA[:6])
        guess = {}
        for name in parameters:
            choices = plausible(name)
            if choices:
                guess[name] = choices[0] if attempt < 2 or random.random() < 0.3 else random.choice(choices)
            else:
                guess[name] = shared if is_early or random.random() < 0.6 else random.choice(_DATA)
        yield guess


def awkward(text):
    """Other spellings of an argument, and its awkward neighbours."""
    if re.fullmatch(r"-?\d+", text):
        return [f"{text}.0", "True", f"np.int64({text})", f"tf.Dimension({text})", f"C({text})", "-1", "0"]
    if re.fullmatch(r"-?[\d.e-]+", text):
        return [f"np.float64({text})", f"C({text})", "1", "0.0"]
    if text in ("True", "False"):
        return [str(text == "False"), str(int(text == "False")), "None"]
    if re.fullmatch(r"\[[\d, ]+\]", text):
        floats, dimensions = re.sub(r"(\d+)", r"\1.0", text), re.sub(r"(\d+)", r"tf.Dimension(\1)", text)
        others = [f"np.array({text})", f"tf.TensorShape({text})", f"C({text})", f"tuple({text})"]
        return [floats, dimensions, *others, re.sub(r"\d+\]", "-1]", text), re.sub(r"\b1\b", "True", text)]
    if text.startswith("tf.") and "(" not in text:
        return ["tf.float16", "tf.int64", "np.float64", "'float32'"]
    if text.startswith(("T(", "C(")):
        hidden = [f"unknown({text})", f"unknown({text}, True)", f"{text}[0]", f"{text}[:0]"]
        if text.startswith("C("):
            return [*hidden, text[2:-1]]
        plain = "array" + text[1:]
        if "dtype" in text:
            return [*hidden, plain, f"{plain}.tolist()"]
        others = [f"{text[:-1]}, dtype={dtype!r})" for dtype in ("float16", "int32", "signed")]
        return [*hidden, f"{plain}.astype('float64')", f"{plain}.tolist()", f"tf.Variable({text})", *others]
    return []
