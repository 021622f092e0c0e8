"""`tf.contrib.deprecated`: the summaries from before TensorFlow 1.0."""

from tf1compat._catalog.rows import Modules, same_as

MODULES: Modules = {
    "contrib.deprecated": [
        same_as(
            "python.ops.logging_ops",
            "audio_summary histogram_summary image_summary merge_all_summaries merge_summary scalar_summary",
        )
    ],
}
