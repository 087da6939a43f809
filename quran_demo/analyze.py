"""`quran-demo analyze`: a report on each recording, or on each line of phonemes."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from tqdm import tqdm

from quran_demo.commands import chosen_model
from quran_demo.errors import QuranDemoError
from quran_demo.quran import passage, script, text
from quran_demo.quran.passage import Passage
from quran_demo.recognizers.base import Model
from quran_demo.report import DISCLAIMER, Finding, Report, Word
from quran_demo.take import analyze_file, analyze_phonemes
from quran_demo.textfile import numbered_lines

_UNPLACED = {
    "ambiguous": "It fits several places.",
    "too_short": "Too short to place.",
    "not_quran": "This does not seem to be Qur'an.",
}
_BUILTIN = "This model mishears many sounds: a difference is its doubt, not a mistake."

Job = tuple[str, Callable[[], Report]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    heard = parser.add_mutually_exclusive_group()
    heard.add_argument("--model", metavar="NAME", help="default: the app's")
    heard.add_argument(
        "--phonemes",
        action="store_true",
        help="each line of FILE is a recitation in the phonetic script",
    )
    parser.add_argument("--passage", help="what was to be recited: 2:1-5, al-baqarah 1-5, page 582")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each input")


def run(args: argparse.Namespace) -> int:
    """An input that cannot be read gets an error in its place, and the others still run."""
    declared = None if args.passage is None else passage.parse(args.passage)
    if args.phonemes:
        jobs = (job for path in args.files for job in _lines(path, declared))
    else:
        model = chosen_model(args.model)
        jobs = ((str(path), partial(_recording, path, model, declared)) for path in args.files)
    status = 0
    for source, job in jobs:
        try:
            report = replace(job(), source=source)
        except QuranDemoError as error:
            status = 1
            if args.json:
                print(json.dumps({"source": source, "error": str(error)}, ensure_ascii=False))
            else:
                print(f"{source}: {error}", file=sys.stderr)
        else:
            print(
                json.dumps(report.to_json(), ensure_ascii=False) if args.json else readable(report),
                flush=True,
            )
    return status


def _lines(path: Path, declared: Passage | None) -> Iterator[Job]:
    try:
        for number, line in numbered_lines(path):
            yield f"{path}:{number}", partial(analyze_phonemes, line, declared)
    except QuranDemoError as error:
        yield str(path), partial(_fail, error)


def _fail(error: QuranDemoError) -> Report:
    raise error


def _recording(path: Path, model: Model[Any], declared: Passage | None) -> Report:
    layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    with tqdm(
        desc=path.name, total=1, bar_format=layout, delay=1, leave=False, disable=None
    ) as bar:
        return analyze_file(path, model, declared, lambda done: bar.update(done - bar.n))


def readable(report: Report) -> str:
    heard_by = f" ({report.model}, {report.seconds:.1f} s)" if report.model else ""
    lines = [f"{report.source}{heard_by}", f"Heard: {report.heard}"]
    if report.status != "placed":
        lines.append(_UNPLACED[report.status])
    if report.candidates:
        lines.append(f"{'Also fits' if report.ayat else 'One of'}: {', '.join(report.candidates)}")
    for ayah, words in groupby(report.words, lambda word: text.ayah(word.ref)):
        lines += [
            "",
            f"{text.SURAHS[ayah.surah].latin} {ayah.ref}",
            " ".join(map(text.spelling, ayah.words)),
        ]
        lines += [_difference(word, report) for word in words if word.verdict != "ok"]
    if report.not_recited:
        lines += ["", f"Not recited of {report.passage}: {_spans(report.not_recited)}"]
    for title, findings in (("To check", report.findings), ("Notes", report.notes)):
        lines += ["", f"{title}:", *map(_finding, findings)] if findings else []
    return "\n".join([*lines, "", *[_BUILTIN] * (report.model == "builtin"), DISCLAIMER, ""])


def _difference(word: Word, report: Report) -> str:
    read = script.latin if report.alphabet == "phonemes" else str
    expected = read("".join(sound.expected for sound in word.sounds))
    heard = read("".join(sound.heard for sound in word.sounds))
    return f"  {word.verdict:9} {word.ref:10} expected {expected}, heard {heard}"


def _finding(finding: Finding) -> str:
    clock = (
        "" if finding.start is None else "{:.0f}:{:02.0f}".format(*divmod(int(finding.start), 60))
    )
    return f"  {clock:>6} {finding.ref:10} {finding.kind}: {finding.message}"


def _spans(refs: list[str]) -> str:
    runs = groupby(enumerate(map(text.ayah, refs)), lambda pair: pair[1].index - pair[0])
    groups = ([ayah for _, ayah in run] for _, run in runs)
    return ", ".join(str(Passage(ayat[0], ayat[-1])) for ayat in groups)
