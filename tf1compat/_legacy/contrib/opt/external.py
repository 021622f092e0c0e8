"""Lets an optimizer outside TensorFlow, such as SciPy's L-BFGS, minimize a loss."""

from typing import Any, Callable, Dict, List

import numpy as np

from tf1compat._backend import tf
from tf1compat.errors import InvalidValueError, UnsupportedImportError


def _flat(tensors: List[Any]) -> Any:
    return tf.concat([tf.reshape(tensor, [-1]) for tensor in tensors], 0)


def _flat_gradient(value: Any, variables: List[Any]) -> Any:
    pairs = zip(tf.gradients(value, variables), variables)
    return _flat([tf.zeros_like(variable) if gradient is None else gradient for gradient, variable in pairs])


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
        self._results = [tf.placeholder(variable.dtype.base_dtype, variable.shape) for variable in self._vars]
        self._var_updates = [tf.assign(variable, result) for variable, result in zip(self._vars, self._results)]
        self._packed_var = _flat(self._vars)
        self._packed_loss_grad = _flat_gradient(loss, self._vars)
        self._constraints: Dict[str, List[Any]] = {}
        for kind, tensors in ("equality", equalities or []), ("inequality", inequalities or []):
            self._constraints[f"{kind}_funcs"] = list(tensors)
            self._constraints[f"{kind}_grad_funcs"] = [_flat_gradient(tensor, self._vars) for tensor in tensors]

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
        shapes = [variable.shape.as_list() for variable in self._vars]
        cuts = np.cumsum([variable.shape.num_elements() for variable in self._vars])[:-1]

        def feed(targets: List[Any], vector: Any) -> Dict[Any, Any]:
            return dict(zip(targets, map(np.reshape, np.split(vector, cuts), shapes)))

        def evaluator(tensors: List[Any], report: Any = None) -> Callable[[Any], Any]:
            def evaluate(vector: Any) -> Any:
                # One flat list, as on 1.15: `compare` pairs results by their places.
                results = session.run([*tensors, *(fetches or [])], {**feed(self._vars, vector), **(feed_dict or {})})
                if report:
                    report(*results[len(tensors) :])
                return results[: len(tensors)]

            return evaluate

        best = self._minimize(
            initial_val=session.run(self._packed_var),
            loss_grad_func=evaluator([self._loss, self._packed_loss_grad], loss_callback),
            packed_bounds=self._packed_bounds,
            step_callback=step_callback or (lambda vector: None),
            optimizer_kwargs=self.optimizer_kwargs,
            **{role: [evaluator([tensor]) for tensor in tensors] for role, tensors in self._constraints.items()},
        )
        session.run(self._var_updates, feed(self._results, best), **run_kwargs)

    def _minimize(self, **problem: Any) -> Any:
        """Returns the best vector. It gets the keywords that `minimize` passes above."""
        raise NotImplementedError("Subclass ExternalOptimizerInterface and implement _minimize.")


def _in_float64(evaluate: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda vector: np.asarray(evaluate(vector)[0], np.float64)


class ScipyOptimizerInterface(ExternalOptimizerInterface):
    """scipy.optimize.minimize, which gets the remaining keywords. The default method is L-BFGS-B."""

    _DEFAULT_METHOD = "L-BFGS-B"

    def _minimize(  # type: ignore[override]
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
        # Recent releases of SciPy would keep to the float32 of a starting point; older ones never did.
        result = optimize.minimize(objective, initial_val.astype(np.float64), **keywords)
        counts = {"iterations": "nit", "functions evaluations": "nfev"}
        report = [f"Message: {result.message}", f"Objective function value: {result.fun:f}"]
        report += [f"Number of {what}: {result[key]}" for what, key in counts.items() if key in result]
        tf.logging.info("Optimization terminated with:\n  %s", "\n  ".join(report))
        return result.x
