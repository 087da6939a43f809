"""The review page and the desk. They need no Gradio front end and no model, so they open fast."""

from starlette.responses import HTMLResponse

from quran_demo.web import static
from quran_demo.web.strings import BROWSER_STRINGS, html

_STYLES = ("standalone.css", *static.STYLES, "desk.css")


def page(name: str, up: str) -> HTMLResponse:
    """`up` leads from the page to the routes' prefix, so every address works under any root."""
    files = f"{up}static/{static.version()}"
    context = {"up": up, "files": files, "styles": _STYLES, "strings": BROWSER_STRINGS}
    return HTMLResponse(html(f"{name}_page", script=f"{name}-page.js", **context))
