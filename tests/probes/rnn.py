"""tf.contrib.rnn, and what the probes of the other recurrent namespaces share."""

import inspect
import re

import numpy as np

from tests.probes import kit

LENGTHS = [3, 1]


def tensor(tf, *shape, seed=0):
    return tf.constant(kit.data(*shape, seed=seed))


def trace(tf, outputs, feed=None, wrt=()):
    """`kit.trace`, with static shapes, the order of the random ops, and where each variable starts if all draw 1."""
    graph, tensors = tf.get_default_graph(), map(tf.convert_to_tensor, tf.nest.flatten(outputs))
    draws = [op for op in graph.get_operations() if re.search("Random|Truncated|Multinomial", op.type)]
    ones = {op.outputs[0]: np.ones(op.outputs[0].shape.as_list()) for op in draws if "Initializer" in op.name}
    with tf.Session() as session:
        starts = session.run([variable.initial_value for variable in tf.global_variables()], ones)
    return {
        **kit.trace(tf, outputs, feed, wrt),
        "shapes": [str(each.shape).replace("None", "?") for each in tensors if each.dtype.is_floating],
        "draws": [op.type for op in draws],
        "starts": [start.flat[0] for start in starts],
    }


def failures(*attempts):
    """The built-in type of the error that each attempt raises."""
    found = []
    for attempt in attempts:
        try:
            attempt()
            found.append(None)
        except (ValueError, TypeError) as error:
            found.append("ValueError" if isinstance(error, ValueError) else "TypeError")
    return found


def _default(value):
    if isinstance(value, (bool, int, float, str, tuple, type(None))):
        return repr(value)
    return getattr(value, "name", None) or value.__name__


def _parameters(function):
    parameters = inspect.signature(function).parameters.values()
    return " ".join(p.name if p.default is p.empty else f"{p.name}={_default(p.default)}" for p in parameters)


def signatures(module, skip=""):
    """The parameters of a module's public functions and constructors, or a named tuple's fields."""
    found = {}
    for name in dir(module):
        if name.startswith("_") or name in ["ops", "python", *skip.split()]:
            continue
        value = getattr(module, name)
        if hasattr(value, "_fields"):
            found[name] = " ".join(value._fields)
        elif inspect.isclass(value):
            found[name] = None if value.__init__ is object.__init__ else _parameters(value.__init__)
        else:
            found[name] = _parameters(value)
    return found


def probe_signatures(tf):
    core = """BasicLSTMCell BasicRNNCell GRUCell LSTMCell MultiRNNCell RNNCell LayerRNNCell LSTMBlockWrapper
    DeviceWrapper DropoutWrapper ResidualWrapper static_bidirectional_rnn static_rnn static_state_saving_rnn"""
    hidden = kit.module(tf, "contrib.rnn.python.ops.rnn_cell")
    names = "CFNCell LayerNormLSTMCell MinimalRNNCell NTMCell WeightNormLSTMCell".split()
    return [signatures(tf.contrib.rnn, core), [_parameters(getattr(hidden, name).__init__) for name in names]]


def _sizes(tf, size):
    return [part.as_list() if isinstance(part, tf.TensorShape) else int(part) for part in tf.nest.flatten(size)]


def _two_steps(make, shape=(2, 4)):
    """Runs a cell twice, so that the second step starts from a state that is not zero and reuses the weights."""

    def probe(tf):
        cell = make(tf.contrib.rnn, kit.module(tf, "contrib.rnn.python.ops.rnn_cell"), tf)
        inputs = [tensor(tf, *shape, seed=seed) for seed in range(2)]
        state = cell.zero_state(2, tf.float32)
        for step in inputs:
            output, state = cell(step, state)
            tf.get_variable_scope().reuse_variables()
        sizes = _sizes(tf, [cell.state_size, cell.output_size])
        return [trace(tf, [output, state], wrt=inputs[:1]), sizes, getattr(state, "_fields", None)]

    return probe


