"""What scikit-learn has lost since 0.19."""

from tf1compat._catalog.python_names.defaults import DEFAULTS
from tf1compat._catalog.python_names.tables import MEMBERS, NAMES, adapted, gone, merged, moved, ours, rewritten


def _old_arguments(module: str, names: str, when: str = "") -> None:
    adapted(f"sklearn.{module}", names, "sklearn_names.old_arguments", (0, 22), when)


# fmt: off
MEMBERS["sklearn.feature_extraction"] = "sklearn_members"
rewritten("sklearn", "cross_validation grid_search learning_curve", "sklearn_splits")
rewritten("sklearn", "preprocessing.imputation utils.linear_assignment_", "sklearn_names")
ours("sklearn.preprocessing", "sklearn_names", "Imputer")
ours("sklearn.decomposition", "sklearn_names", "RandomizedPCA")
ours("sklearn.metrics", "sklearn_names", "jaccard_similarity_score")
merged("sklearn.externals", "joblib", "joblib")
merged("sklearn.externals", "six", "six")
merged("sklearn.externals.six", "moves", "six.moves")
merged("sklearn", "lda qda", "sklearn.discriminant_analysis")
moved("sklearn.lda", "sklearn.discriminant_analysis", "LDA=LinearDiscriminantAnalysis")
moved("sklearn.qda", "sklearn.discriminant_analysis", "QDA=QuadraticDiscriminantAnalysis")
merged("sklearn.cluster", "dbscan_ hierarchical k_means_ mean_shift_ spectral")
merged("sklearn.datasets", "base california_housing samples_generator svmlight_format twenty_newsgroups")
merged("sklearn.decomposition", "incremental_pca kernel_pca nmf pca truncated_svd")
merged("sklearn.ensemble", "bagging forest gradient_boosting iforest weight_boosting")
merged("sklearn.feature_extraction", "stop_words", "sklearn.feature_extraction.text")
merged("sklearn.linear_model", "base coordinate_descent logistic ridge stochastic_gradient")
merged("sklearn.manifold", "isomap mds t_sne")
merged("sklearn.metrics", "classification ranking regression scorer")
merged("sklearn.metrics.cluster", "supervised unsupervised")
merged("sklearn.neighbors", "ball_tree classification kd_tree kde nearest_centroid unsupervised")
merged("sklearn.preprocessing", "data label")
merged("sklearn.svm", "classes")
merged("sklearn.tree", "export tree")
moved("sklearn.metrics", "sklearn.metrics", "calinski_harabaz_score=calinski_harabasz_score")
moved("sklearn.neighbors", "sklearn.metrics", "DistanceMetric")
moved("sklearn.utils.extmath", "scipy.special", "logsumexp")
gone("sklearn.datasets", "fetch_mldata load_boston", "Use sklearn.datasets.fetch_openml.")
gone("sklearn.mixture", "DPGMM GMM VBGMM", "Use GaussianMixture or BayesianGaussianMixture, whose `score` is a mean.")
gone("sklearn.neighbors", "LSHForest", "Use sklearn.neighbors.NearestNeighbors.")
gone("sklearn.linear_model", "RandomizedLasso RandomizedLogisticRegression", "Use feature_selection.SelectFromModel.")

_old_arguments("cluster", "AgglomerativeClustering KMeans", "affinity n_jobs precompute_distances")
_old_arguments("decomposition", "LatentDirichletAllocation", "n_topics")
_old_arguments("ensemble", """AdaBoostClassifier AdaBoostRegressor BaggingClassifier BaggingRegressor
    ExtraTreesClassifier ExtraTreesRegressor GradientBoostingClassifier GradientBoostingRegressor
    RandomForestClassifier RandomForestRegressor""", "base_estimator min_impurity_split presort")
_old_arguments("linear_model", """ElasticNet Lasso LinearRegression LogisticRegression Perceptron Ridge SGDClassifier
    SGDRegressor""", "loss multi_class n_iter normalize penalty")
_old_arguments("manifold", "TSNE", "n_iter")
_old_arguments("metrics", "classification_report confusion_matrix precision_recall_curve roc_curve", "probas_pred")
_old_arguments("model_selection", "GridSearchCV KFold StratifiedKFold cross_val_predict cross_val_score",
               "fit_params iid")
_old_arguments("preprocessing", "MinMaxScaler OneHotEncoder label_binarize normalize scale",
               "categorical_features n_values sparse")
_old_arguments("tree", "DecisionTreeClassifier DecisionTreeRegressor", "min_impurity_split presort")
_old_arguments("utils.class_weight", "compute_class_weight")
for _path in DEFAULTS:
    if _path.startswith("sklearn.") and _path not in NAMES:
        _old_arguments(*_path.partition(".")[2].rsplit(".", 1))
# fmt: on
