"""Importing this gives Pillow's images, fonts and drawings the methods that they had in Pillow 6."""

from typing import Tuple

from tf1compat._catalog.python_names import defaults
from tf1compat._neighbours import era, members
from tf1compat._neighbours.kinds import Argument, ArrayLike, Function
from tf1compat._neighbours.optional import needed

Image, ImageDraw, ImageFont = (needed(f"PIL.{name}") for name in ("Image", "ImageDraw", "ImageFont"))
Size = Tuple[int, int]
_RELEASE = (int(needed("PIL").__version__.partition(".")[0]),)


def _getsize(font: Argument, text: str, *arguments: object, stroke_width: int = 0, **options: object) -> Size:
    left, _, right, bottom = font.getbbox(text, "", *arguments, **options)
    return right - left + 2 * stroke_width, bottom + 2 * stroke_width


def _getsize_multiline(
    font: Argument, text: str, direction: object = None, spacing: int = 4, **options: Argument
) -> Size:
    widths = [_getsize(font, line, **options)[0] for line in text.split("\n")]
    return max(widths), len(widths) * (_getsize(font, "A", **options)[1] + spacing) - spacing


def _multiline_textsize(draw: Argument, text: str, font: object = None, spacing: int = 4, **options: Argument) -> Size:
    return _getsize_multiline(font or draw.getfont(), text, spacing=spacing, **options)


def _textsize(draw: Argument, text: str, font: object = None, spacing: int = 4, **options: Argument) -> Size:
    if "\n" in text:
        return _multiline_textsize(draw, text, font, spacing, **options)
    return _getsize(font or draw.getfont(), text, **options)


def _rectangle(real: Function, draw: object, xy: ArrayLike, *arguments: object, **options: object) -> None:
    """The corners could come in any order."""
    try:
        real(draw, xy, *arguments, **options)
    except ValueError as error:
        if "must be greater than or equal to" not in str(error):
            raise
        flat = list(needed("numpy").ravel(xy))
        (left, right), (top, bottom) = sorted(flat[::2]), sorted(flat[1::2])
        real(draw, [left, top, right, bottom], *arguments, **options)


def _resize(real: Function, image: object, *arguments: object, **options: object) -> object:
    return real(image, *arguments, **options, **era.old_defaults(defaults.RESIZE, _RELEASE, len(arguments), options))


members.adapt(Image.Image, "resize", _resize)
members.add(Image.Image, tostring=Image.Image.tobytes, fromstring=Image.Image.frombytes)
members.add(ImageDraw.ImageDraw, textsize=_textsize, multiline_textsize=_multiline_textsize)
members.adapt(ImageDraw.ImageDraw, "rectangle", _rectangle)
members.add(ImageFont.ImageFont, getsize=_getsize)
members.add(
    ImageFont.FreeTypeFont,
    getsize=_getsize,
    getsize_multiline=_getsize_multiline,
    getoffset=lambda font, text: font.getbbox(text)[:2],
)
