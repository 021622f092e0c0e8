"""Augmentation. Keras 2 has moved a transform's center and swapped its axes, and brightens and whitens otherwise."""

import importlib
from typing import Dict, Optional, Sequence

import numpy as np

from tf1compat import errors
from tf1compat._backend.keras import keras2
from tf1compat._legacy.keras.stand_ins import Mixin, plain_stand_in

_AFFINE = ("theta", "tx", "ty", "shear", "zx", "zy")


def apply_affine_transform(
    x: np.ndarray,
    theta: float = 0,
    tx: float = 0,
    ty: float = 0,
    shear: float = 0,
    zx: float = 1,
    zy: float = 1,
    row_axis: int = 0,
    col_axis: int = 1,
    channel_axis: int = 2,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    order: int = 1,
) -> np.ndarray:
    """`tx` and `zx` go along the rows. The angles are in degrees."""
    if (theta, tx, ty, shear, zx, zy) == (0, 0, 0, 0, 1, 1):
        return x
    turn, slant = np.deg2rad(theta), np.deg2rad(shear)
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix = rotation @ np.array([[zx, -np.sin(slant) * zy], [0, np.cos(slant) * zy]])
    center = (np.array([x.shape[row_axis], x.shape[col_axis]]) + 1) / 2
    offset = center + rotation @ [tx, ty] - matrix @ center
    warp = importlib.import_module("scipy.ndimage").affine_transform
    planes = np.moveaxis(x, channel_axis, 0)
    return np.stack(
        [warp(each, matrix, offset, order=order, mode=fill_mode, cval=cval) for each in planes], channel_axis
    )


def _transformed(
    x: np.ndarray, changes: Dict[str, float], channel_axis: int, mode: str, cval: float, order: int
) -> np.ndarray:
    # As on 1.15, the center comes from the first two axes, wherever the channels are.
    return apply_affine_transform(x, channel_axis=channel_axis, fill_mode=mode, cval=cval, order=order, **changes)  # type: ignore[arg-type]


def random_rotation(
    x: np.ndarray,
    rg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    return _transformed(x, {"theta": np.random.uniform(-rg, rg)}, channel_axis, fill_mode, cval, interpolation_order)


def random_shift(
    x: np.ndarray,
    wrg: float,
    hrg: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    ranges = [("tx", hrg, row_axis), ("ty", wrg, col_axis)]
    shifts = {name: np.random.uniform(-share, share) * x.shape[axis] for name, share, axis in ranges}
    return _transformed(x, shifts, channel_axis, fill_mode, cval, interpolation_order)


def random_shear(
    x: np.ndarray,
    intensity: float,
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    shear = np.random.uniform(-intensity, intensity)
    return _transformed(x, {"shear": shear}, channel_axis, fill_mode, cval, interpolation_order)


def random_zoom(
    x: np.ndarray,
    zoom_range: Sequence[float],
    row_axis: int = 1,
    col_axis: int = 2,
    channel_axis: int = 0,
    fill_mode: str = "nearest",
    cval: float = 0.0,
    interpolation_order: int = 1,
) -> np.ndarray:
    if len(zoom_range) != 2:
        raise errors.InvalidValueError(f"zoom_range must be the least and the greatest factor, not {zoom_range!r}.")
    least, greatest = zoom_range
    zx, zy = (1, 1) if least == greatest == 1 else np.random.uniform(least, greatest, 2)
    return _transformed(x, {"zx": zx, "zy": zy}, channel_axis, fill_mode, cval, interpolation_order)


class _Generator(Mixin):
    @property
    def principal_components(self) -> Optional[np.ndarray]:
        return self.zca_whitening_matrix

    @principal_components.setter
    def principal_components(self, matrix: Optional[np.ndarray]) -> None:
        self.zca_whitening_matrix = matrix

    def apply_transform(self, x: np.ndarray, transform_parameters: Dict[str, float]) -> np.ndarray:
        rest = dict(transform_parameters)
        affine, brightness = {name: rest.pop(name) for name in _AFFINE if name in rest}, rest.pop("brightness", None)
        axes = {name: getattr(self, name) - 1 for name in ("row_axis", "col_axis", "channel_axis")}
        options = dict(affine, fill_mode=self.fill_mode, cval=self.cval, order=self.interpolation_order, **axes)
        x = super().apply_transform(apply_affine_transform(x, **options), rest)  # type: ignore[arg-type]
        # Unlike Keras 2's generator, this first stretches the image over 0 to 255.
        return x if brightness is None else keras2.public("preprocessing.image.apply_brightness_shift")(x, brightness)

    def fit(self, x: np.ndarray, augment: bool = False, rounds: int = 1, seed: Optional[int] = None) -> None:
        if not self.zca_whitening or np.ndim(x) != 4:
            return super().fit(x, augment, rounds, seed)
        if seed is not None:
            np.random.seed(seed)
        images = np.asarray(x, self.dtype) * (self.rescale or 1)
        if augment:
            images = np.array([self.random_transform(each) for _ in range(rounds) for each in images], self.dtype)
        self.mean = images.mean((0, self.row_axis, self.col_axis), keepdims=True)[0]
        rows = (images - self.mean).reshape(len(images), -1)
        directions, variances, _ = np.linalg.svd(rows.T @ rows / len(rows))
        self.principal_components = directions / np.sqrt(variances + self.zca_epsilon) @ directions.T


def __getattr__(name: str) -> type:
    if name == "ImageDataGenerator":
        return plain_stand_in(keras2.public("preprocessing.image.ImageDataGenerator"), _Generator)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
