"""The namespaces of `tf.contrib` that are not supplied. Each of the others has a file in the contrib folder."""

from tf1compat._catalog.rows import Modules, unsupported

_NO_KERNELS = {
    "bigtable cloud hadoop ignite kafka kinesis": "Use the package tensorflow-io, or tf.data.Dataset.from_generator.",
    "boosted_trees decision_trees tensor_forest": "Use TensorFlow Decision Forests, or scikit-learn's ensembles.",
    "ffmpeg": "For WAV files use tf.audio.decode_wav; convert other formats with ffmpeg first.",
    "fused_conv": "Use tf.nn.conv2d, bias_add and relu, which TensorFlow fuses by itself.",
    "input_pipeline": "Use tf.data.Dataset.from_tensor_slices(...).repeat().",
    "libsvm": "Read the files with sklearn.datasets.load_svmlight_file.",
    "nearest_neighbor": "Hash with tf.matmul and tf.sign, or search with the package faiss.",
    "periodic_resample": "Use tf.depth_to_space, or tf.reshape and tf.transpose.",
    "reduce_slice_ops": "Use tf.math.segment_sum and its siblings.",
    "remote_fused_graph": "Convert the model with tf.lite.TFLiteConverter, and use a delegate.",
    "rpc": "Call the service with grpcio inside tf.py_func.",
    "text": "Use tf.keras.preprocessing.sequence.skipgrams.",
}
_NOT_SUPPLIED = {
    "all_reduce": "Use the cross_device_ops of tf.distribute.MirroredStrategy.",
    "bayesflow": "Use tfp.monte_carlo from TensorFlow Probability.",
    "constrained_optimization": "Use the package tensorflow-constrained-optimization.",
    "grid_rnn": "Build the grid from tf.nn.rnn_cell.LSTMCell, one cell for each dimension.",
    "hooks": "Use tf.train.ProfilerHook.",
    "kernel_methods": "Use sklearn.kernel_approximation.RBFSampler.",
    "labeled_tensor": "Use plain tensors in the graph, and xarray for what is fetched.",
    "meta_graph_transform": "Freeze with tf.graph_util.convert_variables_to_constants.",
    "optimizer_v2": "Use the optimizer of the same name in tf.train.",
    "quantization": "Use tf.quantization, and tf.nn.quantized_conv2d and its siblings.",
    "receptive_field": "Use the package receptive-field.",
    "recurrent": "Use tf.nn.dynamic_rnn and bidirectional_dynamic_rnn.",
    "session_bundle": "Export a SavedModel with tf.saved_model.simple_save.",
    "solvers": "Use tf.linalg.lstsq, or scipy.sparse.linalg.",
    "specs": "Build the network with tf.layers.",
    "stat_summarizer": "Use tf.profiler.Profiler.",
    "tensorrt": "Use tensorflow.python.compiler.tensorrt.trt_convert.",
    "timeseries": "Use tfp.sts from TensorFlow Probability, or statsmodels.",
}

MODULES: Modules = {
    "contrib": [
        *(
            unsupported(names, "needs kernels that TensorFlow 2 does not ship.", way)
            for names, way in _NO_KERNELS.items()
        ),
        *(unsupported(names, "is not supplied.", way) for names, way in _NOT_SUPPLIED.items()),
    ],
}
