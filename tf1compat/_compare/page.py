"""The report as one HTML page, with no script and nothing to fetch."""

import math
from html import escape
from pathlib import Path
from string import Template
from typing import Any, Dict, Iterable, List, Optional, Sequence

from tf1compat._compare import wording

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 900, 260, 70, 16, 12, 40
_STRIP_WIDTH, _STRIP_HEIGHT = 420, 30
#: The bars show relative differences from ten to this power up to 1.
_SMALLEST_POWER = -8
_MOST_CURVES = 6


def _is_number(value: Optional[float]) -> bool:
    return value is not None and math.isfinite(value)


def _ticks(low: float, high: float, smallest: float = 0.0) -> List[float]:
    """Round numbers between the two."""
    power = 10 ** math.floor(math.log10((high - low) / 5))
    gap = max(smallest, next(power * factor for factor in (1, 2, 5, 10) if (high - low) / (power * factor) <= 6))
    return [number * gap for number in range(math.ceil(low / gap), math.floor(high / gap) + 1)]


def _loss_chart(loss: Dict[str, Any], steps: int) -> str:
    values = [point[run] for point in loss["points"] for run in ("reference", "here") if _is_number(point[run])]
    caption = f"<figcaption><code>{escape(loss['name'])}</code></figcaption>"
    if not values or max(map(abs, values)) > 1e300:
        return f"<figure>{caption}<p>No finite value to draw.</p></figure>"
    margin = max(0.05 * (max(values) - min(values)), 1e-4 * abs(values[0]), 1e-12)
    low, high = min(values) - margin, max(values) + margin

    def x(step: float) -> str:
        return f"{_LEFT + (_WIDTH - _LEFT - _RIGHT) * (step - 0.5) / max(steps, 1):.1f}"

    def y(value: float) -> str:
        return f"{_TOP + (_HEIGHT - _TOP - _BOTTOM) * (high - value) / (high - low):.1f}"

    parts = []
    for tick in _ticks(low, high):
        parts.append(f'<line class="grid" x1="{_LEFT}" x2="{_WIDTH - _RIGHT}" y1="{y(tick)}" y2="{y(tick)}"/>')
        parts.append(f'<text x="{_LEFT - 8}" y="{y(tick)}" dy="4" text-anchor="end">{tick:.6g}</text>')
    for tick in _ticks(0.5, max(steps, 1) + 0.5, smallest=1):
        parts.append(f'<text x="{x(tick)}" y="{_HEIGHT - 22}" text-anchor="middle">{tick:.0f}</text>')
    parts.append(f'<text x="{(_WIDTH + _LEFT) // 2}" y="{_HEIGHT - 4}" text-anchor="middle">training step</text>')
    for run, radius in (("reference", 4.5), ("here", 2)):
        points = [point for point in loss["points"] if _is_number(point[run])]
        path = " ".join(f"{x(point['step'])},{y(point[run])}" for point in points)
        parts.append(f'<polyline class="{run}" points="{path}"/>')
        parts += [
            f'<circle class="{run}" cx="{x(point["step"])}" cy="{y(point[run])}" r="{radius}">'
            f"<title>step {point['step']}, {run}: {point[run]:.9g}</title></circle>"
            for point in points
        ]
    chart = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="Both loss curves">{"".join(parts)}</svg>'
    return f"<figure>{caption}{chart}</figure>"


def _strip(points: Sequence[Dict[str, Any]], steps: int, differs_from: float) -> str:
    """A bar for each step."""
    slot = _STRIP_WIDTH / (steps + 1)
    bars = []
    for point in points:
        relative = min(max(point["relative"], 10.0**_SMALLEST_POWER), 1.0)
        height = 1.5 + (_STRIP_HEIGHT - 1.5) * (1 - math.log10(relative) / _SMALLEST_POWER)
        kind = "over" if point["excess"] > 1 or point["step"] == differs_from else "within"
        bars.append(
            f'<rect class="{kind}" x="{point["step"] * slot:.1f}" y="{_STRIP_HEIGHT - height:.1f}" '
            f'width="{max(slot * 0.8, 1.5):.1f}" height="{height:.1f}">'
            f"<title>step {point['step']}: {point['relative']:.2g}</title></rect>"
        )
    return f'<svg viewBox="0 0 {_STRIP_WIDTH} {_STRIP_HEIGHT}" preserveAspectRatio="none">{"".join(bars)}</svg>'


def _row(value: Dict[str, Any], steps: int, differs_from: float) -> str:
    largest = max((point["difference"] for point in value["points"] if point["difference"] is not None), default=None)
    cells = [
        f"<code>{escape(value['name'])}</code>",
        escape({"fetch": "fetched", "input": "fed"}.get(value["kind"], value["kind"])),
        _strip(value["points"], steps, differs_from),
        "" if largest is None else f"{largest:.2g}",
        f"step {differs_from}" if value["differs"] else "",
    ]
    return f'<tr class="{"differs" * value["differs"]}">{"".join(f"<td>{cell}</td>" for cell in cells)}</tr>'


def _items(texts: Iterable[str]) -> str:
    return "\n".join(f"<li>{escape(text)}</li>" for text in texts)


def render(report: Dict[str, Any]) -> str:
    firsts = {(one["kind"], one["variable"]): one["step"] for one in report["differences"]}
    order = {key: position for position, key in enumerate(firsts)}
    values = sorted(report["values"], key=lambda value: order.get((value["kind"], value["name"]), len(order)))
    steps = max([report["steps"], *(value["points"][-1]["step"] for value in values)])
    charts = [_loss_chart(loss, steps) for loss in report["losses"][:_MOST_CURVES]]
    return Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8")).substitute(
        subject=escape(wording.subject(report)),
        verdict=report["verdict"].replace(" ", "-"),
        headline=escape(wording.headline(report)),
        findings=_items(map(wording.finding, report["differences"][:10])),
        cause=_items(wording.cause(report)),
        notes=_items(wording.notes(report)),
        losses="\n".join(charts) or "<p>The script's steps have no loss to draw.</p>",
        steps=steps,
        rows="\n".join(_row(value, steps, firsts.get((value["kind"], value["name"]), -1)) for value in values),
    )
