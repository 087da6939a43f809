"""How the page's own Gradio events are wired: quietly, and outside the public API."""

from functools import partial

import gradio as gr

on = partial(
    gr.on, queue=False, api_visibility="private", show_progress="hidden", trigger_mode="always_last"
)
