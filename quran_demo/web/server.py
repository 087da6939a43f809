"""Starting the app."""

from typing import Any

import gradio as gr
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import Response
from starlette.routing import Route

from quran_demo.reviews.disk import Disk
from quran_demo.reviews.drafts import Drafts
from quran_demo.reviews.library import Library
from quran_demo.reviews.store import Store
from quran_demo.web import layout, static
from quran_demo.web.desk_routes import DeskApi
from quran_demo.web.limits import Limits
from quran_demo.web.models import Models
from quran_demo.web.review_routes import ReviewApi
from quran_demo.web.routes import Api
from quran_demo.web.strings import html

# These routes of Gradio's would write strangers' files outside the quota, or relay addresses.
_UNUSED = ("upload", "file={path:path}", "file/{path:path}", "deep_link", "process_recording")
_BODY_BYTES = 1_000_000  # for Gradio's own routes; each of ours replaces it with its own limit
_QUEUE_POLL_SECONDS = 0.5


def serve(share: bool = False) -> None:
    """Serve until interrupted, at GRADIO_SERVER_NAME and GRADIO_SERVER_PORT."""
    page, options = prepare(Limits.from_environment())
    page.launch(share=share, **options)


def prepare(limits: Limits) -> tuple[gr.Blocks, dict[str, Any]]:
    """The page and the arguments of its `launch`, to which `auth` or `root_path` can be added."""
    models = Models()
    library = Library(Store(Disk.from_environment()), Drafts(limits.draft_seconds))
    api = Api(models, limits, library)
    routes = [*api.routes(), *ReviewApi(library).routes(), *DeskApi(library).routes()]
    styles = static.styles(*static.STYLES)
    closed = [Route(f"/gradio_api/{path}", Response(status_code=404)) for path in _UNUSED]
    page = layout.build(models)
    _rest_queue(page)
    return page, {
        "app_kwargs": {
            "routes": [*routes, *closed],
            "lifespan": api.lifespan,
            "middleware": [Middleware(RequestBodyLimitMiddleware, _BODY_BYTES)],
        },
        "theme": gr.themes.Base(primary_hue="emerald", neutral_hue="stone", radius_size="lg"),
        "css": str(styles),
        "head": html("head", styles=styles),
        "footer_links": ["gradio"],
        "enable_monitoring": False,
        "run_history": False,
    }


def _rest_queue(page: gr.Blocks) -> None:
    """No event uses Gradio's queue, which would otherwise wake a thousand times a second."""
    page._queue.sleep_when_free = page._queue.progress_update_sleep_when_free = _QUEUE_POLL_SECONDS
