"""tf.layers."""

import inspect

from tests.probes import kit


def signatures(namespace, names):
    """Each name's parameters, with those defaults that are plain values."""

    def describe(parameter):
        is_plain = isinstance(parameter.default, (type(None), bool, int, float, str, tuple))
        return f"{parameter.name}={parameter.default!r}" if is_plain else parameter.name

    found = {name: getattr(namespace, name) for name in names}
    found = {name: value.__init__ if isinstance(value, type) else value for name, value in found.items()}
    return {
        name: " ".join(map(describe, inspect.signature(value).parameters.values())) for name, value in found.items()
    }


def after_updates(tf, feed=None, updates=None):
    """The variables that are not trained, after two runs of the updates."""
    with tf.Session() as session:
        kit.initialize(tf, session)
        for _ in range(2):
            session.run(tf.get_collection(tf.GraphKeys.UPDATE_OPS) if updates is None else updates, feed)
        trained = {variable.op.name for variable in tf.trainable_variables()}
        return session.run({v.op.name: v for v in tf.global_variables() if v.op.name not in trained})


def second_gradient(tf, output, x):
    """What a gradient penalty differentiates."""
    (slope,) = tf.gradients(tf.reduce_sum(tf.sin(output)), x)
    return kit.trace(tf, slope, wrt=[x])


def _function(name, shape, *args, **options):
    def probe(tf):
        x = tf.constant(kit.data(*shape))
        y = getattr(tf.layers, name)(x, *args, **options)
        return {**kit.trace(tf, y, wrt=[x]), "shape": y.shape.as_list()}

    return probe


PROBES = {
    "dense": _function("dense", (2, 2, 3), 2, "relu"),
    "conv1d": _function("conv1d", (1, 5, 2), 2, 2, strides=2),
    "conv1d_causal": _function("conv1d", (1, 5, 1), 2, 2, padding="causal", dilation_rate=2),
    "conv2d": _function("conv2d", (1, 4, 4, 1), 2, 2, padding="SAME", dilation_rate=2),
    "conv3d": _function("conv3d", (1, 2, 3, 2, 1), 1, 2, use_bias=False),
    "conv2d_transpose": _function("conv2d_transpose", (1, 2, 2, 1), 1, 3, strides=2),
    "conv3d_transpose": _function("conv3d_transpose", (1, 1, 2, 1, 1), 1, 2, strides=2, padding="same"),
    "separable_conv1d": _function("separable_conv1d", (1, 4, 2), 1, 2, depth_multiplier=2),
    "separable_conv2d": _function("separable_conv2d", (1, 3, 3, 2), 2, 2),
    "flatten": _function("flatten", (2, 2, 3), data_format="channels_first"),
    **{
        f"{kind}_pooling{rank}d": _function(f"{kind}_pooling{rank}d", (1, *[3] * rank, 1), 2, 2, "same")
        for kind in ("average", "max")
        for rank in (1, 2, 3)
    },
}


def _batch_norm(shape, training=True, **options):
    def probe(tf):
        x = tf.constant(2 * kit.data(*shape) + 1)
        flag = tf.placeholder_with_default(training == "fed true", []) if isinstance(training, str) else training
        y = tf.layers.batch_normalization(x, momentum=0.6, training=flag, **options)
        count = len(tf.get_collection(tf.GraphKeys.UPDATE_OPS))
        # Out of training, 1.15's fused kernel hands its updates uninitialized memory, which may hold a NaN.
        after = None if training == "fed false" and len(shape) == 4 else after_updates(tf)
        return {**kit.trace(tf, y, wrt=[x]), "updates": count, "after": after, "op": y.op.type}

    return probe


