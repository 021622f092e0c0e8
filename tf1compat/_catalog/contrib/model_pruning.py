"""`tf.contrib.model_pruning`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, differs, supplied, unsupported

_OURS, _HOME = f"{LEGACY}.pruning", "contrib.model_pruning"
_FILES = {
    "layers.layers": [
        supplied(f"{_OURS}.layers", "masked_conv2d=masked_convolution masked_convolution masked_fully_connected"),
        differs("masked_convolution masked_fully_connected", "lists a reused layer's mask once, not at each use."),
    ],
    "layers.rnn_cells": [supplied(f"{_OURS}.layers", "MaskedBasicLSTMCell MaskedLSTMCell")],
    "learning": [supplied(f"{_OURS}.finishing", "train")],
    "pruning": [
        supplied(
            f"{_OURS}.masks", "apply_mask get_masked_weights get_masks get_thresholds get_weight_sparsity get_weights"
        ),
        supplied(f"{_OURS}.schedule", "Pruning get_pruning_hparams"),
    ],
    "strip_pruning_vars_lib": [supplied(f"{_OURS}.finishing", "graph_def_from_checkpoint strip_pruning_vars_fn")],
}

MODULES: Modules = gathered(_HOME, "python", _FILES)
extend(
    MODULES,
    f"{_HOME}.python.layers.core_layers",
    supplied(
        f"{_OURS}.masks",
        "MASKED_WEIGHT_COLLECTION MASKED_WEIGHT_NAME MASK_COLLECTION THRESHOLD_COLLECTION WEIGHT_COLLECTION",
    ),
    unsupported(
        "MaskedConv2D MaskedFullyConnected", "is not supplied.", "Use masked_conv2d or masked_fully_connected."
    ),
)
