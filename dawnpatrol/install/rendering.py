"""Fill in a template. Its delimiters are `<< >>` and `<% %>`, because Actions has the braces."""

import json
import re
from pathlib import Path

import jinja2
import yaml


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        variable_start_string="<<",
        variable_end_string=">>",
        block_start_string="<%",
        block_end_string="%>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {"scalar": _scalar, "literal_pattern": _literal_pattern}
    return environment.get_template(f"{template}.j2").render(values)


def _scalar(text: str) -> str:
    """Write a YAML value on one line, quoted only where YAML needs it."""
    is_plain = yaml.safe_dump(text, width=1 << 20) == f"{text}\n...\n"
    if is_plain and "\n" not in text:
        return text
    # As Prettier would have it, or a project's formatting check would fail on the config.
    return "'" + text.replace("'", "''") + "'" if '"' in text and text.isprintable() else _quoted(text)


def _literal_pattern(name: str) -> str:
    """Escape a workflow or branch name for a trigger, where GitHub reads it as a pattern."""
    return _quoted(re.sub(r"([\\*?+\[\]!])", r"\\\1", name))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