_FULL = dict(use_peepholes=True, cell_clip=0.3, num_proj=2, proj_clip=0.05, forget_bias=0.5)
_GRID = dict(feature_size=2, frequency_skip=2, num_frequency_blocks=[2])
_BLOCKS = dict(
    feature_size=2,
    frequency_skip=1,
    num_frequency_blocks=[2, 1],
    start_freqindex_list=[0, 2],
    end_freqindex_list=[3, 4],
)
_CELLS = {
    "attention": lambda rnn, _, tf: rnn.AttentionCellWrapper(rnn.BasicLSTMCell(2), 2, 3, 2, input_size=2),
    "attention_joined": lambda rnn, _, tf: rnn.AttentionCellWrapper(rnn.BasicRNNCell(2), 2, state_is_tuple=False),
    "bidirectional_grid": lambda rnn, _, tf: rnn.BidirectionalGridLSTMCell(
        1, share_time_frequency_weights=True, backward_slice_offset=1, **_GRID
    ),
    "bidirectional_grid_blocks": lambda rnn, _, tf: rnn.BidirectionalGridLSTMCell(
        1, couple_input_forget_gates=True, backward_slice_offset=-1, **_BLOCKS
    ),
    "cfn": lambda _, more, tf: more.CFNCell(2),
    "coupled": lambda rnn, _, tf: rnn.CoupledInputForgetGateLSTMCell(
        3, True, num_proj=2, proj_clip=0.05, num_unit_shards=4, num_proj_shards=2, state_is_tuple=False
    ),
    "coupled_normalized": lambda rnn, _, tf: rnn.CoupledInputForgetGateLSTMCell(3, layer_norm=True, norm_gain=2.0),
    "glstm": lambda rnn, _, tf: rnn.GLSTMCell(4, tf.ones_initializer(), 2, 2, activation=tf.nn.elu),
    "grid": lambda rnn, _, tf: rnn.GridLSTMCell(1, use_peepholes=True, cell_clip=0.2, **_GRID),
    "grid_joined": lambda rnn, _, tf: rnn.GridLSTMCell(
        1, True, True, couple_input_forget_gates=True, state_is_tuple=False, **_BLOCKS
    ),
    "gru_block": lambda rnn, _, tf: rnn.GRUBlockCell(cell_size=2),
    "gru_block_v2": lambda rnn, _, tf: rnn.GRUBlockCellV2(2),
    "highway": lambda rnn, _, tf: rnn.HighwayWrapper(rnn.BasicRNNCell(4), False, 0.5),
    "ind_rnn": lambda rnn, _, tf: rnn.IndRNNCell(2),
    "indy_gru": lambda rnn, _, tf: rnn.IndyGRUCell(2),
    "indy_lstm": lambda rnn, _, tf: rnn.IndyLSTMCell(2, 0.5, bias_initializer=tf.ones_initializer()),
    "intersection": lambda rnn, _, tf: rnn.IntersectionRNNCell(2, 2, tf.ones_initializer()),
    "layer_norm": lambda _, more, tf: more.LayerNormLSTMCell(3, layer_norm=True, norm_shift=0.5, **_FULL),
    "layer_norm_basic": lambda rnn, _, tf: rnn.LayerNormBasicLSTMCell(3, norm_gain=2.0),
    "layer_norm_basic_off": lambda rnn, _, tf: rnn.LayerNormBasicLSTMCell(2, layer_norm=False),
    "layer_norm_off": lambda _, more, tf: more.LayerNormLSTMCell(2, initializer=tf.ones_initializer()),
    "lstm_block": lambda rnn, _, tf: rnn.LSTMBlockCell(2),
    "lstm_block_peephole": lambda rnn, _, tf: rnn.LSTMBlockCell(2, 0.5, 0.2, True),
    "minimal": lambda _, more, tf: more.MinimalRNNCell(2, "relu"),
    "nas": lambda rnn, _, tf: rnn.NASCell(3, 2, True),
    "ntm": lambda rnn, more, tf: more.NTMCell(rnn.BasicRNNCell(2), 4, 2, 2, 1),
    "projections": lambda rnn, _, tf: rnn.OutputProjectionWrapper(
        rnn.InputProjectionWrapper(rnn.BasicRNNCell(2), 3, tf.nn.relu), 5, tf.tanh
    ),
    "sru": lambda rnn, _, tf: rnn.SRUCell(2),
    "ugrnn": lambda rnn, _, tf: rnn.UGRNNCell(2, tf.ones_initializer()),
    "weight_norm": lambda _, more, tf: more.WeightNormLSTMCell(3, **_FULL),
}
_CONVOLUTIONS = {
    "conv_1d": _two_steps(
        lambda rnn, _, tf: rnn.Conv1DLSTMCell(input_shape=[3, 2], output_channels=1, kernel_shape=[2]), (2, 3, 2)
    ),
    "conv_2d": _two_steps(lambda rnn, _, tf: rnn.ConvLSTMCell(2, [2, 3, 1], 1, [2, 2], False), (2, 2, 3, 1)),
    "conv_3d": _two_steps(
        lambda rnn, _, tf: rnn.Conv3DLSTMCell(input_shape=[2, 1, 2, 1], output_channels=1, kernel_shape=[2, 1, 1]),
        (2, 2, 1, 2, 1),
    ),
}
PROBES = {**{name: _two_steps(make) for name, make in _CELLS.items()}, **_CONVOLUTIONS}


