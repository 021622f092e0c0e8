"""`tf.contrib.signal`, which became `tf.signal`."""

from tf1compat._catalog.deep_paths import gathered
from tf1compat._catalog.rows import Modules, same_as

_FILES = {
    "mel_ops": "linear_to_mel_weight_matrix",
    "mfcc_ops": "mfccs_from_log_mel_spectrograms",
    "reconstruction_ops": "overlap_and_add",
    "shape_ops": "frame",
    "spectral_ops": "inverse_stft inverse_stft_window_fn stft",
    "window_ops": "hamming_window hann_window",
}

MODULES: Modules = gathered(
    "contrib.signal", "python.ops", {file: [same_as("signal", names)] for file, names in _FILES.items()}
)
