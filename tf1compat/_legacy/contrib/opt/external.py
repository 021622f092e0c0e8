"""Lets an optimizer outside TensorFlow, such as SciPy's L-BFGS, minimize a loss."""

from typing import Any, Callable, Dict, List, Sequence

import numpy as np

from tf1compat._backend import tf
from tf1compat._types import Feeds, Fetches, Session, Tensor, TensorLike, Variable
from tf1compat.errors import InvalidValueError, UnsupportedImportError

Evaluator = Callable[[np.ndarray], List[Any]]


def _gradients(value: Tensor, variables: List[Variable]) -> List[Tensor]:
    pairs = zip(tf.gradients(value, variables), variables)
    return [tf.zeros_like(variable) if gradient is None else gradient for gradient, variable in pairs]


def _flat_bounds(variables: List[Any], bounds: Dict[Any, Any]) -> List[Any]:
    """A (lowest, highest) pair for every number in the variables."""
    pairs: List[Any] = []
    for variable in variables:
        lowest, highest = bounds.get(variable, (-np.inf, np.inf))
        shape = variable.shape.as_list()
        pairs.extend(zip(np.broadcast_to(lowest, shape).flat, np.broadcast_to(highest, shape).flat))
    return pairs


class ExternalOptimizerInterface:
    """Presents the variables as one vector. A subclass implements `_minimize`."""

    def __init__(
        self,
        loss: Any,
        var_list: Any = None,
        equalities: Any = None,
        inequalities: Any = None,
        var_to_bounds: Any = None,
        **optimizer_kwargs: Any,
    ) -> None:
        self.optimizer_kwargs = optimizer_kwargs
        self._loss = loss
        self._vars = list(tf.trainable_variables() if var_list is None else var_list)
        if not self._vars:
            raise InvalidValueError(f"{type(self).__name__} has no variables to optimize. Build the model first.")
        self._packed_bounds = None if var_to_bounds is None else _flat_bounds(self._vars, var_to_bounds)
        self._update_placeholders = [tf.placeholder(variable.dtype.base_dtype) for variable in self._vars]
        self._var_updates = [
            tf.assign(variable, tf.reshape(result, variable.shape))
            for variable, result in zip(self._vars, self._update_placeholders)
        ]
        ends = np.cumsum([variable.shape.num_elements() for variable in self._vars]).tolist()
        self._packing_slices = list(map(slice, [0, *ends], ends))
        self._equalities, self._inequalities = list(equalities or []), list(inequalities or [])
        self._packed_var = self._pack(self._vars)
        self._packed_loss_grad = self._pack(_gradients(loss, self._vars))
        self._packed_equality_grads, self._packed_inequality_grads = (
            [self._pack(_gradients(constraint, self._vars)) for constraint in constraints]
            for constraints in (self._equalities, self._inequalities)
        )

    @classmethod
    def _pack(cls, tensors: Sequence[TensorLike]) -> Tensor:
        return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)

    def _make_eval_func(
        self, tensors: Any, session: Session, feed_dict: Feeds, fetches: Fetches, callback: Any = None
    ) -> Evaluator:
        """A function from a candidate vector to the values of `tensors`. `callback` gets those of the `fetches`."""
        wanted = tensors if isinstance(tensors, list) else [tensors]
        places = [
            (variable, place, variable.shape.as_list()) for variable, place in zip(self._vars, self._packing_slices)
        ]

        def evaluate(vector: np.ndarray) -> List[Any]:
            candidate = {variable: np.reshape(vector[place], shape) for variable, place, shape in places}
            # One flat list, as on 1.15: `compare` pairs results by their places.
            results = session.run([*wanted, *fetches], {**candidate, **feed_dict})
            if callback:
                callback(*results[len(wanted) :])
            return results[: len(wanted)]

        return evaluate

    def _make_eval_funcs(
        self, tensors: List[Tensor], session: Session, feed_dict: Feeds, fetches: Fetches, callback: Any = None
    ) -> List[Evaluator]:
        return [self._make_eval_func(each, session, feed_dict, fetches, callback) for each in tensors]

    def minimize(
        self,
        session: Any = None,
        feed_dict: Any = None,
        fetches: Any = None,
        step_callback: Any = None,
        loss_callback: Any = None,
        **run_kwargs: Any,
    ) -> None:
        """Candidates are fed, so the variables change only once, at the end.

        `loss_callback` gets the `fetches` at every evaluation, `step_callback` the vector at every iteration.
        """
        session = session or tf.get_default_session()
        if session is None:
            raise InvalidValueError("minimize needs a session. Pass one, or call it inside `with tf.Session():`.")
        context = session, feed_dict or {}, fetches or []
        best = self._minimize(
            initial_val=session.run(self._packed_var),
            loss_grad_func=self._make_eval_func([self._loss, self._packed_loss_grad], *context, loss_callback),
            equality_funcs=self._make_eval_funcs(self._equalities, *context),
            equality_grad_funcs=self._make_eval_funcs(self._packed_equality_grads, *context),
            inequality_funcs=self._make_eval_funcs(self._inequalities, *context),
            inequality_grad_funcs=self._make_eval_funcs(self._packed_inequality_grads, *context),
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
        )
        results = [best[place] for place in self._packing_slices]
        session.run(self._var_updates, dict(zip(self._update_placeholders, results)), **run_kwargs)

    def _minimize(
        self,
        initial_val: np.ndarray,
        loss_grad_func: Evaluator,
        equality_funcs: List[Evaluator],
        equality_grad_funcs: List[Evaluator],
        inequality_funcs: List[Evaluator],
        inequality_grad_funcs: List[Evaluator],
        packed_bounds: Any,
        step_callback: Any,
        optimizer_kwargs: Dict[str, Any],
    ) -> np.ndarray:
        """Returns the best vector."""
        raise NotImplementedError("Subclass ExternalOptimizerInterface and implement _minimize.")


