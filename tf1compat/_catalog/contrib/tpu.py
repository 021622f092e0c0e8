"""tf.contrib.tpu, which was made of names from tf.tpu, tf.estimator.tpu and their private modules."""

from tf1compat._catalog.rows import Modules, same_as, supplied, unsupported

_KERAS = (
    "converted Keras models for TPUs, which only TensorFlow 1 could do.",
    "On a CPU or GPU use the Keras model as it is; on a TPU build it in the scope of a TPUStrategy.",
)

MODULES: Modules = {
    "contrib.tpu": [
        same_as("estimator.tpu", "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec"),
        same_as(
            "tpu",
            """CrossShardOptimizer batch_parallel bfloat16_scope core cross_replica_sum initialize_system
            outside_compilation replicate rewrite shard shutdown_system""",
        ),
        same_as(
            "python.tpu.ops.tpu_ops",
            """infeed_dequeue infeed_dequeue_tuple infeed_enqueue infeed_enqueue_tuple
            outfeed_dequeue outfeed_dequeue_tuple outfeed_enqueue outfeed_enqueue_tuple""",
        ),
        same_as(
            "python.tpu",
            """DeviceAssignment=device_assignment.DeviceAssignment device_assignment=device_assignment.device_assignment
            InfeedQueue=tpu_feed.InfeedQueue Topology=topology.Topology
            repeat=training_loop.repeat while_loop=training_loop.while_loop""",
        ),
        supplied(
            "tf1compat._legacy.estimator",
            "export_estimator_savedmodel=library.tpu.tpu_estimator.export_estimator_savedmodel",
        ),
        unsupported("TPUDistributionStrategy keras_to_tpu_model", *_KERAS),
        unsupported(
            "AsyncCheckpointSaverHook",
            "was removed from TensorFlow together with Estimator.",
            "Use tf.train.CheckpointSaverHook, which takes the same arguments and saves before it returns.",
        ),
        unsupported("profiler", "held the protos of the old TPU profiler.", "Use TensorBoard's profiler plugin."),
    ],
    "contrib.tpu.python.ops": [same_as("python.tpu.ops", "tpu_ops")],
    "contrib.tpu.python.tpu": [
        same_as(
            "python.tpu",
            """_tpu_estimator_embedding async_checkpoint bfloat16 datasets device_assignment error_handling
            feature_column functional session_support tensor_tracer topology tpu tpu_config tpu_context
            tpu_embedding_gradient tpu_estimator tpu_feed tpu_function tpu_optimizer tpu_sharding tpu_system_metadata
            training_loop util""",
        ),
        unsupported("keras_support keras_tpu_variables", *_KERAS),
        unsupported(
            "tpu_embedding",
            "belongs to TPUEstimator's embedding API, which TensorFlow has removed.",
            "Use tf.nn.embedding_lookup with an ordinary optimizer.",
        ),
    ],
}
