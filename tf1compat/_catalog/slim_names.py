"""The rows that contrib's layers, framework and slim share."""

from tf1compat._catalog.rows import Row, supplied, unsupported

SLIM = "tf1compat._legacy.contrib.slim"
EMBEDDINGS = "tf1compat._legacy.contrib.embeddings"
_COLUMNS = "tf1compat._legacy.contrib.columns"


def from_slim(module: str, names: str) -> Row:
    """Names that one of tf-slim's modules has."""
    return supplied(SLIM, " ".join(f"{name}={module}.{name}" for name in names.split()))


def only(row: Row, names: str) -> Row:
    return {name: row[name] for name in names.split()}


ARG_SCOPE = from_slim(
    "arg_scope", "add_arg_scope arg_scope arg_scope_func_key arg_scoped_arguments current_arg_scope has_arg_scope"
)
VARIABLES = {
    **from_slim(
        "variables",
        """VariableDeviceChooser add_model_variable assert_global_step assert_or_get_global_step
        assign_from_checkpoint_fn assign_from_values assign_from_values_fn create_global_step
        filter_variables get_global_step get_local_variables get_model_variables get_or_create_global_step
        get_trainable_variables get_unique_variable get_variable_full_name get_variables get_variables_by_name
        get_variables_by_suffix get_variables_to_restore global_variable local_variable model_variable variable""",
    ),
    **supplied("tf1compat._legacy.contrib.framework", "assign_from_checkpoint zero_initializer"),
}

LOOKUPS = supplied(
    EMBEDDINGS,
    """embedding_lookup_unique safe_embedding_lookup_sparse embedding_lookup_sparse_with_distributed_aggregation
    scattered_embedding_lookup scattered_embedding_lookup_sparse""",
)
ENCODERS = supplied(EMBEDDINGS, "bow_encoder embed_sequence")
CROSSES = supplied(EMBEDDINGS, "sparse_feature_cross SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY")
COLUMNS = {
    **supplied(
        f"{_COLUMNS}.makers",
        """bucketized_column crossed_column embedding_column one_hot_column real_valued_column shared_embedding_columns
        sparse_column_with_hash_bucket sparse_column_with_integerized_feature sparse_column_with_keys
        sparse_column_with_vocabulary_file weighted_sparse_column scattered_embedding_column""",
    ),
    **supplied(f"{_COLUMNS}.readers", "create_feature_spec_for_parsing make_place_holder_tensors_for_base_features"),
    **unsupported("DataFrameColumn", "served a data frame that 1.15 had lost.", "Use real_valued_column."),
}
#: What `feature_column` does not export. Scripts test a column's kind against these.
COLUMN_INSIDES = [
    supplied(f"{_COLUMNS}.base", "_FeatureColumn=Column _LinearEmbeddingLookupArguments=LinearLookup"),
    supplied(
        f"{_COLUMNS}.kinds",
        """_BucketizedColumn=BucketizedColumn _CrossedColumn=CrossedColumn _EmbeddingColumn=EmbeddingColumn
        _OneHotColumn=OneHotColumn _RealValuedColumn=RealValuedColumn _RealValuedVarLenColumn=RealValuedVarLenColumn
        _ScatteredEmbeddingColumn=ScatteredEmbeddingColumn _SparseColumn=SparseColumn
        _SparseColumnHashed=SparseColumnHashed _SparseColumnIntegerized=SparseColumnIntegerized
        _SparseColumnKeys=SparseColumnKeys _SparseColumnVocabulary=SparseColumnVocabulary
        _SparseIdLookupConfig=Vocabulary _WeightedSparseColumn=WeightedSparseColumn""",
    ),
    supplied(f"{_COLUMNS}.makers", "_real_valued_var_len_column=real_valued_var_len_column"),
    supplied(f"{_COLUMNS}.readers", "_create_sequence_feature_spec_for_parsing=sequence_feature_spec"),
]
COLUMN_OPS = supplied(
    f"{_COLUMNS}.readers",
    """check_feature_columns infer_real_valued_columns input_from_feature_columns transform_features
    parse_feature_columns_from_examples sequence_input_from_feature_columns weighted_sum_from_feature_columns
    joint_weighted_sum_from_feature_columns parse_feature_columns_from_sequence_examples""",
)
TRANSFORMER = supplied(f"{_COLUMNS}.readers", "_Transformer=Transformer")
TARGETS = supplied(
    "tf1compat._legacy.contrib.targets",
    "ProblemType binary_svm_target get_default_binary_metrics_for_eval multi_class_target regression_target",
)

#: Everything that `contrib.layers.python.layers` gathers from its modules, and slim from there.
LAYERS = {
    **from_slim(
        "layers",
        """GDN avg_pool2d avg_pool3d batch_norm bias_add conv1d conv2d conv2d_in_plane conv2d_transpose conv3d
        conv3d_transpose convolution convolution1d convolution2d convolution2d_in_plane convolution2d_transpose
        convolution3d convolution3d_transpose dense_to_sparse dropout flatten fully_connected gdn images_to_sequence
        layer_norm legacy_fully_connected max_pool2d max_pool3d maxout one_hot_encoding pool repeat separable_conv2d
        separable_convolution2d sequence_to_images softmax spatial_softmax stack unit_norm elu legacy_linear
        legacy_relu linear relu relu6 scale_gradient""",
    ),
    **from_slim("bucketization_op", "bucketize"),
    **from_slim("initializers", "variance_scaling_initializer xavier_initializer xavier_initializer_conv2d"),
    **from_slim(
        "layer_summaries",
        """summarize_activation summarize_activations summarize_biases summarize_collection summarize_tensor
        summarize_tensors summarize_variables summarize_weights""",
    ),
    **from_slim("normalization", "group_norm instance_norm"),
    **from_slim("optimizers", "OPTIMIZER_CLS_NAMES OPTIMIZER_SUMMARIES adaptive_clipping_fn optimize_loss"),
    **from_slim("regularizers", "apply_regularization l1_l2_regularizer l1_regularizer l2_regularizer sum_regularizer"),
    **from_slim("rev_block_lib", "RevBlock recompute_grad rev_block"),
    **LOOKUPS,
    **ENCODERS,
    **CROSSES,
    **COLUMNS,
    **COLUMN_OPS,
    **TARGETS,
}
LAYER_MODULES = supplied(SLIM, "initializers layers normalization optimizers regularizers rev_block_lib utils")
