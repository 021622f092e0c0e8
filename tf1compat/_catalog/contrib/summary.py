"""`tf.contrib.summary`."""

from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

_ROWS = [
    same_as(
        "python.ops.summary_ops_v2",
        """SummaryWriter all_summary_ops=all_v2_summary_ops always_record_summaries audio create_file_writer
        create_summary_file_writer=create_file_writer eval_dir generic histogram image import_event initialize
        never_record_summaries record_summaries_every_n_global_steps scalar summary_writer_initializer_op""",
    ),
    supplied("tf1compat._backend.contrib.summaries", "flush graph should_record_summaries"),
    unsupported("create_db_writer", "was removed from TensorFlow.", "Use create_file_writer."),
]

MODULES: Modules = {"contrib.summary": _ROWS, "contrib.summary.summary": _ROWS}
