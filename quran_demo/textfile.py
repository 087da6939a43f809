"""The lines of a text file that a user names."""

from pathlib import Path

from quran_demo.errors import QuranDemoError


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Each line that is not blank, with its number from 1."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise QuranDemoError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise QuranDemoError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    if not any(line.strip() for line in lines):
        raise QuranDemoError(f"{path} is empty.")
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