def probe_conv_skip_connection(tf):
    cell = tf.contrib.rnn.Conv2DLSTMCell(
        input_shape=[2, 2, 1], output_channels=1, kernel_shape=[1, 2], skip_connection=True
    )
    return [trace(tf, cell(tensor(tf, 1, 2, 2, 1), cell.zero_state(1, tf.float32))), cell.output_size.as_list()]


def probe_time_frequency(tf):
    cell = tf.contrib.rnn.TimeFreqLSTMCell(2, True, 0.4, feature_size=2, frequency_skip=2)
    return trace(tf, cell(tensor(tf, 2, 5), tensor(tf, 2, 8, seed=1)))


def probe_phased(tf):
    cell = tf.contrib.rnn.PhasedLSTMCell(4, use_peepholes=True, leak=0.1)
    state = tf.contrib.rnn.LSTMStateTuple(tensor(tf, 6, 4, seed=1), tensor(tf, 6, 4, seed=2))
    time = tf.constant(kit.data(6, 1, dtype="float64"))
    return trace(tf, cell((time, tensor(tf, 6, 2)), state))


def probe_recurrent_dropout(tf):
    tf.set_random_seed(1)
    cell = tf.contrib.rnn.LayerNormBasicLSTMCell(4, layer_norm=False, dropout_keep_prob=0.5, dropout_prob_seed=3)
    return trace(tf, cell(tensor(tf, 2, 2), cell.zero_state(2, tf.float32)))


def probe_embedding_under_a_partitioner(tf):
    rnn = tf.contrib.rnn
    cell = rnn.OutputProjectionWrapper(rnn.EmbeddingWrapper(rnn.BasicRNNCell(2), 5, 2), 4)
    with tf.variable_scope("split", partitioner=tf.fixed_size_partitioner(2)):
        return trace(tf, rnn.static_rnn(cell, [tf.constant([[1], [4]]), tf.constant([[0], [1]])], dtype=tf.float32))


def probe_compiled(tf):
    cell = tf.contrib.rnn.CompiledWrapper(tf.contrib.rnn.HighwayWrapper(tf.contrib.rnn.BasicRNNCell(2)))
    outputs = cell(tensor(tf, 1, 2), tensor(tf, 1, 2))
    marks = {
        op.type: op.get_attr("_XlaCompile")
        for op in tf.get_default_graph().get_operations()
        if op.type in ("Tanh", "RandomUniform")
    }
    return [marks, trace(tf, outputs)]


def probe_dynamic_loop_with_unknown_sizes(tf):
    rnn, more = tf.contrib.rnn, kit.module(tf, "contrib.rnn.python.ops.rnn_cell")
    cells = [rnn.LSTMBlockCell(2), rnn.GRUBlockCell(2), more.WeightNormLSTMCell(2)]
    cell = rnn.AttentionCellWrapper(rnn.MultiRNNCell(cells), 2)
    inputs = tf.placeholder(tf.float32, [None, None, 2])
    return trace(tf, tf.nn.dynamic_rnn(cell, inputs, LENGTHS, dtype=tf.float32), {inputs: kit.data(2, 3, 2)}, [inputs])


