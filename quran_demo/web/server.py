"""Starting the app."""

from typing import Any

import gradio as gr
from starlette.responses import Response
from starlette.routing import Route

from quran_demo.assets import ASSETS
from quran_demo.web import layout
from quran_demo.web.models import Models
from quran_demo.web.routes import Api, Limits

# Gradio's own file routes would keep strangers' uploads and relay outside addresses.
_UNUSED = ("/gradio_api/upload", "/gradio_api/file={path:path}", "/gradio_api/file/{path:path}")


def serve(share: bool = False) -> None:
    """Serve until interrupted, at GRADIO_SERVER_NAME and GRADIO_SERVER_PORT."""
    page, options = prepare(Limits())
    page.launch(share=share, **options)


def prepare(limits: Limits) -> tuple[gr.Blocks, dict[str, Any]]:
    """The page and the arguments of its `launch`, to which `auth` or `root_path` can be added."""
    models = Models()
    api = Api(models, limits)
    closed = [Route(path, Response(status_code=404)) for path in _UNUSED]
    return layout.build(models), {
        "app_kwargs": {"routes": [*api.routes(), *closed], "lifespan": api.lifespan},
        "theme": gr.themes.Base(primary_hue="emerald", neutral_hue="stone", radius_size="lg"),
        "css_paths": sorted((ASSETS / "css").glob("*.css")),
        "footer_links": ["gradio"],
        "enable_monitoring": False,
        "run_history": False,
    }
