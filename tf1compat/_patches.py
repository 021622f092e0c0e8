"""Every change that tf1compat makes to code that is not its own, and so to the whole process.

The recorder and the sandbox, which run in a Python that has nothing of ours, keep their own.
"""

from typing import Dict, Set

#: What each patch does. Sorted by name.
PATCHES: Dict[str, str] = {
    "annotations": "a function that the view hands out loses its type annotations, as 1.15's had none",
    "bools in messages": "`Int64List` and `ConfigProto(device_count=...)` take bools for integers",
    "control flow v1": "control flow v2 is off while the library builds a cond that writes a ref variable",
    "datasets": "`interleave` and one-shot iterators are 1.15's, and one with side effects is not prefetched unasked",
    "deprecation notices": "filters drop TensorFlow's notices that a name of 1.15 is deprecated",
    "eager past": "in graph mode `init_scope` leads to the graph, even if the process began eagerly",
    "eager steps": "under `run --max-steps`, a GradientTape counts its gradients",
    "estimator drift": "`BestExporter` remembers across a restart, and early stopping works under a strategy",
    "estimator errors": "Estimator's methods name a damaged checkpoint",
    "excepthook": "an uncaught error gets a hint, and loses our frames",
    "feature columns": "an identity column refuses ids out of range, and columns have 1.15's configs",
    "fusion": "batch norm before tanh or sigmoid is kept out of a fusion for which oneDNN has no kernel",
    "get_variable": "a regularizer runs once and gives a tensor, and an initializer's `**kwargs` get `partition_info`",
    "gradients": "those that our ops lack are registered, and BlockLSTM's with peepholes stays on the CPU",
    "imports": "`__import__` and `importlib.import_module` give the user's code the view",
    "matplotlib preamble": "rcParams take a LaTeX preamble as a list",
    "old neighbours": "pandas, Pillow and scikit-learn show the user their old members; text columns are objects",
    "one Keras": "once Keras is used, `tf.layers` shares its counters, its variables to initialize and its `training`",
    "operation constructor": "`tf.Operation` takes a NodeDef, where it would abort the process",
    "optimizer notes": "an optimizer that the library has met carries one attribute of ours",
    "pickles": "pickle reads and writes 1.15's names for the view's objects, and Keras still knows its metrics",
    "private members": "ops and graphs have 1.15's `_outputs`, `_control_inputs`, `_last_id` and the like",
    "pytest rewriting": "under `pytest --tf1`, test modules get their repairs",
    "real Keras": "stand-alone Keras is loaded under another name, and pickle finds it as `keras`",
    "reductions": "a list of axes may name one twice",
    "resizing": "while slots are made or resized, a variable has a subclass or a new read, and its optimizer a method",
    "saved Lambdas": "the function of a real Lambda layer is saved together with what its repairs need",
    "seeds": "under a seed, op seeds are derived alike on every release, and 1.15 does not fuse shuffle and repeat",
    "session hook": "every way to run a graph goes through what is registered, and Keras's results are copies",
    "shapes": "a size may be a whole float or a bool, and for the user's code unknown sizes are true and unequal",
    "source loading": "the user's files are compiled with their repairs",
    "stop signal": "under `run --max-steps`, a worker thread stops the main thread with SIGURG",
    "tensor class": "graph tensors are made of one subclass of their class, which is the view's `tf.Tensor`",
    "tensor-likes": "a class given to `register_dense_tensor_like_type` passes `tf.is_tensor`",
    "tf32": "a GPU multiplies float32 in float32, unless the user asks for TF32",
    "trainable": "once Keras is used, its layers take 0, 1 and None for `trainable`",
    "training": "the hooks that save checkpoints and summaries, and moving averages, work as on 1.15",
    "tuned graph": "under --tune, a session may run a rewritten copy of its graph",
    "variables": "resource variables have `initialized_value`, and are instances of the view's `tf.Variable`",
}
#: Those that this process has made.
applied: Set[str] = set()


def record(patch: str) -> None:
    """For a patch that is no assignment, such as an entry in a registry."""
    if patch not in PATCHES:
        raise KeyError(f"{patch!r} is not listed in {__name__}")
    applied.add(patch)


def replace(patch: str, owner: object, name: str, value: object) -> None:
    """Sets an attribute of someone else's module or class."""
    record(patch)
    setattr(owner, name, value)
