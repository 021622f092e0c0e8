"""`tf.contrib.seq2seq`."""

from tf1compat._catalog.rows import Modules, Row, differs, same_as, supplied, unsupported


def _ours(file: str, names: str) -> Row:
    return supplied(f"tf1compat._legacy.contrib.seq2seq.{file}", names)


def _keras_draft(names: str, instead: str) -> Row:
    reason = "belongs to a Keras version of seq2seq that TensorFlow 1.15 never exported, and is not supplied."
    return unsupported(names, reason, f"Use tf.contrib.seq2seq.{instead}.")


_ATTENTION = [
    _ours("attention_wrapper", "AttentionWrapper AttentionWrapperState"),
    _ours("mechanisms", "AttentionMechanism BahdanauAttention LuongAttention"),
    _ours("mechanisms", "BahdanauMonotonicAttention LuongMonotonicAttention"),
    _ours("scores", "hardmax monotonic_attention safe_cumprod"),
]
_BEAM_SEARCH = [
    _ours("beam_search", "BeamSearchDecoder FinalBeamSearchDecoderOutput tile_batch"),
    _ours("beam_step", "BeamSearchDecoderOutput BeamSearchDecoderState"),
]
_HELPERS = _ours(
    "helpers",
    """CustomHelper GreedyEmbeddingHelper Helper InferenceHelper SampleEmbeddingHelper
    ScheduledEmbeddingTrainingHelper ScheduledOutputTrainingHelper TrainingHelper""",
)
_BASIC_DECODER = _ours("decoder", "BasicDecoder BasicDecoderOutput")
_LOOP = _ours("decoder", "Decoder dynamic_decode")
_GATHER_TREE = _ours("gather_tree", "gather_tree")
_LOSS = _ours("loss", "sequence_loss")
_TRANSPOSE = same_as("python.ops.rnn", "_transpose_batch_time")
_ZEROS = same_as("python.ops.rnn_cell_impl", "_zero_state_tensors")

MODULES: Modules = {
    "contrib.seq2seq": [*_ATTENTION, *_BEAM_SEARCH, _HELPERS, _BASIC_DECODER, _LOOP, _GATHER_TREE, _LOSS],
    "contrib.seq2seq.ops.gen_beam_search_ops": [_GATHER_TREE],
    "contrib.seq2seq.python.ops": [_keras_draft("sampler", "TrainingHelper or one of the other helpers")],
    "contrib.seq2seq.python.ops.attention_wrapper": [
        *_ATTENTION,
        _ZEROS,
        _ours("attention_wrapper", "_compute_attention=compute_attention"),
        _ours("mechanisms", "_BaseAttentionMechanism=BaseAttentionMechanism"),
        _ours("mechanisms", "_BaseMonotonicAttentionMechanism=BaseMonotonicAttentionMechanism"),
        _ours("scores", "_bahdanau_score=bahdanau_score _luong_score=luong_score _maybe_mask_score=mask_score"),
        _ours("scores", "_monotonic_probability_fn=monotonic_probability _prepare_memory=prepare_memory"),
        *(
            _keras_draft(f"{author}{kind}AttentionV2", f"{author}{kind}Attention")
            for author in ("Bahdanau", "Luong")
            for kind in ("", "Monotonic")
        ),
    ],
    "contrib.seq2seq.python.ops.basic_decoder": [_BASIC_DECODER, _keras_draft("BasicDecoderV2", "BasicDecoder")],
    "contrib.seq2seq.python.ops.beam_search_decoder": [
        *_BEAM_SEARCH,
        _ours("beam_search", "_tile_batch=repeat_rows gather_tree_from_array"),
        _ours(
            "beam_step",
            """attention_probs_from_attn_state get_attention_probs _beam_search_step=beam_search_step
            _get_scores=get_scores _length_penalty=length_penalty _mask_probs=mask_probs
            _maybe_tensor_gather_helper=maybe_tensor_gather_helper _tensor_gather_helper=tensor_gather_helper""",
        ),
        _keras_draft("BeamSearchDecoderMixin BeamSearchDecoderV2", "BeamSearchDecoder"),
    ],
    "contrib.seq2seq.python.ops.beam_search_ops": [_GATHER_TREE],
    "contrib.seq2seq.python.ops.decoder": [
        _LOOP,
        _TRANSPOSE,
        _ZEROS,
        _ours("decoder", "_create_zero_outputs=create_zero_outputs"),
        _keras_draft("BaseDecoder", "Decoder"),
    ],
    "contrib.seq2seq.python.ops.helper": [
        _HELPERS,
        _TRANSPOSE,
        _ours("helpers", "_unstack_ta=unstack_steps"),
        _ours("sampling", "bernoulli_sample categorical_sample"),
    ],
    "contrib.seq2seq.python.ops.loss": [
        _LOSS,
        _ours("loss", "SequenceLoss"),
        differs("SequenceLoss", "is no tf.keras.losses.Loss. Call it yourself, with the weights."),
    ],
}
