"""Bijectors that map each number on its own."""

import math
from typing import Any

from tf1compat._backend import tf
from tf1compat._backend.contrib.distributions import Bijector, util
from tf1compat._legacy.contrib.distributions import base
from tf1compat._legacy.contrib.subclassing import exposes, never_calls
from tf1compat._types import Tensor, TensorLike
from tf1compat.errors import InvalidValueError


@never_calls("_maybe_assert_valid _maybe_assert_valid_x _maybe_assert_valid_y _maybe_assert_valid_concentration")
class _Elementwise(Bijector):
    def __init__(self, validate_args: bool, name: str, is_constant: bool = False) -> None:
        super().__init__(None, is_constant, validate_args, forward_min_event_ndims=0, name=name)

    def _valid(self, value: Any, check: Any) -> Any:
        return base.checked(self.validate_args, value, check)


class AbsoluteValue(_Elementwise):
    """Not injective: the inverse is the pair (-y, y)."""

    _is_injective = False

    def __init__(self, validate_args: bool = False, name: str = "absolute_value") -> None:
        super().__init__(validate_args, name, is_constant=True)

    def _forward(self, x: Any) -> Any:
        return tf.abs(x)

    def _inverse(self, y: Any) -> Any:
        y = self._valid(y, tf.assert_non_negative)
        return -y, y

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return (self._valid(tf.zeros([], y.dtype), lambda _: tf.assert_non_negative(y)),) * 2


@exposes("power")
class PowerTransform(_Elementwise):
    """(1 + power * x) ** (1 / power), which is exp(x) at power 0."""

    def __init__(self, power: Any = 0.0, validate_args: bool = False, name: str = "power_transform") -> None:
        super().__init__(validate_args, name)
        known = tf.get_static_value(tf.convert_to_tensor(power))
        if known is None or known < 0:
            raise InvalidValueError("The power of a PowerTransform must be a constant that is not negative.")
        self._power = float(known)

    def _log_forward(self, x: Any) -> Any:
        if not self.power:
            return x
        return tf.log1p(self._valid(x * self.power, lambda scaled: tf.assert_non_negative(scaled + 1))) / self.power

    def _forward(self, x: Any) -> Any:
        return tf.exp(self._log_forward(x))

    def _inverse(self, y: Any) -> Any:
        logarithm = tf.log(base.positive(self.validate_args, y))
        return tf.expm1(self.power * logarithm) / self.power if self.power else logarithm

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return self._log_forward(x) * (1 - self.power)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return tf.log(base.positive(self.validate_args, y)) * (self.power - 1)


class Exp(PowerTransform):
    def __init__(self, validate_args: bool = False, name: str = "exp") -> None:
        super().__init__(0.0, validate_args, name)


class Sigmoid(_Elementwise):
    def __init__(self, validate_args: bool = False, name: str = "sigmoid") -> None:
        super().__init__(validate_args, name)

    def _forward(self, x: Any) -> Any:
        return tf.sigmoid(x)

    def _inverse(self, y: Any) -> Any:
        return tf.log(y) - tf.log1p(-y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log_sigmoid(x) + tf.log_sigmoid(-x)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -(tf.log(y) + tf.log1p(-y))


@exposes("hinge_softness")
class Softplus(_Elementwise):
    def __init__(self, hinge_softness: Any = None, validate_args: bool = False, name: str = "softplus") -> None:
        super().__init__(validate_args, name)
        self._hinge_softness = None if hinge_softness is None else self._valid(hinge_softness, base.assert_nonzero)

    def _softness(self, like: Any) -> Any:
        return 1 if self.hinge_softness is None else tf.cast(self.hinge_softness, like.dtype)

    def _forward(self, x: Any) -> Any:
        return tf.nn.softplus(x / self._softness(x)) * self._softness(x)

    def _inverse(self, y: Any) -> Any:
        return util.softplus_inverse(y / self._softness(y)) * self._softness(y)

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log_sigmoid(x / self._softness(x))

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -tf.log(-tf.expm1(-y / self._softness(y)))


class Softsign(_Elementwise):
    def __init__(self, validate_args: bool = False, name: str = "softsign") -> None:
        super().__init__(validate_args, name)

    def _forward(self, x: Any) -> Any:
        return x / (tf.abs(x) + 1)

    def _inverse(self, y: Any) -> Any:
        return y / base.positive(self.validate_args, 1 - tf.abs(y))

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return -2 * tf.log1p(tf.abs(x))

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return -2 * tf.log1p(-self._valid(tf.abs(y), base.assert_unit_interval))


class Square(_Elementwise):
    def __init__(self, validate_args: bool = False, name: str = "square") -> None:
        super().__init__(validate_args, name)

    def _forward(self, x: Any) -> Any:
        return tf.square(self._valid(x, tf.assert_non_negative))

    def _inverse(self, y: Any) -> Any:
        return tf.sqrt(self._valid(y, tf.assert_non_negative))

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return tf.log(self._valid(x, tf.assert_non_negative)) + math.log(2)


@exposes("loc scale")
class Gumbel(_Elementwise):
    """The Gumbel distribution's CDF."""

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, validate_args: bool = False, name: str = "gumbel") -> None:
        super().__init__(validate_args, name)
        self._loc, self._scale = tf.convert_to_tensor(loc), base.positive(validate_args, scale)

    def _forward(self, x: Any) -> Any:
        return tf.exp(-tf.exp((self.loc - x) / self.scale))

    def _inverse(self, y: Any) -> Any:
        return self.loc - tf.log(-tf.log(self._valid(y, base.assert_unit_interval))) * self.scale

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        below = (self.loc - x) / self.scale
        return below - tf.exp(below) - tf.log(self.scale)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        logarithm = tf.log(self._valid(y, base.assert_unit_interval))
        return tf.log(self.scale) - logarithm - tf.log(-logarithm)


