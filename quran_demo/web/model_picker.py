"""The model selector, and the notice that says which model is listening."""

import gradio as gr

from quran_demo.recognizers.catalogue import CATALOGUE
from quran_demo.web.events import on
from quran_demo.web.models import AUTO, Models
from quran_demo.web.strings import html, say


def notice(models: Models, choice: str) -> str:
    return html("model", choice=choice, selection=models.select(choice))


def selector(models: Models, page: gr.Blocks, timer: gr.Timer, shown: gr.HTML) -> None:
    """A dropdown that keeps `shown` current, polling only while a model is loading."""
    dropdown = gr.Dropdown(
        _choices(models), value=models.default, label=say("model.label"), filterable=False
    )

    def refresh(choice: str) -> tuple[str, gr.Timer, gr.Dropdown]:
        # Asked first: a load that ends in between then costs one more tick, not a stale notice.
        pending = models.select(choice).pending
        return notice(models, choice), gr.Timer(active=pending), gr.Dropdown(_choices(models))

    def choose(choice: str) -> tuple[str, gr.Timer, gr.Dropdown]:
        models.select(choice, retry=True)
        return refresh(choice)

    on([page.load, timer.tick], refresh, [dropdown], [shown, timer, dropdown])
    on([dropdown.input], choose, [dropdown], [shown, timer, dropdown])


def _choices(models: Models) -> list[tuple[str, str]]:
    return [(say("model.auto"), AUTO)] + [
        (say("model.unavailable", name=name) if models.unavailable(name) else name, name)
        for name in CATALOGUE
    ]
