"""HParams, the training loop, summaries, the projector, predictors, strategies, and contrib's signatures."""

import glob
import inspect
import pathlib
import tempfile

from tests.probes import kit


def outcome(action):
    try:
        return action()
    except (KeyError, ValueError) as error:
        return "KeyError" if isinstance(error, KeyError) else "ValueError"


def probe_hparams(tf):
    training = tf.contrib.training

    def fresh():
        return training.HParams(n=1, rate=0.5, on=True, word="w", sizes=[1, 2], pair=(0.5, 1.0), free=None)

    texts = [
        "",
        "n=2, rate=3",
        "n=2.5",
        "on=0,word=",
        "word=a b=c",
        "sizes=[3 4,5]",
        "sizes=[]",
        "sizes[0]=1",
        "n=[1]",
        "n",
        "n=1,",
        " n=1",
        "n = 3 ,on=True",
        "on=yes",
        "pair=[1]",
        "rate=inf",
        "word=[a",
        "n=1,n=1",
    ]
    changes = [
        ("n", 1.0),
        ("n", True),
        ("rate", 2),
        ("rate", "2"),
        ("word", 1),
        ("on", 1),
        ("free", "x"),
        ("free", [1]),
        ("sizes", (1,)),
        ("sizes", [2.0]),
        ("new", 1),
    ]
    kinds = {"a": int, "b.c": float}
    changed = fresh()
    changed.del_hparam("pair")
    changed.del_hparam("absent")
    changed.add_hparam("free", 3)
    stored = training.HParams(n=1, on=False, word="é", sizes=[1, 2], rates=[0.5], words=["a"], flags=[True])
    return [
        [outcome(lambda text=text: repr(fresh().parse(text))) for text in texts],
        [outcome(lambda change=change: fresh().override_from_dict(dict([change])).to_json()) for change in changes],
        [
            outcome(lambda text=text: training.parse_values(text, kinds, True))
            for text in ("a[1]=2,a[ 3 ]=4,b.c=1,z=1", "a[1]=1,a=2", "a=2,a[1]=1", "a[1]=1,a[1]=1", "a[0]=[1]")
        ],
        [
            outcome(lambda given=given: fresh().get(*given))
            for given in (["n"], ["n", 2], ["n", "2"], ["z", 2], ["sizes", 1])
        ],
        [outcome(lambda given=given: fresh().add_hparam(*given)) for given in (["n", 1], ["parse", 1], ["z", []])],
        [str(changed), "n" in changed, changed.parse_json('{"rate": 1}').values(), changed.get_model_structure()],
        [
            {name: held.SerializeToString() for name, held in stored.to_proto().hparam.items()},
            training.HParams(stored.to_proto()).values(),
        ],
    ]


def probe_hparams_in_a_meta_graph(tf):
    tf.add_to_collection("hparams", tf.contrib.training.HParams(depth=3))
    stored = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        tf.train.import_meta_graph(stored)
        return repr(tf.get_collection("hparams"))


def probe_training_loop(tf):
    training = tf.contrib.training
    weight = tf.Variable([3.0, -4.0], name="weight")
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.Variable(0, trainable=False, name="updates").assign_add(1))
    loss = tf.reduce_sum(tf.square(weight - 1))
    train_op = training.create_train_op(
        loss, tf.train.GradientDescentOptimizer(0.1), transform_grads_fn=training.clip_gradient_norms_fn(2.0)
    )
    with tempfile.TemporaryDirectory() as folder:
        last = training.train(train_op, folder, hooks=[tf.train.StopAtStepHook(3)])
        return last, training.evaluate_once(tf.train.latest_checkpoint(folder), final_ops=tf.global_variables())


def probe_summaries(tf):
    summary, step = tf.contrib.summary, tf.train.get_or_create_global_step()
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        writer = summary.create_file_writer(folder)
        with writer.as_default():
            summary.scalar("unasked", 1.0)
            is_on = [summary.should_record_summaries()]
            with summary.record_summaries_every_n_global_steps(2):
                summary.scalar("loss", tf.cast(step, tf.float32) * 2, family="train")
            with summary.always_record_summaries():
                summary.histogram("spread", [1.0, 2.0], step=7)
                is_on.append(summary.should_record_summaries())
            session.run(tf.global_variables_initializer())
            summary.initialize(tf.get_default_graph())
            for _ in range(3):
                session.run(summary.all_summary_ops())
                session.run(step.assign_add(1))
            session.run([summary.flush(), summary.graph(tf.constant(b""))])
        events = list(tf.train.summary_iterator(glob.glob(folder + "/*")[0]))
        written = sorted(
            [event.step, value.tag, value.simple_value] for event in events for value in event.summary.value
        )
        return written, session.run(is_on), any(event.graph_def for event in events)


