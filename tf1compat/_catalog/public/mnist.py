"""`tensorflow.examples.tutorials.mnist`. Supplied on 1.15 too, whose wheel lacks the model and checks no download."""

from tf1compat._catalog.rows import Modules, supplied

MODULES: Modules = {
    "examples.tutorials.mnist.input_data": [
        supplied("tf1compat._legacy.mnist_data", "read_data_sets", on_original=True),
    ],
    "examples.tutorials.mnist.mnist": [
        supplied(
            "tf1compat._legacy.mnist_model",
            "IMAGE_PIXELS IMAGE_SIZE NUM_CLASSES evaluation inference loss training",
            on_original=True,
        ),
    ],
}
