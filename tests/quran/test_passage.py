import pytest

from quran_demo.errors import PassageError
from quran_demo.quran import passage, text


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2:1-5", "2:1-5"),
        (" 2 : 1 – 5 ", "2:1-5"),
        ("2.255", "2:255"),
        ("2:285-3:4", "2:285-3:4"),
        ("٢:٢٥٥", "2:255"),
        ("\u200f۲:۲۵۵", "2:255"),
        ("112", "112:1-4"),
        ("112-114", "112:1-114:6"),
        ("al-baqarah 1–5", "2:1-5"),
        ("Surah Al Baqara, ayat 1 to 5", "2:1-5"),
        ("البقرة ١-٥", "2:1-5"),
        ("سورة البقره من ١ إلى ٥", "2:1-5"),
        ("آل عمران ٧", "3:7"),
        ("Yaseen", "36:1-83"),
        ("at-tawbah 128", "9:128"),
        ("an-nas", "114:1-6"),
        ("an-nisa 1", "4:1"),
        ("page 582", "78:1-30"),
        ("صفحة ١", "1:1-7"),
        ("juz 30", "78:1-114:6"),
        ("الجزء ٣٠", "78:1-114:6"),
        ("Juz' 1", "1:1-2:141"),
    ],
)
def test_passages_as_people_type_them(typed, meant):
    assert str(passage.parse(typed)) == meant
    assert str(passage.parse(meant)) == meant


def test_every_surah_is_found_by_both_its_names():
    for surah in text.SURAHS.values():
        for name in (surah.latin, surah.arabic):
            assert passage.parse(name).first.surah == surah.number, name


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "not a passage"),
        ("homework", "not a passage"),
        ("2:1-5, 2:7", "not a passage"),
        ("115", "no surah 115"),
        ("1:8", "it has 7"),
        ("2:0", "no ayah 0"),
        ("2:5-1", "ends before it starts"),
        ("page 605", "1 to 604"),
        ("juz 0", "1 to 30"),
        ("9" * 5000, "not a passage"),
    ],
)
def test_anything_else_is_refused_with_the_cause(typed, cause):
    with pytest.raises(PassageError, match=cause):
        passage.parse(typed)
