"""The optional declared passage. The pickers only write into the text box, which is what counts."""

import gradio as gr

from quran_demo.errors import PassageError
from quran_demo.quran import passage
from quran_demo.quran.text import MUSHAF, SURAHS
from quran_demo.web import render
from quran_demo.web.events import on
from quran_demo.web.strings import html, say

_JUZ_COUNT = 30


def picker(blocks: gr.Blocks, shown: gr.HTML) -> None:
    """The controls, which keep `shown` current."""
    typed = gr.Textbox(
        label=say("passage.label"),
        info=say("passage.info"),
        placeholder=say("passage.examples"),
        max_lines=1,
        elem_id="passage",
    )
    names = [(f"{s.number} {s.latin} · {s.arabic}", s.number) for s in SURAHS.values()]
    with gr.Row():
        surah = gr.Dropdown(names, value=None, label=say("passage.surah"), scale=2, min_width=220)
        first, last = _number_list("first", 0), _number_list("last", 0)
    with gr.Row():
        page, juz = _number_list("page", MUSHAF.page_count), _number_list("juz", _JUZ_COUNT)
    on([surah.input], _whole_surah, [surah], [typed, first, last])
    on([first.input, last.input], _ayat, [surah, first, last], [typed])
    on([page.input], lambda number: f"page {number}" if number else gr.skip(), [page], [typed])
    on([juz.input], lambda number: f"juz {number}" if number else gr.skip(), [juz], [typed])
    on([typed.change], notice, [typed], [shown])
    on([blocks.load], _preset, [], [typed, shown])


def _preset(request: gr.Request) -> object:
    """A link can name the passage: `?passage=2:1-5`."""
    typed = dict(request.query_params).get("passage")
    return (typed, notice(typed)) if typed else gr.skip()


def notice(typed: str) -> str:
    if not typed.strip():
        return ""
    try:
        declared = passage.parse(typed)
    except PassageError as error:
        return html("passage", message=str(error), declared=None)
    return html(
        "passage", message=say("passage.set", place=render.span(declared)), declared=declared
    )


def _whole_surah(surah: int | None) -> object:
    if surah is None:
        return gr.skip()
    count = SURAHS[surah].ayah_count
    ends = [gr.Dropdown(_numbers(count), value=number) for number in (1, count)]
    return _ayat(surah, 1, count), *ends


def _ayat(surah: int | None, first: int | None, last: int | None) -> object:
    return f"{surah}:{first}-{max(first, last)}" if surah and first and last else gr.skip()


def _numbers(count: int) -> list[int]:
    return list(range(1, count + 1))


def _number_list(key: str, count: int) -> gr.Dropdown:
    return gr.Dropdown(_numbers(count), value=None, label=say(f"passage.{key}"), min_width=110)