def probe_projector(tf):
    projector = kit.module(tf, "contrib.tensorboard.plugins.projector")
    config = projector.ProjectorConfig(model_checkpoint_path='a "b"')
    embedding = config.embeddings.add(tensor_name="table:0", metadata_path="words.tsv")
    embedding.sprite.single_image_dim.extend([28, 28])
    config.embeddings.extend(
        [projector.EmbeddingInfo(tensor_shape=[2], sprite=projector.SpriteMetadata(image_path="s"))]
    )
    with tempfile.TemporaryDirectory() as folder, tf.summary.FileWriter(folder) as writer:
        projector.visualize_embeddings(writer, config)
        return pathlib.Path(folder, "projector_config.pbtxt").read_text(), config.SerializeToString()


def probe_predictors(tf):
    def model_fn(features, labels, mode):
        y = features["x"] * tf.get_variable("w", initializer=2.0)
        return tf.estimator.EstimatorSpec(mode, {"y": y})

    def receiver():
        inputs = {"x": tf.placeholder(tf.float32, [None], "x")}
        return tf.estimator.export.ServingInputReceiver(inputs, inputs)

    inputs = receiver().features
    outputs = model_fn(inputs, None, "infer").predictions
    with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
        session.run(tf.trainable_variables()[0].assign(3.0))
        tf.saved_model.simple_save(session, folder + "/export", inputs, outputs)
        session.run(tf.train.create_global_step().initializer)
        tf.train.Saver().save(session, folder + "/model")
        names = dict(input_names={"x": "x:0"}, output_names={"z": outputs["y"].name})
        predictors = [
            tf.contrib.predictor.from_saved_model(folder + "/export"),
            tf.contrib.predictor.from_saved_model(folder + "/export", **names),
            tf.contrib.predictor.from_estimator(tf.estimator.Estimator(model_fn, folder), receiver),
        ]
        return [predict({"x": [1, 2]}) for predict in predictors], outcome(lambda: predictors[0]({"z": 1}))


def probe_mirrored_strategy(tf):
    strategy = tf.contrib.distribute.MirroredStrategy(num_gpus=0)
    with strategy.scope():
        weight = tf.get_variable("weight", initializer=2.0)
        iterator = strategy.make_dataset_iterator(tf.data.Dataset.from_tensor_slices([1.0, 2.0, 3.0]).batch(2))
        result = strategy.experimental_run_v2(lambda x: x * weight, (iterator.get_next(),))
    with tf.Session() as session:
        session.run([weight.initializer, iterator.initialize()])
        return session.run(strategy.experimental_local_results(result)), strategy.num_replicas_in_sync


def probe_network(tf):
    class TwoLayers(tf.contrib.eager.Network):
        def __init__(self):
            super().__init__()
            self.first = self.track_layer(tf.layers.Dense(3, tf.tanh))
            self.rest = self.track_layer(tf.contrib.eager.Sequential([tf.layers.Dropout(), tf.sin, tf.layers.Dense(1)]))

        def call(self, x):
            return self.rest(self.first(x), training=False)

    network = TwoLayers()
    outputs = [network(tf.constant(kit.data(2, 2, seed=seed))) for seed in range(2)]
    return kit.trace(tf, outputs), [variable.op.name for variable in network.trainable_variables], len(network.layers)


def probe_metric_objects(tf):
    metrics = tf.contrib.eager.metrics
    scores, labels = tf.constant(kit.data(4, 2)), tf.constant([0, 1, 1, 0])
    calls = [
        (metrics.Mean("my mean"), [scores[0], tf.constant([1.0, 3.0])]),
        (metrics.Accuracy(), [labels, labels * 0]),
        (metrics.SparseAccuracy(), [labels, scores]),
        (metrics.CategoricalAccuracy(), [scores**2, scores]),
        (metrics.BinaryAccuracy(1.0), [labels, scores[:, 0]]),
    ]
    updates = [metric(*arguments) for metric, arguments in calls]
    with tf.Session() as session:
        session.run([metric.init_variables() for metric, _ in calls])
        session.run(updates)
        return session.run({metric.name: metric.result() for metric, _ in calls}), [
            v.op.name for v in tf.local_variables()
        ]


