"""`tf.contrib.autograph`, which became `tf.autograph`."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {
    "contrib.autograph": [
        same_as("autograph", "Feature=experimental.Feature to_code to_graph"),
        same_as(
            "python.autograph",
            """AutoGraphError ConversionOptions StackTraceMapper convert converted_call do_not_convert operators
            set_element_type set_loop_options stack utils""",
        ),
    ],
}
