"""Reports as HTML for notebooks. Everything in them is escaped."""

from html import escape
from typing import Any


def html_report(title: str, *parts: Any) -> str:
    """A heading, then each part: text as a paragraph, a frame as a table (with its index, if that is named)."""
    return f"<div><p><strong>{_text(title)}</strong></p>{''.join(map(_part, parts))}</div>"


def _part(part: Any) -> str:
    if isinstance(part, str):
        return f"<p>{_text(part)}</p>" if part.strip() else ""
    shows_index = part.index.name is not None
    return _untypeset(
        part.to_html(index=shows_index, border=0, escape=True, na_rep="NA", float_format="{:.4g}".format)
    )


def _text(text: str) -> str:
    return "<br>".join(_untypeset(escape(line.strip())) for line in text.strip().splitlines())


def _untypeset(html: str) -> str:
    """Notebooks typeset what stands between two dollar signs, unless they are in different elements."""
    return html.replace("$", "<span>$</span>")
