"""The image functions of `scipy.misc`, on Pillow.

Their trap is kept: whatever is not uint8 is stretched so that its least value becomes 0 and its greatest 255.
"""

from types import ModuleType
from typing import Optional

import numpy as np

from tf1compat import errors
from tf1compat._neighbours.kinds import Array, ArrayLike, File, Number, Picture

__all__ = ["bytescale", "fromimage", "imfilter", "imread", "imresize", "imrotate", "imsave", "imshow", "toimage"]

_RESAMPLING = {"nearest": "NEAREST", "lanczos": "LANCZOS", "bilinear": "BILINEAR", "bicubic": "BICUBIC"}
_FILTERS = "blur contour detail edge_enhance edge_enhance_more emboss find_edges sharpen smooth smooth_more".split()
_MODES = {3: ("RGB", "YCbCr"), 4: ("RGBA", "CMYK")}


def _pillow() -> ModuleType:
    try:
        import PIL.Image
        import PIL.ImageFilter
    except ImportError as error:
        raise errors.UnsupportedImportError("scipy.misc's image functions need Pillow: pip install pillow") from error
    return PIL


def _resampling(interp: str) -> int:
    return getattr(_pillow().Image, _RESAMPLING["bicubic" if interp == "cubic" else interp])


def _number(value: Number) -> Number:
    """A Python number, which leaves an array's precision alone on every NumPy."""
    return value.item() if isinstance(value, np.generic) else value


def bytescale(data: Array, cmin: Number = None, cmax: Number = None, high: Number = 255, low: Number = 0) -> Array:
    """Maps `cmin` to `cmax` onto `low` to `high`, as uint8. Data that is uint8 already stays as it is."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"bytescale needs 0 <= low <= high <= 255, not low={low} and high={high}")
    least = data.min() if cmin is None else cmin
    greatest = data.max() if cmax is None else cmax
    span = float(greatest - least if type(greatest) is type(least) else _number(greatest) - _number(least))
    if span < 0:
        raise ValueError(f"bytescale needs cmin <= cmax, not {least} and {greatest}")
    if data.dtype.kind == "u" and least < 0:
        data = data.astype(np.int64)
    stretched = (data - _number(least)) * (float(high - low) / (span or 1)) + _number(low)
    return (np.clip(stretched, _number(low), _number(high)) + 0.5).astype(np.uint8)


def _image(mode: str, pixels: Array) -> Picture:
    return _pillow().Image.frombytes(mode, (pixels.shape[1], pixels.shape[0]), pixels.tobytes())


def _plane_image(
    plane: Array, mode: Optional[str], pal: ArrayLike, cmin: Number, cmax: Number, high: Number, low: Number
) -> Picture:
    if mode == "F":
        return _image(mode, plane.astype(np.float32))
    if mode == "1":
        return _image(mode, plane > high)
    if mode == "I":
        least = _number(plane.min() if cmin is None else cmin)
        greatest = _number(plane.max() if cmax is None else cmax)
        return _image(mode, ((plane * 1.0 - least) * (high - low) / (greatest - least) + low).astype(np.uint32))
    if mode not in (None, "L", "P"):
        raise ValueError(f"mode {mode!r} does not fit an array of shape {plane.shape}")
    image = _image("L", bytescale(plane, cmin, cmax, high, low))
    if pal is not None or mode == "P":
        palette = np.repeat(np.arange(256), 3) if pal is None else np.asarray(pal)
        image.putpalette(palette.astype(np.uint8).tobytes())
    return image


def toimage(
    arr: ArrayLike,
    high: Number = 255,
    low: Number = 0,
    cmin: Number = None,
    cmax: Number = None,
    pal: ArrayLike = None,
    mode: Optional[str] = None,
    channel_axis: Optional[int] = None,
) -> Picture:
    """A Pillow image. Unless told, the channels are the first axis of length 3, or else of length 4."""
    pixels = np.asarray(arr)
    if np.iscomplexobj(pixels):
        raise ValueError("a complex array cannot be made an image")
    if pixels.ndim == 2:
        return _plane_image(pixels, mode, pal, cmin, cmax, high, low)
    if pixels.ndim != 3 or not {3, 4} & set(pixels.shape):
        raise ValueError(f"an image has two axes, or a third of 3 or 4 channels, but the shape is {pixels.shape}")
    if channel_axis is None:
        channel_axis = pixels.shape.index(3 if 3 in pixels.shape else 4)
    modes = _MODES.get(pixels.shape[channel_axis], ())
    if not modes or mode not in (None, *modes):
        raise ValueError(f"mode {mode!r} does not fit the shape {pixels.shape} with channels on axis {channel_axis}")
    return _image(mode or modes[0], np.moveaxis(bytescale(pixels, cmin, cmax, high, low), channel_axis, -1))


def fromimage(im: Picture, flatten: bool = False, mode: Optional[str] = None) -> Array:
    """The pixels of a Pillow image, with a palette resolved. `flatten` gives grey values as float32."""
    if not isinstance(im, _pillow().Image.Image):
        raise TypeError(f"fromimage needs a Pillow image, not {type(im).__name__}")
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode not in (None, im.mode):
        im = im.convert(mode)
    if flatten or im.mode == "1":
        im = im.convert("F" if flatten else "L")
    return np.array(im)


def imread(name: File, flatten: bool = False, mode: Optional[str] = None) -> Array:
    with _pillow().Image.open(name) as image:
        # Pillow used to open a 16-bit grey PNG as 32-bit integers.
        widen = image.format == "PNG" and image.mode == "I;16"
        return fromimage(image.convert("I") if widen else image, flatten, mode)


def imsave(name: File, arr: ArrayLike, format: Optional[str] = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def _resized(image: Picture, width: int, height: int, interp: str) -> Picture:
    if image.mode == "RGBA" and interp != "nearest" and image.size != (width, height):
        return _resized(image.convert("RGBa"), width, height, interp).convert("RGBA")
    # Each pass rounds, and newer Pillow chooses their order. It used to do the rows first.
    return image.resize((width, image.height), _resampling(interp)).resize((width, height), _resampling(interp))


def imresize(arr: ArrayLike, size: ArrayLike, interp: str = "bilinear", mode: Optional[str] = None) -> Array:
    """`size` is a percentage if an integer, a fraction if a float, and otherwise (height, width)."""
    image = toimage(arr, mode=mode)
    if isinstance(size, (int, np.signedinteger)):
        size = size / 100.0
    if isinstance(size, (float, np.floating)):
        size = [length * float(size) for length in (image.height, image.width)]
    return fromimage(_resized(image, int(size[1]), int(size[0]), interp))


def imrotate(arr: ArrayLike, angle: float, interp: str = "bilinear") -> Array:
    return fromimage(toimage(arr).rotate(angle, _resampling(interp)))


def imfilter(arr: ArrayLike, ftype: str) -> Array:
    if ftype not in _FILTERS:
        raise ValueError(f"unknown filter {ftype!r}: choose from {', '.join(_FILTERS)}")
    return fromimage(toimage(arr).filter(getattr(_pillow().ImageFilter, ftype.upper())))


def imshow(arr: ArrayLike) -> None:
    toimage(arr).show()