def probe_small_forwards(tf):
    contrib = tf.contrib
    area = contrib.staging.StagingArea([tf.float32], [[2]])
    with contrib.compiler.jit.experimental_jit_scope(False):
        draws = contrib.stateless.stateless_random_uniform([2], [1, 2])
    tf.get_variable("counted", [3, 4])
    options = dict(contrib.tfprof.model_analyzer.TRAINABLE_VARS_PARAMS_STAT_OPTIONS, output="none")
    profile = contrib.tfprof.model_analyzer.print_model_analysis(tf.get_default_graph(), tfprof_options=options)
    with tf.Session() as session:
        session.run(area.put([draws]))
        staged = session.run(area.get())
    known = (
        contrib.util.constant_value(tf.constant([3])),
        contrib.util.make_ndarray(contrib.util.make_tensor_proto([2.0])),
    )
    return staged, known, profile.total_parameters, tf.Session().run(contrib.eager.defun(lambda x: x * 2)(tf.ones([1])))


def probe_kmeans(tf):
    points = tf.constant([[0.0], [1.0], [10.0], [12.0]])
    kmeans = tf.contrib.factorization.KMeans(points, 2, initial_clusters=points[::2])
    _, clusters, distances, _, seed_op, train_op = kmeans.training_graph()
    with tf.Session() as session:
        for op in tf.global_variables_initializer(), seed_op, train_op:
            session.run(op)
        return session.run([clusters, tf.round(distances[0] * 100)])


#: What we write ourselves, as opposed to what TensorFlow still has.
_WRITTEN = {
    "data": """assert_element_shape batch_and_drop_remainder padded_batch_and_drop_remainder read_batch_features
        reduce_dataset sliding_window_batch sloppy_interleave""",
    "distribute": "MirroredStrategy",
    "learn.preprocessing": "ByteProcessor CategoricalProcessor CategoricalVocabulary VocabularyProcessor",
    "learn.datasets.mnist": "DataSet extract_images extract_labels load_mnist read_data_sets",
    "lookup": """HashTable index_table_from_tensor index_to_string index_to_string_table_from_tensor string_to_index
        string_to_index_table_from_file string_to_index_table_from_tensor""",
    "predictor": "from_estimator from_saved_model",
    "training": """GreedyLoadBalancingStrategy HParams RandomStrategy bucket bucket_by_sequence_length create_train_op
        parse_values rejection_sample resample_at_rate stratified_sample weighted_resample""",
    "image": """angles_to_projective_transforms bipartite_match dense_image_warp interpolate_spline rotate
        sparse_image_warp transform translate""",
    "opt": """AdaMaxOptimizer AdamGSOptimizer AdamWOptimizer AddSignOptimizer DropStaleGradientOptimizer LARSOptimizer
        LazyAdamGSOptimizer MomentumWOptimizer MovingAverageOptimizer PowerSignOptimizer
        RegAdagradOptimizer ScipyOptimizerInterface VariableClippingOptimizer""",
    "distributions": """Autoregressive Binomial Cauchy Chi2 Deterministic ExpRelaxedOneHotCategorical Geometric
        HalfNormal Independent InverseGamma Kumaraswamy Logistic Mixture MixtureSameFamily MultivariateNormalDiag
        MultivariateNormalDiagPlusLowRank MultivariateNormalFullCovariance MultivariateNormalTriL NegativeBinomial
        OneHotCategorical Poisson QuantizedDistribution RelaxedBernoulli RelaxedOneHotCategorical SinhArcsinh
        TransformedDistribution VectorLaplaceDiag auto_correlation percentile""",
    "distributions.bijectors": """Affine AffineScalar BatchNormalization Chain Gumbel Inline Invert
        MaskedAutoregressiveFlow Permute RealNVP Reshape ScaleTriL Softplus masked_autoregressive_default_template
        masked_dense real_nvp_default_template""",
}


def probe_signatures(tf):
    found = {}
    for path, names in _WRITTEN.items():
        module = tf.contrib
        for step in path.split("."):
            module = getattr(module, step)
        for name in names.split():
            item = getattr(module, name)
            parameters = inspect.signature(item.__init__ if inspect.isclass(item) else item).parameters.values()
            found[f"{path}.{name}"] = " ".join(
                f"{p.name}={getattr(p.default, '__name__', p.default)}".replace("=_empty", "")
                for p in parameters
                if p.name != "self"
            )
    return found
