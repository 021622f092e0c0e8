"""What libraries built on TensorFlow 1 do, and scripts seldom."""

from tests.probes.kit import module


def probe_folding_through_the_c_library(tf):
    c_api = module(tf, "python.pywrap_tensorflow")
    tensors = [tf.sqrt(4.0) > 1, tf.cumsum([1, 2, 3]), tf.placeholder(tf.bool, [])]
    return [c_api.TF_TryEvaluateConstant_wrapper(each.graph._c_graph, each._as_tf_output()) for each in tensors]


def probe_listing_ops_through_the_c_library(tf):
    c_api = module(tf, "python.pywrap_tensorflow")
    buffer = c_api.TF_GetAllOpList()
    ops = module(tf, "core.framework.op_def_pb2").OpList.FromString(c_api.TF_GetBuffer(buffer)).op
    c_api.TF_DeleteBuffer(buffer)
    return [[argument.name for argument in op.input_arg] for op in ops if op.name == "MatMul"]


def probe_walking_the_optimizers(tf):
    class Own(tf.train.FtrlOptimizer):
        pass

    kinds = {name: getattr(tf.train, name) for name in dir(tf.train) if name.endswith("Optimizer")}
    direct = {name: kind.__base__ is tf.train.Optimizer for name, kind in kinds.items()}
    return [direct, Own.__base__ is tf.train.FtrlOptimizer, tf.train.Saver.__base__.__name__]
