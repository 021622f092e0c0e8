"""`tf.contrib.data`, most of which became `tf.data.experimental`."""

from tf1compat._catalog.deep_paths import LEGACY, gathered
from tf1compat._catalog.rows import Modules, Row, same_as, supplied, unsupported


def _kept(names: str) -> Row:
    return same_as("data.experimental", names)


def _ours(names: str) -> Row:
    return supplied(f"{LEGACY}.data", names)


MODULES: Modules = gathered(
    "contrib.data",
    "python.ops",
    {
        "batching": [
            _kept("dense_to_sparse_batch map_and_batch unbatch"),
            _ours("assert_element_shape batch_and_drop_remainder padded_batch_and_drop_remainder"),
        ],
        "counter": [_kept("Counter")],
        "enumerate_ops": [_kept("enumerate_dataset")],
        "error_ops": [_kept("ignore_errors")],
        "get_single_element": [_kept("get_single_element"), _ours("reduce_dataset")],
        "grouping": [_kept("Reducer bucket_by_sequence_length group_by_reducer group_by_window")],
        "interleave_ops": [
            _kept("choose_from_datasets parallel_interleave sample_from_datasets"),
            _ours("sloppy_interleave"),
        ],
        "iterator_ops": [_kept("CheckpointInputPipelineHook make_saveable_from_iterator")],
        "parsing_ops": [_kept("parse_example_dataset")],
        "prefetching_ops": [_kept("copy_to_device prefetch_to_device")],
        "random_ops": [_kept("RandomDataset")],
        "readers": [
            _kept("CsvDataset SqlDataset make_batched_features_dataset make_csv_dataset"),
            _ours("read_batch_features"),
            unsupported(
                "LMDBDataset",
                "needs a kernel that TensorFlow has removed.",
                "Read with the package lmdb inside tf.data.Dataset.from_generator.",
            ),
        ],
        "resampling": [_kept("rejection_resample")],
        "scan_ops": [_kept("scan")],
        "shuffle_ops": [_kept("shuffle_and_repeat")],
        "sliding": [_ours("sliding_window_batch")],
        "unique": [_kept("unique")],
        "writers": [_kept("TFRecordWriter")],
    },
)
MODULES["contrib.data"].append(_kept("AUTOTUNE Optional get_next_as_optional"))
