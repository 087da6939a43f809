"""Write recitations for tests: `say("1:2", "1:3")` is two breaths, `say("1:2..1:3")` one."""

from quran_demo.quran import lexicon, passage, script, text
from quran_demo.take import analyze_phonemes


def words(span):
    first, _, last = span.partition("..")
    last = last or first
    stop = text.word_at(last) + 1 if last.count(":") == 2 else text.ayah(last).words.stop
    return range(text.word_at(first), stop)


def say(*breaths):
    """Each breath is a reference, a range of them, a formula's name, or phonemes."""
    return "".join(map(_breath, breaths))


def _breath(what):
    if what in lexicon.FORMULA_WORDS or what[0].isdigit():
        said = lexicon.breath(lexicon.FORMULA_WORDS.get(what) or words(what))
        return "".join(script.canonical(unit) for word in said for unit in script.split(word))
    return what


def ayat(typed):
    return [ayah.ref for ayah in passage.parse(typed).ayat]


def hear(*breaths, declared=None):
    return analyze_phonemes(say(*breaths), declared and passage.parse(declared))


def misread(span, right, wrong):
    """The breath with its first `right` said as `wrong`."""
    assert right in say(span)
    return say(span).replace(right, wrong, 1)


def kinds(findings):
    return [(finding.kind, finding.ref) for finding in findings]