def _in_float64(evaluate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda vector: np.asarray(evaluate(vector)[0], np.float64)


def _tnc_options(options: Dict[str, Any]) -> Dict[str, Any]:
    """To TNC, `maxiter` was the limit on evaluations. SciPy renamed it `maxfun`, and then came to ignore it."""
    from scipy import optimize

    is_renamed = "maxfun" in optimize.show_options("minimize", "tnc", disp=False)
    if not is_renamed or "maxiter" not in options:
        return options
    kept = dict(options)
    limit = kept.pop("maxiter")
    return {"maxfun": limit, **kept}


class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """scipy.optimize.minimize, which gets the remaining keywords. The default method is L-BFGS-B."""

    _DEFAULT_METHOD = "L-BFGS-B"

    def _minimize(
        self,
        initial_val: Any,
        loss_grad_func: Any,
        equality_funcs: Any,
        equality_grad_funcs: Any,
        inequality_funcs: Any,
        inequality_grad_funcs: Any,
        packed_bounds: Any,
        step_callback: Any,
        optimizer_kwargs: Any,
    ) -> Any:
        try:
            from scipy import optimize
        except ImportError as error:
            raise UnsupportedImportError("ScipyOptimizerInterface needs SciPy.\npip install scipy") from error

        def objective(vector: Any) -> Any:
            loss, gradient = loss_grad_func(vector)
            return np.asarray(loss).item(), gradient.astype(np.float64)

        kinds = ("eq", equality_funcs, equality_grad_funcs), ("ineq", inequality_funcs, inequality_grad_funcs)
        constraints = [
            {"type": kind, "fun": _in_float64(value), "jac": _in_float64(slope)}
            for kind, values, slopes in kinds
            for value, slope in zip(values, slopes)
        ]
        ours = {"jac": True, "bounds": packed_bounds, "constraints": constraints, "callback": step_callback}
        taken = sorted(set(ours) & set(optimizer_kwargs))
        if taken:
            raise InvalidValueError(
                f"ScipyOptimizerInterface sets SciPy's {taken[0]!r} itself.\n"
                "Use var_to_bounds, equalities, inequalities or minimize(step_callback=...) instead."
            )
        keywords = {"method": self._DEFAULT_METHOD, **optimizer_kwargs, **ours}
        if str(keywords["method"]).upper() == "TNC":
            keywords["options"] = _tnc_options(keywords.get("options") or {})
        # Recent releases of SciPy would keep to the float32 of a starting point; older ones never did.
        result = optimize.minimize(objective, initial_val.astype(np.float64), **keywords)
        counts = {"iterations": "nit", "functions evaluations": "nfev"}
        report = [f"Message: {result.message}", f"Objective function value: {result.fun:f}"]
        report += [f"Number of {what}: {result[key]}" for what, key in counts.items() if key in result]
        tf.logging.info("Optimization terminated with:\n  %s", "\n  ".join(report))
        return result.x
