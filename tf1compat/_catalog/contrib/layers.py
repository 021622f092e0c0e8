"""`tf.contrib.layers`."""

from tf1compat._catalog import slim_names as shared
from tf1compat._catalog.rows import Modules, same_as, supplied

_PUBLIC = """GDN OPTIMIZER_CLS_NAMES OPTIMIZER_SUMMARIES RevBlock SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY
    apply_regularization avg_pool2d avg_pool3d batch_norm bias_add bow_encoder bucketized_column
    check_feature_columns conv1d conv2d conv2d_in_plane conv2d_transpose conv3d conv3d_transpose convolution
    convolution1d convolution2d convolution2d_in_plane convolution2d_transpose convolution3d convolution3d_transpose
    create_feature_spec_for_parsing crossed_column dense_to_sparse dropout elu embed_sequence embedding_column
    embedding_lookup_unique flatten fully_connected gdn group_norm images_to_sequence infer_real_valued_columns
    input_from_feature_columns instance_norm joint_weighted_sum_from_feature_columns l1_l2_regularizer l1_regularizer
    l2_regularizer layer_norm legacy_fully_connected legacy_linear legacy_relu linear
    make_place_holder_tensors_for_base_features max_pool2d max_pool3d maxout multi_class_target one_hot_column
    one_hot_encoding optimize_loss parse_feature_columns_from_examples parse_feature_columns_from_sequence_examples
    real_valued_column recompute_grad regression_target relu relu6 repeat rev_block safe_embedding_lookup_sparse
    scale_gradient scattered_embedding_column separable_conv2d separable_convolution2d
    sequence_input_from_feature_columns sequence_to_images shared_embedding_columns softmax
    sparse_column_with_hash_bucket sparse_column_with_integerized_feature sparse_column_with_keys
    sparse_column_with_vocabulary_file spatial_softmax stack sum_regularizer summarize_activation
    summarize_activations summarize_collection summarize_tensor summarize_tensors transform_features unit_norm
    variance_scaling_initializer weighted_sparse_column weighted_sum_from_feature_columns xavier_initializer
    xavier_initializer_conv2d"""
_SUMMARIES = supplied(shared.SLIM, "summaries=layer_summaries")

MODULES: Modules = {
    "contrib.layers": [
        shared.only(shared.LAYERS, _PUBLIC),
        _SUMMARIES,
        same_as("contrib.layers.python.layers", "feature_column"),
    ],
    "contrib.layers.python.layers": [shared.LAYERS, shared.LAYER_MODULES, _SUMMARIES],
    "contrib.layers.python.layers.embedding_ops": [
        shared.LOOKUPS,
        supplied(
            shared.EMBEDDINGS,
            """_sampled_scattered_embedding_lookup=sampled_scattered_lookup
            _sampled_scattered_embedding_lookup_sparse=sampled_scattered_lookup_sparse""",
        ),
    ],
    "contrib.layers.python.layers.encoders": [shared.ENCODERS],
    "contrib.layers.python.layers.feature_column": [shared.COLUMNS, *shared.COLUMN_INSIDES],
    "contrib.layers.python.layers.feature_column_ops": [shared.COLUMN_OPS, shared.TRANSFORMER],
    "contrib.layers.python.layers.target_column": [shared.TARGETS],
    "contrib.layers.python.ops": [supplied(shared.SLIM, "bucketization_op sparse_ops")],
    "contrib.layers.python.ops.sparse_feature_cross_op": [shared.CROSSES],
}
