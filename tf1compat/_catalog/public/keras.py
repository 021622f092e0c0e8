"""`tf.keras`, through Keras 2."""

from tf1compat._catalog.keras_names import KERAS, LAYER_FAMILIES, UNCHANGED, under
from tf1compat._catalog.rows import Modules, differs, same_as, supplied, unsupported

_REMOVED = "was removed from Keras."
_CROSSENTROPIES = "binary_crossentropy categorical_crossentropy sparse_categorical_crossentropy"

MODULES: Modules = {
    f"keras.{module}": [under(KERAS, module.replace(".", "/") + "/", names)] for module, names in UNCHANGED.items()
}
MODULES["keras.activations"].append(supplied(f"{KERAS}.activations", "deserialize get sigmoid softmax"))
MODULES["keras.backend"] += [
    supplied(f"{KERAS}.activations", "sigmoid"),
    supplied(f"{KERAS}.functions", "batch_dot ctc_decode dropout in_test_phase in_train_phase softmax"),
    supplied(f"{KERAS}.crossentropy", _CROSSENTROPIES),
]
MODULES["keras.callbacks"].append(supplied(f"{KERAS}.callbacks", "CSVLogger EarlyStopping History ModelCheckpoint"))
for _name in ("boston_housing", "imdb", "reuters"):
    MODULES[f"keras.datasets.{_name}"].append(differs("load_data", "leaves NumPy's global seed alone, which 1.15 set."))
MODULES["keras.experimental"] += [
    under(KERAS, "schedules:", "LinearCosineDecay NoisyLinearCosineDecay"),
    unsupported("PeepholeLSTMCell", _REMOVED, "Use tf.nn.rnn_cell.LSTMCell(use_peepholes=True)."),
    unsupported("export_saved_model load_from_saved_model", _REMOVED, "Use model.save, or tf.saved_model.simple_save."),
    unsupported("terminate_keras_multiprocessing_pools", _REMOVED, "Call stop() on the enqueuer."),
]
MODULES["keras.losses"].append(
    supplied(
        f"{KERAS}.losses",
        f"""BinaryCrossentropy CategoricalCrossentropy CategoricalHinge CosineSimilarity Hinge Huber KLDivergence
        LogCosh Loss MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredError MeanSquaredLogarithmicError Poisson
        SparseCategoricalCrossentropy SquaredHinge {_CROSSENTROPIES}
        cosine=cosine_proximity cosine_proximity cosine_similarity=cosine_proximity deserialize get""",
    )
)
MODULES["keras.metrics"] += [
    same_as("keras.losses", f"cosine cosine_proximity {_CROSSENTROPIES}"),
    supplied(
        f"{KERAS}.metrics",
        """AUC Accuracy BinaryAccuracy BinaryCrossentropy CategoricalAccuracy CategoricalCrossentropy CategoricalHinge
        CosineSimilarity FalseNegatives FalsePositives Hinge KLDivergence LogCoshError Mean MeanAbsoluteError
        MeanAbsolutePercentageError MeanIoU MeanRelativeError MeanSquaredError MeanSquaredLogarithmicError MeanTensor
        Metric Poisson Precision Recall RootMeanSquaredError SensitivityAtSpecificity SparseCategoricalAccuracy
        SparseCategoricalCrossentropy SparseTopKCategoricalAccuracy SpecificityAtSensitivity SquaredHinge Sum
        TopKCategoricalAccuracy TrueNegatives TruePositives""",
    ),
]
MODULES["keras.optimizers"].append(
    supplied(f"{KERAS}.optimizers", "Adadelta Adagrad Adam Adamax Ftrl Nadam Optimizer RMSprop SGD deserialize get")
)
MODULES["keras.preprocessing.image"].append(
    supplied(
        f"{KERAS}.images",
        "ImageDataGenerator apply_affine_transform random_rotation random_shear random_shift random_zoom",
    )
)
MODULES["keras.regularizers"] += [
    supplied(f"{KERAS}.regularizers", "L1L2 deserialize get l1 l1_l2 l2"),
    differs("L1L2", 'is not the class that a layer of tf.layers makes from a name such as "l2". The loss is the same.'),
]
MODULES["keras.utils"] += [
    supplied(f"{KERAS}.functions", "to_categorical"),
    unsupported("HDF5Matrix", _REMOVED, "Read the data set with h5py, inside a keras.utils.Sequence if it is large."),
    unsupported("convert_all_kernels_in_model", _REMOVED, "Flip each Theano kernel's spatial axes with NumPy."),
    supplied(f"{KERAS}.multi_gpu", "multi_gpu_model"),
]
MODULES.update(
    {
        "keras": [
            same_as("keras.layers", "Input"),
            same_as("keras.models", "Model Sequential"),
            supplied("tf1compat._legacy.keras.functions", "__version__=VERSION"),
            unsupported("mixed_precision", "has changed beyond repair.", "Use tf.train.experimental's loss scaling."),
        ],
        "keras.estimator": [supplied(f"{KERAS}.functions", "model_to_estimator")],
        "keras.wrappers.scikit_learn": [supplied(f"{KERAS}.scikit_learn", "KerasClassifier KerasRegressor")],
        "keras.layers": [
            supplied(f"{KERAS}.layers", " ".join([*LAYER_FAMILIES.values(), "DenseFeatures InputSpec Layer"])),
            supplied(f"{KERAS}.models", "deserialize"),
            under(KERAS, "layers/", "Input InputLayer serialize"),
        ],
        "keras.models": [
            supplied(f"{KERAS}.models", "Model Sequential load_model model_from_config model_from_json save_model"),
            under(KERAS, "models/", "clone_model"),
            unsupported(
                "model_from_yaml", "was removed from Keras, as it ran code.", "Use to_json and model_from_json."
            ),
        ],
    }
)


def names_in(module: str, but: str = "") -> str:
    """The names of `tf.keras.<module>`, for another spelling to take over."""
    return " ".join(name for row in MODULES[f"keras.{module}"] for name in row if name not in but.split())
