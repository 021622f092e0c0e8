"""`tf.contrib.training`."""

from tf1compat._catalog.deep_paths import LEGACY, extend, gathered
from tf1compat._catalog.rows import Modules, supplied, unsupported
from tf1compat._catalog.slim_names import from_slim

_OURS = f"{LEGACY}.training"
_FILES = "contrib.training.python.training"

MODULES: Modules = gathered(
    "contrib.training",
    "python.training",
    {
        "bucket_ops": [supplied(f"{_OURS}.bucketing", "bucket bucket_by_sequence_length")],
        "device_setter": [
            supplied(f"{_OURS}.placement", "GreedyLoadBalancingStrategy RandomStrategy byte_size_load_fn")
        ],
        "evaluation": [
            from_slim(
                "training_evaluation",
                """StopAfterNEvalsHook SummaryAtEndHook checkpoints_iterator evaluate_once evaluate_repeatedly
            get_or_create_eval_step wait_for_new_checkpoint""",
            )
        ],
        "feeding_queue_runner": [
            unsupported("FeedingQueueRunner", "is not supplied.", "Feed with tf.data.Dataset.from_generator.")
        ],
        "hparam": [supplied(f"{_OURS}.hparam", "HParams parse_values")],
        "resample": [supplied(f"{_OURS}.sampling", "resample_at_rate weighted_resample")],
        "sampling_ops": [supplied(f"{_OURS}.sampling", "rejection_sample stratified_sample")],
        "sequence_queueing_state_saver": [
            unsupported(
                "NextQueuedSequenceBatch SequenceQueueingStateSaver batch_sequences_with_states",
                "is not supplied.",
                "Cut the sequences with tf.data, and feed each segment's final state as the next one's initial_state.",
            )
        ],
        "training": [
            from_slim(
                "training",
                """add_gradients_summaries clip_gradient_norms clip_gradient_norms_fn create_train_op multiply_gradients
            train""",
            )
        ],
    },
)
MODULES[f"{_FILES}.hparam_pb2"] = [supplied(f"{_OURS}.hparam_message", "HParamDef")]
extend(MODULES, f"{_FILES}.resample", supplied(f"{_OURS}.sampling", "_repeat_range=repeat_range"))
extend(MODULES, f"{_FILES}.sampling_ops", supplied(f"{_OURS}.sampling", "_verify_input=verify_input"))