_CLIPS = {"rmin": 0.8, "rmax": 1.3, "dmax": 0.4}
for _key, (_shape, _options) in {
    "flat": ((4, 2), {}),
    "fused": ((2, 2, 1, 2), {}),
    "fused_bare": ((2, 2, 1, 2), dict(center=False, scale=False)),
    "unfused": ((2, 2, 1, 2), dict(fused=False)),
    "five_dimensions": ((2, 1, 2, 1, 2), {}),
    "middle_axis": ((2, 2, 3), dict(axis=1)),
    "two_axes": ((3, 2, 2), dict(axis=[1, -1])),
    "frozen": ((4, 2), dict(trainable=False)),
    "renorm": ((4, 2), dict(renorm=True, renorm_momentum=0.7)),
    "renorm_clipped": ((2, 2, 3), dict(axis=1, renorm=True, renorm_clipping=_CLIPS, scale=False)),
    "virtual": ((6, 2), dict(virtual_batch_size=3)),
    "virtual_renorm": ((4, 1, 2, 2), dict(virtual_batch_size=2, renorm=True)),
}.items():
    for _training in (True, "fed true", "fed false") if _key in ("flat", "fused", "renorm") else (True,):
        PROBES[f"batch_norm_{_key}_{_training}".replace(" ", "_")] = _batch_norm(_shape, _training, **_options)
PROBES["batch_norm_inference"] = _batch_norm((2, 2, 1, 2), False)
PROBES["batch_norm_virtual_inference"] = _batch_norm((6, 2), False, virtual_batch_size=3)


def probe_batch_norm_adjusted(tf):
    def adjustment(shape):
        return tf.constant([2.0, 3.0]), tf.cast(shape, tf.float32)

    x = tf.constant(kit.data(4, 2))
    flags = [True, False, tf.placeholder_with_default(True, []), tf.placeholder_with_default(False, [])]
    return kit.trace(tf, [tf.layers.batch_normalization(x, adjustment=adjustment, training=flag) for flag in flags])


def probe_batch_norm_epsilon_floor(tf):
    x = tf.constant(1e-3 * kit.data(2, 2, 1, 2))
    return kit.trace(tf, tf.layers.batch_normalization(x, epsilon=1e-9, training=True))["values"]


def probe_batch_norm_second_gradient(tf):
    x = tf.constant(kit.data(4, 2))
    return second_gradient(tf, tf.layers.batch_normalization(x, training=True), x)


@kit.options(rtol=1e-2, atol=1e-2)
def probe_batch_norm_half_precision(tf):
    y = tf.layers.batch_normalization(tf.constant(kit.data(4, 2, dtype="float16")), training=True)
    return [kit.trace(tf, y), y.dtype.name, [v.dtype.base_dtype.name for v in tf.global_variables()]]


def probe_batch_norm_in_scopes(tf):
    x = tf.constant(kit.data(4, 2))
    learning = tf.Variable(True, trainable=False, name="learning")
    with tf.variable_scope("split", partitioner=tf.fixed_size_partitioner(2), use_resource=True):
        first = tf.layers.batch_normalization(x, training=learning, name="norm", gamma_regularizer=tf.nn.l2_loss)
        second = tf.layers.batch_normalization(x + 1, training=1, name="norm", reuse=True)
    return kit.trace(tf, [first, second, tf.losses.get_regularization_loss()]), len(tf.get_collection("update_ops"))


def probe_batch_norm_object(tf):
    layer = tf.layers.BatchNormalization(renorm=True, name="norm")
    x = tf.placeholder(tf.float32, [None, 2])
    layer.apply(x, training=True)
    layer(tf.zeros([2, 2]), training=True)
    config = layer.get_config()
    return {
        "weights": [weight.op.name for weight in layer.weights],
        "updates": [len(layer.updates), len(layer.get_updates_for(x))],
        "config": {key: config[key] for key in ("axis", "momentum", "renorm", "renorm_momentum", "name")},
        "axis": tf.layers.BatchNormalization.from_config(config).axis,
    }


def probe_batch_norm_refusals(tf):
    def refusal(shape, **options):
        try:
            tf.layers.batch_normalization(tf.placeholder(tf.float32, shape), **options)
        except (TypeError, ValueError) as error:
            return isinstance(error, ValueError)

    return [
        refusal(None),
        refusal([2, None]),
        *(refusal([2, 2], axis=axis) for axis in ("1", 2, [1, -1])),
        refusal([2, 2], virtual_batch_size=0),
        refusal([2, 2], virtual_batch_size=1, axis=0),
        refusal([2, 2], renorm=True, renorm_clipping={"r": 1}),
    ]


