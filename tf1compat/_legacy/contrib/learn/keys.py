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


class TaskType:
    MASTER = "master"
    PS = "ps"
    WORKER = "worker"