@exposes("scale concentration")
class Weibull(_Elementwise):
    """The Weibull distribution's CDF."""

    def __init__(
        self,
        scale: TensorLike = 1.0,
        concentration: TensorLike = 1.0,
        validate_args: bool = False,
        name: str = "weibull",
    ) -> None:
        super().__init__(validate_args, name)
        self._scale, self._concentration = (base.positive(validate_args, each) for each in (scale, concentration))
        tf.assert_same_float_dtype([self._scale, self._concentration])

    def _hazard(self, x: Tensor) -> Tensor:
        return (self._valid(x, tf.assert_non_negative) / self.scale) ** self.concentration

    def _forward(self, x: Tensor) -> Tensor:
        return -tf.expm1(-self._hazard(x))

    def _inverse(self, y: Tensor) -> Tensor:
        hazard = -tf.log1p(-self._valid(y, base.assert_unit_interval))
        return hazard ** tf.reciprocal(self.concentration) * self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        rate = tf.log(self.concentration / self.scale) + tf.log(x / self.scale) * (self.concentration - 1)
        return rate - self._hazard(x)

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_det_jacobian(self._inverse(y))


@exposes("concentration1 concentration0")
class Kumaraswamy(_Elementwise):
    """The Kumaraswamy distribution's quantile function."""

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        validate_args: bool = False,
        name: str = "kumaraswamy",
    ) -> None:
        super().__init__(validate_args, name)
        self._concentration1 = base.positive(validate_args, concentration1)
        self._concentration0 = base.positive(validate_args, concentration0)

    def _forward(self, x: Any) -> Any:
        power = -tf.expm1(tf.log1p(-self._valid(x, base.assert_unit_interval)) / self.concentration0)
        return tf.pow(power, 1 / self.concentration1)

    def _inverse(self, y: Any) -> Any:
        return 1 - tf.pow(1 - self._valid(y, base.assert_unit_interval) ** self.concentration1, self.concentration0)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        a, b, y = self.concentration1, self.concentration0, self._valid(y, base.assert_unit_interval)
        return tf.log(a * b) + tf.log(y) * (a - 1) + tf.log1p(-(y**a)) * (b - 1)


def _log_cosh(x: Any) -> Any:
    return x + tf.nn.softplus(-2 * x) - math.log(2)


@exposes("skewness tailweight")
class SinhArcsinh(_Elementwise):
    """sinh((asinh(x) + skewness) * tailweight)."""

    def __init__(
        self, skewness: Any = None, tailweight: Any = None, validate_args: bool = False, name: str = "SinhArcsinh"
    ) -> None:
        super().__init__(validate_args, name)
        self._skewness = tf.convert_to_tensor(0.0 if skewness is None else skewness)
        tailweight = tf.convert_to_tensor(1.0 if tailweight is None else tailweight, self.skewness.dtype)
        self._tailweight = base.positive(validate_args, tailweight)

    def _outward(self, x: Any) -> Any:
        return self.tailweight * (self.skewness + tf.asinh(x))

    def _inward(self, y: Any) -> Any:
        return tf.asinh(y) / self.tailweight - self.skewness

    def _forward(self, x: Any) -> Any:
        return tf.sinh(self._outward(x))

    def _inverse(self, y: Any) -> Any:
        return tf.sinh(self._inward(y))

    def _forward_log_det_jacobian(self, x: Any) -> Any:
        return _log_cosh(self._outward(x)) - _log_cosh(tf.asinh(x)) + tf.log(self.tailweight)

    def _inverse_log_det_jacobian(self, y: Any) -> Any:
        return _log_cosh(self._inward(y)) - _log_cosh(tf.asinh(y)) - tf.log(self.tailweight)
