"""One HTML file for a run, which opens offline."""

import datetime
import html
import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import plotly.graph_objects as go
from markdown_it import MarkdownIt
from plotly.offline import get_plotlyjs

from dashboard.figures.network import Drawing, drawing_html, vis_script
from dashboard.figures.section import Section
from dashboard.provenance import describe, script
from engine.core.outcome import Outcome
from engine.jobs.run import Run
from engine.registry import METHODS

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
_MOST_ROWS = 200
# Whatever a user's text holds, the browser will fetch nothing.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)


def report_sections(method: str, outcome: Outcome, follow_ups: Mapping[str, Any]) -> list[Section]:
    return importlib.import_module(f"dashboard.views.{method}.sections").report(outcome, follow_ups)


def report_html(run: Run, outcome: Outcome, follow_ups: Mapping[str, Any]) -> str:
    """The answer, figures and checks, then the settings, code and versions behind them."""
    method = METHODS[run.method]
    sections = report_sections(run.method, outcome, follow_ups)
    kinds = {type(section.content) for section in sections}
    scripts = f"<script>{get_plotlyjs()}</script>" if go.Figure in kinds else ""
    scripts += vis_script() if Drawing in kinds else ""
    style = (Path(__file__).parent / "assets" / "report.css").read_text(encoding="utf-8")
    made = datetime.datetime.fromtimestamp(run.created, datetime.UTC)
    body = [_section(s, f"part-{i}") for i, s in enumerate(sections + _record(run, outcome))]
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{method.title} · Whyboard</title>
<style>{style}</style>
{scripts}
</head>
<body>
<h1>{method.title}</h1>
<p class="caption">{_MARKDOWN.renderInline(describe(run))} {made:%d %B %Y, %H:%M} UTC.</p>
{"".join(body)}
<h2>The code</h2>
<pre>{html.escape(script(run))}</pre>
</body>
</html>
"""


def _record(run: Run, outcome: Outcome) -> list[Section]:
    method = METHODS[run.method]
    roles = [
        (s.label, run.options[s.name]) for s in method.roles_type.specs() if s.name in run.options
    ]
    settings = [(s.label, getattr(outcome.settings, s.name)) for s in outcome.settings.specs()]
    rows = [(name, _setting(value)) for name, value in roles + settings]
    versions = ", ".join(f"{name} {version}" for name, version in run.versions.items())
    table = pd.DataFrame(rows, columns=["Setting", "Value"])
    return [Section("Columns and settings", content=table), Section("Versions", versions)]


def _setting(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "automatic" if value is None else str(value)


def _section(section: Section, element_id: str) -> str:
    parts = [f"<h2>{_MARKDOWN.renderInline(section.title)}</h2>" if section.title else ""]
    if section.sentence:
        parts.append(f'<div class="{section.tone}">{_MARKDOWN.render(section.sentence)}</div>')
    parts.append(_content(section.content, element_id))
    if section.caption:
        parts.append(f'<div class="caption">{_MARKDOWN.render(section.caption)}</div>')
    return f"<section>{''.join(parts)}</section>\n"


def _content(content: Any, element_id: str) -> str:
    if isinstance(content, go.Figure):
        figure = go.Figure(content).update_layout(template="plotly_white")
        config = {"displaylogo": False, "responsive": True}
        return figure.to_html(config, full_html=False, include_plotlyjs=False, div_id=element_id)
    if isinstance(content, pd.DataFrame):
        table = content.head(_MOST_ROWS).to_html(
            index=any(content.index.names), border=0, na_rep="–", float_format=_number
        )
        cut = f"<p>The first {_MOST_ROWS} of {len(content):,} rows.</p>"
        return f'<div class="table">{table}</div>' + (cut if len(content) > _MOST_ROWS else "")
    return "" if content is None else drawing_html(content, element_id)


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
