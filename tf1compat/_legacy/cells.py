"""`tf.nn.rnn_cell`. TensorFlow's private copy of the cells still behaves as 1.15's did."""

from typing import Any

from tf1compat._backend.keras import legacy_layers

RNNCell: Any = legacy_layers.cells.RNNCell
LayerRNNCell: Any = legacy_layers.cells.LayerRNNCell
BasicRNNCell: Any = legacy_layers.cells.BasicRNNCell
GRUCell: Any = legacy_layers.cells.GRUCell
BasicLSTMCell: Any = legacy_layers.cells.BasicLSTMCell
LSTMCell: Any = legacy_layers.cells.LSTMCell
LSTMStateTuple: Any = legacy_layers.cells.LSTMStateTuple
MultiRNNCell: Any = legacy_layers.cells.MultiRNNCell
DeviceWrapper: Any = legacy_layers.cells.DeviceWrapper
DropoutWrapper: Any = legacy_layers.cells.DropoutWrapper
ResidualWrapper: Any = legacy_layers.cells.ResidualWrapper

assert_like_rnncell = legacy_layers.assert_like_rnncell
concat_shapes = legacy_layers.concat_shapes
without_autograph = legacy_layers.without_autograph
zero_state_tensors = legacy_layers.zero_state_tensors
