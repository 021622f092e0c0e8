"""The part of `cgi` that code outside web servers used."""

import html
from urllib.parse import parse_qs, parse_qsl

__all__ = ["escape", "parse_qs", "parse_qsl"]


def escape(s: str, quote: bool = False) -> str:
    escaped = html.escape(s, quote=False)
    return escaped.replace('"', "&quot;") if quote else escaped
