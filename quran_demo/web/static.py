"""The pages' scripts and styles, plotly and the Qur'an font: compressed once, and cached."""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock

from markupsafe import Markup
from starlette.requests import Request
from starlette.responses import Response

from quran_demo.assets import ASSETS
from quran_demo.quran.text import FONT

STYLES = ("page.css", "report.css", "review.css")  # of every page, in the order they apply
_FILES = {
    **{path.name: path for path in sorted((ASSETS / "css").glob("*.css"))},
    **{path.name: path for path in sorted((ASSETS / "js").glob("*.js"))},
    "plotly.js": Path(str(files("plotly") / "package_data" / "plotly.min.js")),
    "quran.ttf": FONT,
}
_TYPES = {".css": "text/css", ".js": "text/javascript", ".ttf": "font/ttf"}
_compressing = Lock()  # or a class that arrives together would each compress plotly


@cache
def version() -> str:
    """Part of each file's address, so that a cached copy is never stale."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in _FILES.values())).hexdigest()[:12]


def styles(*names: str) -> Markup:
    """Style sheets as one text, to put inside a page."""
    return Markup("".join(_FILES[name].read_text(encoding="utf-8") for name in names))


def respond(request: Request) -> Response:
    path = _FILES.get(request.path_params["name"])
    if path is None:
        return Response(status_code=404)
    headers = {"Cache-Control": "private, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" not in request.headers.get("Accept-Encoding", ""):
        return Response(path.read_bytes(), headers=headers, media_type=_TYPES[path.suffix])
    headers["Content-Encoding"] = "gzip"
    with _compressing:
        content = _compressed(path)
    return Response(content, headers=headers, media_type=_TYPES[path.suffix])


@cache
def _compressed(path: Path) -> bytes:
    return gzip.compress(path.read_bytes(), compresslevel=6)
