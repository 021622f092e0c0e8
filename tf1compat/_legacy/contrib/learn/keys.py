"""The constants of tf.contrib.learn."""

from tf1compat.errors import InvalidValueError


class ModeKeys:
    TRAIN = "train"
    EVAL = "eval"
    INFER = "infer"

    @classmethod
    def validate(cls, key: str) -> None:
        if key not in (cls.TRAIN, cls.EVAL, cls.INFER):
            raise InvalidValueError(f"Invalid mode {key}. Use ModeKeys.TRAIN, EVAL or INFER.")


class PredictionKey:
    CLASSES = "classes"
    GENERIC = "output"
    LOGISTIC = "logistic"
    LOGITS = "logits"
    PROBABILITIES = "probabilities"
    SCORES = "scores"
    TOP_K = "top_k"


class ProblemType:
    UNSPECIFIED, CLASSIFICATION, LINEAR_REGRESSION, LOGISTIC_REGRESSION = range(4)


class PredictionType:
    SINGLE_VALUE, MULTIPLE_VALUE = 1, 2


class RNNKeys:
    FINAL_STATE_KEY, LABELS_KEY = "final_state", "__labels__"
    SEQUENCE_LENGTH_KEY, STATE_PREFIX = "sequence_length", "rnn_cell_state"


class TaskType:
    MASTER = "master"
    PS = "ps"
    WORKER = "worker"


class Environment:
    CLOUD = "cloud"
    GOOGLE = "google"
    LOCAL = "local"


class MetricKey:
    ACCURACY = "accuracy"
    ACCURACY_BASELINE = "accuracy/baseline_label_mean"
    ACCURACY_MEAN = "accuracy/threshold_%f_mean"
    AUC = "auc"
    AUC_PR = "auc_precision_recall"
    CLASS_AUC = f"{AUC}/class%d"
    CLASS_AUC_PR = f"{AUC_PR}/class%d"
    LABEL_MEAN = "labels/actual_label_mean"
    LOSS = "loss"
    PRECISION_MEAN = "precision/positive_threshold_%f_mean"
    PREDICTION_MEAN = "labels/prediction_mean"
    RECALL_MEAN = "recall/positive_threshold_%f_mean"
    CLASS_LABEL_MEAN = f"{LABEL_MEAN}/class%d"
    CLASS_LOGITS_MEAN = "labels/logits_mean/class%d"
    CLASS_PREDICTION_MEAN = f"{PREDICTION_MEAN}/class%d"
    CLASS_PROBABILITY_MEAN = "labels/probability_mean/class%d"
