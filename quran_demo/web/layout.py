"""The page, from top to bottom."""

import gradio as gr

from quran_demo.assets import ASSETS
from quran_demo.web import model_picker, passage_picker, static
from quran_demo.web.endpoints import PREFIX
from quran_demo.web.models import Models
from quran_demo.web.strings import BROWSER_STRINGS, html, say


def build(models: Models) -> gr.Blocks:
    # The recorder and the views are never an event's output: that would wipe what scripts added.
    with gr.Blocks(title=say("title"), analytics_enabled=False) as page:
        _panel("header", html("header"))
        _panel("hand-in", html("hand_in"))
        _recorder()
        timer = gr.Timer(1, active=False)  # inside a closed accordion it would not tick
        with gr.Row(elem_id="setup"):
            with gr.Column(min_width=300, elem_id="notices"):
                model_notice = _panel("model-notice")
                passage_notice = _panel("passage-notice")
            with gr.Accordion(say("settings"), open=False, elem_id="settings"):
                model_picker.selector(models, page, timer, model_notice)
                passage_picker.picker(page, passage_notice)
        _panel("views", html("views"))
        _panel("credits", html("credits"))
    built: gr.Blocks = page
    return built


def _panel(name: str, content: str = "") -> gr.HTML:
    return gr.HTML(content, elem_id=name, apply_default_css=False, js_on_load=None)


def _recorder() -> None:
    gr.HTML(
        html("recorder"),
        elem_id="recorder",
        apply_default_css=False,
        js_on_load=(ASSETS / "boot.js").read_text(encoding="utf-8"),
        entry=f"{PREFIX}/static/{static.version()}/page.js",
        strings=BROWSER_STRINGS,
    )