def probe_fused_lstm(tf):
    rnn, inputs = tf.contrib.rnn, tensor(tf, 4, 3, 2)
    cell, state = rnn.LSTMBlockFusedCell(2, 0.5, 0.6, True), (tensor(tf, 3, 2, seed=1), tensor(tf, 3, 2, seed=2))
    backward = rnn.TimeReversedFusedRNN(rnn.LSTMBlockFusedCell(2))
    outputs = [
        cell(inputs, initial_state=state, sequence_length=[3, 0, 1]),
        cell(inputs, dtype=tf.float32),
        backward(inputs, dtype=tf.float32, sequence_length=tf.constant([2, 4, 1]), scope="backward"),
    ]
    return trace(tf, outputs, wrt=[inputs, *state])


def probe_fused_adaptor(tf):
    rnn, inputs = tf.contrib.rnn, tensor(tf, 3, 2, 2)
    static = rnn.TimeReversedFusedRNN(rnn.FusedRNNCellAdaptor(rnn.BasicRNNCell(2)))
    dynamic = rnn.FusedRNNCellAdaptor(rnn.BasicRNNCell(2), use_dynamic_rnn=True)
    outputs = [static(inputs, dtype=tf.float32), dynamic(tf.unstack(inputs), None, tf.float32, LENGTHS, "dynamic")]
    return [trace(tf, outputs), isinstance(static, rnn.FusedRNNCell)]


def probe_stacks(tf):
    rnn, inputs = tf.contrib.rnn, tensor(tf, 3, 2, 2)

    def cells():
        return [rnn.BasicRNNCell(1), rnn.BasicRNNCell(2)]

    starts = [tensor(tf, 2, 1), tensor(tf, 2, 2)]
    static = rnn.stack_bidirectional_rnn(cells(), cells(), tf.unstack(inputs), starts, dtype=tf.float32, scope="static")
    dynamic = rnn.stack_bidirectional_dynamic_rnn(
        cells(), cells(), inputs, None, starts, tf.float32, LENGTHS, time_major=True
    )
    return [trace(tf, [static, dynamic]), [type(part).__name__ for part in (*static, *dynamic[1:])]]


def probe_functions(tf):
    core, inputs = kit.module(tf, "contrib.rnn.python.ops.core_rnn_cell"), tensor(tf, 2, 3)
    with tf.variable_scope("function"):
        outputs = [core._linear([inputs, inputs], 2, True, tf.ones_initializer())]
    outputs.append(core._Linear(inputs, 2, False)(inputs))
    steps = tf.contrib.rnn.transpose_batch_time(tensor(tf, 2, 3, 1))
    return [trace(tf, [outputs, steps]), tf.contrib.rnn.best_effort_input_batch_size([steps])]


def probe_bad_arguments(tf):
    rnn, inputs = tf.contrib.rnn, tensor(tf, 2, 3)
    unknown = tf.placeholder(tf.float32, [2, None])
    return failures(
        lambda: rnn.AttentionCellWrapper(rnn.GRUCell(2), 0),
        lambda: rnn.AttentionCellWrapper(rnn.LSTMCell(2), 2, state_is_tuple=False),
        lambda: rnn.ConvLSTMCell(2, [3, 3], 1, [2, 2]),
        lambda: rnn.EmbeddingWrapper(rnn.GRUCell(2), 0, 2),
        lambda: rnn.GLSTMCell(3, number_of_groups=2),
        lambda: rnn.GRUBlockCell(),
        lambda: rnn.GRUBlockCell(2)(inputs, inputs),
        lambda: rnn.GridLSTMCell(2),
        lambda: rnn.GridLSTMCell(2, state_is_tuple=False, **_GRID)(inputs, inputs),
        lambda: rnn.IntersectionRNNCell(2)(inputs, tensor(tf, 2, 2)),
        lambda: rnn.LSTMBlockCell(3)(unknown, (inputs, inputs)),
        lambda: rnn.LSTMBlockFusedCell(2)(tensor(tf, 1, 2, 3)),
        lambda: rnn.OutputProjectionWrapper("cell", 2),
        lambda: rnn.stack_bidirectional_rnn([], [], [inputs]),
        lambda: rnn.stack_bidirectional_dynamic_rnn([rnn.GRUCell(2)], [rnn.GRUCell(2)] * 2, inputs),
    )
