"""The call that R echoes at the top of a printed model."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from rstack.models.family import Family
from rstack.rbase.format import number_text


def changed_arguments(family: Family, names: Iterable[str]) -> list[str]:
    """`name = value` in R's spelling, for each of these arguments that is not at its default."""
    defaults = {field.name: field.default for field in fields(family)}
    return [
        f"{name.replace('_', '.')} = {_source(getattr(family, name))}"
        for name in names
        if getattr(family, name) != defaults[name]
    ]


def echoed_call(function: str, arguments: Iterable[str], cutoff: int) -> str:
    """R starts a new line at the first argument that would begin past `cutoff`."""
    first, *others = arguments
    lines = [f"{function}({first}"]
    for argument in others:
        lines[-1] += ", "
        if len(lines[-1]) > cutoff:
            lines.append("    ")
        lines[-1] += argument
    return "\n".join(lines) + ")"


def _source(value: Any) -> str:
    if isinstance(value, Mapping):
        items = (f"{key if key.isidentifier() else f'`{key}`'} = {_source(v)}" for key, v in value.items())
        return f"c({', '.join(items)})"
    if isinstance(value, tuple):
        return f"c({', '.join(map(_source, value))})"
    if isinstance(value, bool):
        return str(value).upper()
    return f'"{value}"' if isinstance(value, str) else number_text(value)
