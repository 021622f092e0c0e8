"""What libraries built on TensorFlow 1 do, and scripts seldom."""

from tests.probes.kit import data, module, options, trace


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


@options(needs="keras")
def probe_a_layer_written_against_compat_v2(tf):
    v2 = module(tf, "compat.v2")

    class Scale(v2.keras.layers.Layer):
        def build(self, shape):
            self.factor = self.add_weight(name="factor", shape=[shape[-1]])

        def call(self, inputs):
            self.add_loss(v2.reduce_sum(self.factor**2))
            return inputs * self.factor

    model = tf.keras.Sequential([tf.keras.layers.Dense(2, name="first"), Scale(name="second")], name="model")
    return trace(tf, [model(tf.constant(data(3, 4))), *model.losses])
