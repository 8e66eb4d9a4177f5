"""Render a report as one HTML page that loads nothing and runs nothing."""

import base64
import hashlib
import math
import re
from datetime import UTC, datetime
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from dawnpatrol.report.charts import hours_in_words
from dawnpatrol.report.facts import Chart, ReportFacts
from state.markup import count
from state.models.finding import BLOCKED, ENDED, OPEN

_TEMPLATES = Path(__file__).with_name("templates")


def render(report: ReportFacts) -> str:
    return render_page("page.html.j2", report=report, groups={"Open": OPEN, "Blocked": BLOCKED, "Ended": ENDED})


def render_page(template: str, *more_styles: str, **values: object) -> str:
    """Render a template with the report's filters and styles."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"moment": _moment, "amount": _amount, "top": _top, "counted": count}
    environment.filters |= {"breakable": _breakable, "prose": _prose, "diff": _diff}
    style = "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.css", *more_styles))
    return environment.get_template(template).render(
        style=Markup(style),
        style_digest=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
        **values,
    )


def _breakable(text: str) -> Markup:
    """Let a path or a test's id wrap after `/` and `::`, and not within a word."""
    return Markup("<wbr>").join(re.split(r"(?<=\w/)|(?<=::)", text))


def _prose(text: str) -> Markup:
    """Show what stands between backticks as code."""
    parts = enumerate(re.split(r"`([^`]+)`", text))
    return escape("").join(Markup("<code>{}</code>").format(part) if n % 2 else _breakable(part) for n, part in parts)


def _diff(patch: str) -> Markup:
    """Mark a patch's added and removed lines."""
    tags = {"+": "ins", "-": "del"}
    lines = ((None if line.startswith(("+++ ", "--- ")) else tags.get(line[:1]), line) for line in patch.split("\n"))
    return escape("\n").join(Markup("<{0}>{1}</{0}>").format(tag, line) if tag else line for tag, line in lines)


def _moment(when: datetime, year: int | None = None) -> str:
    """Format a time in UTC, without the year if it is `year`."""
    when = when.astimezone(UTC)
    return f"{when.day} {when:%b}{'' if when.year == year else f' {when.year}'}, {when:%H:%M}"


def _amount(value: float, unit: str) -> str:
    return {"dollars": f"${value:,.2f}", "hours": hours_in_words(value)}.get(unit, f"{value:,.0f}")


def _top(chart: Chart) -> float:
    """Return a round end for the axis, whose half is round too."""
    highest = max(sum(column.values) for column in chart.columns)
    least = {"count": 2, "dollars": 0.02, "hours": 1}[chart.unit]
    if highest <= least:
        return least
    step: float
    if chart.unit == "hours":
        step = 2 if highest <= 48 else 48
    else:
        step = max(2 * 10 ** math.floor(math.log10(highest / 2)), least)
    return step * math.ceil(highest / step)
