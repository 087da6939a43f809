"""Every sentence for a visitor, from one file per language in `assets/strings`."""

import json
import re
from collections.abc import Mapping

from quran_demo.assets import ASSETS

ENGLISH = "en"  # of the command line, of JSON, and of a browser that asks for none of these
DIRECTIONS = {ENGLISH: "ltr", "ar": "rtl"}
# A sentence that depends on its `count` has a form for each plural category.
STRINGS: dict[str, dict[str, str | dict[str, str]]] = {
    language: json.loads((ASSETS / "strings" / f"{language}.json").read_text(encoding="utf-8"))
    for language in DIRECTIONS
}
_NEEDS_NO_ISOLATE = re.compile(r"\d*|[\u0600-\u08ff ]+")


class Message(str):
    """English text that also holds its translations, for when its reader is not known yet."""

    texts: Mapping[str, str]

    @staticmethod
    def of(texts: Mapping[str, str]) -> "Message":
        made = Message(texts[ENGLISH])
        made.texts = texts
        return made

    def __str__(self) -> str:
        return self  # so that `str(error)` keeps the translations


def message(key: str, **fields: object) -> Message:
    return Message.of({language: sentence(language, key, **fields) for language in STRINGS})


def english(key: str, **fields: object) -> str:
    return sentence(ENGLISH, key, **fields)


def sentence(language: str, key: str, **fields: object) -> str:
    pattern = STRINGS[language][key]
    if isinstance(pattern, dict):
        pattern = pattern.get(_plural(language, int(str(fields["count"]))), pattern["other"])
    return pattern.format_map({name: embedded(language, value) for name, value in fields.items()})


def translated(language: str, value: object) -> str:
    """A message, or an error that was raised with one, in that language. Other text is as it is."""
    text = str(value)
    return text.texts[language] if isinstance(text, Message) else text


def embedded(language: str, value: object) -> str:
    """Among Arabic words a reference or a name is isolated, or its parts would change sides."""
    text = translated(language, value)
    plain = DIRECTIONS[language] == "ltr" or _NEEDS_NO_ISOLATE.fullmatch(text)
    return text if plain else f"\u2068{text}\u2069"


def _plural(language: str, count: int) -> str:
    """The Unicode CLDR category of a whole number."""
    if language == ENGLISH:
        return "one" if count == 1 else "other"
    if count <= 2:
        return ("zero", "one", "two")[count]
    if 3 <= count % 100 <= 10:
        return "few"
    return "many" if count % 100 > 10 else "other"
