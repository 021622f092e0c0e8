"""`tf.contrib.stateless`, which moved into `tf.random`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {
    "contrib.stateless": [
        same_as(
            "random",
            """stateless_multinomial stateless_random_normal=stateless_normal stateless_random_uniform=stateless_uniform
            stateless_truncated_normal""",
        ),
    ],
}