def probe_dropout(tf):
    tf.set_random_seed(3)
    x = tf.placeholder_with_default(kit.data(2, 3, 2), [None, 3, 2])
    rate = tf.Variable(0.25, trainable=False, name="rate")
    outputs = [
        tf.layers.dropout(x, 0.5, seed=1, training=True),
        tf.layers.dropout(x, rate, seed=2, training=tf.placeholder_with_default(True, [])),
        tf.layers.Dropout(0.5, [None, 1, 2], seed=3)(x, training=True),
        tf.layers.dropout(x),
    ]
    return kit.trace(tf, outputs, wrt=[x]), [output.op.name for output in outputs]


def probe_scopes_and_reuse(tf):
    x = tf.constant(kit.data(2, 2))
    outputs = []
    for _ in range(2):
        with tf.variable_scope(
            "net", reuse=tf.AUTO_REUSE, initializer=tf.ones_initializer(), regularizer=tf.nn.l2_loss
        ):
            hidden = tf.layers.dense(x, x.shape[1], kernel_regularizer=tf.reduce_sum, name="hidden")
            outputs.append(
                tf.layers.dense(tf.layers.dense(hidden, 2, trainable=False), 1, activity_regularizer=tf.norm)
            )
    image = tf.layers.conv2d(x[:, :, None, None], x.shape[1], 1, kernel_initializer="he_normal")
    return kit.trace(tf, [outputs, image, tf.losses.get_regularization_losses()]), [y.op.name for y in outputs]


def probe_user_layer(tf):
    class Counting(tf.layers.Layer):
        def build(self, shape):
            self.weight = self.add_variable("weight", [shape[-1].value], constraint=tf.abs)
            self.total = self.add_variable("total", [], initializer=tf.zeros_initializer, trainable=False)
            self.built = True

        def call(self, inputs):
            self.add_update(tf.assign_add(self.total, tf.reduce_sum(inputs)), inputs=inputs)
            self.add_loss(tf.reduce_mean(inputs), inputs=True)
            return inputs * self.weight

    layer = Counting()
    y = layer(tf.constant(kit.data(2, 2)))
    return kit.trace(tf, [y, layer.losses]), after_updates(tf), layer.scope_name


def probe_keras_style(tf):
    with tf.layers.experimental.keras_style_scope(), tf.variable_scope("outer"):
        layers = [tf.layers.Dense(2, name="first"), tf.layers.BatchNormalization(name="second")]
    return kit.trace(tf, layers[1](layers[0](tf.constant(kit.data(3, 2))), training=True))["variables"]


def probe_one_family(tf):
    base, core = kit.module(tf, "python.layers.base"), kit.module(tf, "python.layers.core")
    normalization, cells = kit.module(tf, "python.layers.normalization"), kit.module(tf, "python.ops.rnn_cell_impl")
    classes = [getattr(tf.layers, name) for name in dir(tf.layers) if name[0].isupper() and name != "InputSpec"]
    return [
        all(issubclass(each, base.Layer) for each in [*classes, tf.nn.rnn_cell.RNNCell]),
        core.Dense is tf.layers.Dense and core.Dropout is tf.layers.Dropout,
        normalization.BatchNormalization is tf.layers.BatchNormalization,
        cells.RNNCell is tf.nn.rnn_cell.RNNCell is kit.module(tf, "python.ops.rnn_cell").RNNCell,
        issubclass(tf.nn.rnn_cell.GRUCell, cells.LayerRNNCell),
    ]


def probe_signatures(tf):
    names = [name for name in dir(tf.layers) if callable(getattr(tf.layers, name)) and name[0] != "_"]
    return signatures(tf.layers, set(names) - {"InputSpec", "Flatten"})
