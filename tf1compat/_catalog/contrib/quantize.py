"""`tf.contrib.quantize`."""

from tf1compat._catalog.deep_paths import LEGACY
from tf1compat._catalog.rows import Modules, supplied

_OURS, _HOME = f"{LEGACY}.quantize", "contrib.quantize.python"
_REWRITES = supplied(
    f"{_OURS}.rewrites",
    "create_eval_graph create_training_graph experimental_create_eval_graph experimental_create_training_graph",
)

MODULES: Modules = {
    "contrib.quantize": [_REWRITES],
    f"{_HOME}.common": [
        supplied(f"{_OURS}.common", "CreateOrGetQuantizationStep=quantization_step SKIPPED_PREFIXES"),
        supplied(f"{LEGACY}.graph_editor.rewiring", "RerouteTensor=reroute"),
    ],
    f"{_HOME}.fold_batch_norms": [supplied(f"{_OURS}.folding", "FoldBatchNorms")],
    f"{_HOME}.graph_matcher": [
        supplied(f"{_OURS}.patterns", "GraphMatcher MatchResult OneofPattern OpTypePattern Pattern")
    ],
    f"{_HOME}.input_to_ops": [supplied(f"{_OURS}.common", "InputToOps")],
    f"{_HOME}.quant_ops": [supplied(f"{_OURS}.quantizers", "FixedQuantize LastValueQuantize MovingAvgQuantize")],
    f"{_HOME}.quantize": [supplied(f"{_OURS}.inserting", "Quantize _InsertQuantOp=insert_quantizer")],
    f"{_HOME}.quantize_graph": [_REWRITES],
}
