"""What the page says, from one file per language, and the templates that say it."""

import json
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from quran_demo.assets import ASSETS
from quran_demo.report import DISCLAIMER

STRINGS: dict[str, str] = {"disclaimer": DISCLAIMER} | json.loads(
    (ASSETS / "strings" / "en.json").read_text(encoding="utf-8")
)
BROWSER_STRINGS = {key: text for key, text in STRINGS.items() if key.startswith("browser.")}


def say(key: str, **fields: object) -> str:
    return STRINGS[key].format(**fields)


def one_line(name: str) -> str:
    """A visitor's name for something, which must not add a line to a message or a register."""
    return " ".join(name.split())


def html(template: str, **context: object) -> str:
    """A template of `assets/templates`. Every value in it is escaped."""
    return _templates().get_template(f"{template}.html").render(say=say, **context)


@cache
def _templates() -> Environment:
    return Environment(
        loader=FileSystemLoader(ASSETS / "templates"),
        autoescape=True,
        auto_reload=False,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
