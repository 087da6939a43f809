"""Where the shipped files are: beside the package in a checkout or Space, inside it in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_INSTALLED = (PACKAGE / "_assets").is_dir()
ASSETS = PACKAGE / "_assets" if _INSTALLED else PACKAGE.parent / "assets"
ROOT_FILES = PACKAGE / "_root" if _INSTALLED else PACKAGE.parent  # app.py and its neighbours
