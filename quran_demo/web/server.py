"""Starting the app."""

from typing import Any

import gradio as gr
from starlette.responses import Response
from starlette.routing import Route

from quran_demo.reviews.disk import Disk
from quran_demo.reviews.drafts import Drafts
from quran_demo.reviews.library import Library
from quran_demo.reviews.store import Store
from quran_demo.web import layout, static
from quran_demo.web.desk_routes import DeskApi
from quran_demo.web.models import Models
from quran_demo.web.review_routes import ReviewApi
from quran_demo.web.routes import Api, Limits
from quran_demo.web.strings import html

# Gradio's own file routes would keep strangers' uploads and relay outside addresses.
_UNUSED = ("/gradio_api/upload", "/gradio_api/file={path:path}", "/gradio_api/file/{path:path}")


def serve(share: bool = False) -> None:
    """Serve until interrupted, at GRADIO_SERVER_NAME and GRADIO_SERVER_PORT."""
    page, options = prepare(Limits())
    page.launch(share=share, **options)


def prepare(limits: Limits) -> tuple[gr.Blocks, dict[str, Any]]:
    """The page and the arguments of its `launch`, to which `auth` or `root_path` can be added."""
    models = Models()
    library = Library(Store(Disk.from_environment()), Drafts(limits.draft_seconds))
    api = Api(models, limits, library)
    routes = [*api.routes(), *ReviewApi(library).routes(), *DeskApi(library).routes()]
    styles = static.styles(*static.STYLES)
    closed = [Route(path, Response(status_code=404)) for path in _UNUSED]
    return layout.build(models), {
        "app_kwargs": {"routes": [*routes, *closed], "lifespan": api.lifespan},
        "theme": gr.themes.Base(primary_hue="emerald", neutral_hue="stone", radius_size="lg"),
        "css": str(styles),
        "head": html("head", styles=styles),
        "footer_links": ["gradio"],
        "enable_monitoring": False,
        "run_history": False,
    }
