"""`tf.contrib.keras`, an older spelling of `tf.keras`."""

from tf1compat._catalog.rows import Modules, same_as

_MODULES = same_as(
    "keras",
    """activations applications backend callbacks constraints datasets initializers layers losses metrics models
    optimizers preprocessing regularizers utils wrappers""",
)

MODULES: Modules = {
    "contrib.keras": [_MODULES, same_as("contrib.keras.api", "keras")],
    "contrib.keras.api.keras": [_MODULES],
}
