import pytest

from localfact.text.languages import sure_language
from localfact.text.rates import rate_after
from localfact.text.sentences import split_sentences
from localfact.text.units import UNITS
from localfact.text.values import compare, find_values, read_either_way
from localfact.text.words import is_negated, opening_pronoun

FRAMES = {
    "de": "Laut dem Bericht der Stadt waren es {}, wie sich später zeigte.",
    "fr": "Selon le rapport de la ville, il s'agissait de {}, comme on le sait.",
    "es": "Según el informe de la ciudad fueron {}, como se supo después.",
    "it": "Secondo il rapporto della città erano {}, come si è saputo dopo.",
    "en": "According to the town's report it was {}, as it later turned out.",
}
# The language, its spelling, an English one that agrees, and one that does not.
VALUES = """
    de | 45.000 Stühle | 45,000 | 45
    de | 1.250 Meter | 1.25 km | 1.25 m
    de | 1,125 kg | 1,125 g | 1,125 kg
    de | 1.410,50 Euro | €1,410.50 | €1.41
    de | 45'000 Franken | 45,000 | 45
    de | 2,5 Milliarden Euro | €2.5 billion | €2.5 million
    de | 2,5 Mio. € | €2,500,000 | €2.50
    de | 1 Billion | 1 trillion | 1 billion
    de | zweihunderteinundzwanzig Tage | 221 days | 201 days
    de | dreizehntausend | 13,000 | 3,000
    de | zwei Millionen dreihunderttausend | 2.3 million | 2.4 million
    de | zweieinhalb Stunden | 150 minutes | 100 minutes
    de | 12 Quadratkilometer | 12 km² | 12 m²
    de | 10 Werktage | 10 business days | 10 days
    de | am 3. Mai 1921 | 3 May 1921 | 3 March 1921
    de | am 3.4.1999 | 3 April 1999 | 4 March 1999
    de | im 19. Jahrhundert | the 19th century | the 17th century
    de | 14.30 Uhr | 2:30 pm | 3:30 pm
    fr | 45 000 chaises | 45,000 | 45
    fr | 45.000 chaises | 45,000 | 45
    fr | 2,5 milliards d'euros | €2.5 billion | $2.5 billion
    fr | 1 billion | 1 trillion | 1 billion
    fr | quatre-vingt-dix-sept mètres | 97 m | 87 m
    fr | deux cent vingt et un jours | 221 days | 220 days
    fr | vingt pour cent | 20% | 30%
    fr | 1er août 1921 | 1 August 1921 | 1 April 1921
    fr | 14 h 30 | 2:30 pm | 2 pm
    fr | XIXe siècle | the 19th century | the 17th century
    es | 45.000 sillas | 45,000 | 45
    es | 3 millones de euros | €3 million | €3 billion
    es | 2,5 mil millones | 2.5 billion | 2.5 million
    es | dos mil millones | 2 billion | 2 million
    es | 1 billón | 1 trillion | 1 billion
    es | trescientos treinta y dos días | 332 days | 330 days
    es | veintitrés años | 23 years | 20 years
    es | 3 de mayo de 1921 | 3 May 1921 | 3 March 1921
    es | a las 3 de la tarde | 3 pm | 3 am
    es | el siglo XIX | the 19th century | the 17th century
    it | 45.000 sedie | 45,000 | 45
"""


@pytest.mark.parametrize("row", VALUES.strip().splitlines(), ids=str.strip)
def test_a_value_is_read_as_its_language_means_it(row):
    language, own, same, other = map(str.strip, row.split("|"))
    source = FRAMES[language].format(own)
    [agreeing], [differing] = (compare(FRAMES["en"].format(one), source) for one in (same, other))
    assert agreeing.match
    assert not differing.match and differing.rivals


@pytest.mark.parametrize(
    ("language", "words", "hedge"),
    [("de", "mehr als", "above"), ("de", "rund", "about"), ("fr", "au moins", "at least"), ("es", "hasta", "at most")],
)
def test_hedges(language, words, hedge):
    assert [one.hedge for one in find_values(FRAMES[language].format(f"{words} 700 m"))] == [hedge]


@pytest.mark.parametrize(
    "text", ["En 2020 l'entreprise a vendu des chaises.", "Desde 2020 ha vendido muchas sillas en la ciudad."]
)
def test_a_word_after_a_year_is_no_unit(text):
    assert [one.years for one in find_values(text)] == [(2020, 2020)]


@pytest.mark.parametrize(
    ("language", "rate"), [("de", "85 Euro pro Monat"), ("de", "85 Euro monatlich"), ("fr", "85 euros par mois"),
                           ("es", "85 euros al mes")],
)  # fmt: skip
def test_rates(language, rate):
    text = FRAMES[language].format(rate)
    assert rate_after(find_values(text)[0].span, text).units == (UNITS["month"],)


def test_a_bare_value_is_read_in_the_language_beside_it():
    assert compare("1.250", FRAMES["de"].format("1250"))[0].match
    assert compare("1.250", FRAMES["en"].format("1.25"))[0].match
    assert not compare("1.250", FRAMES["en"].format("1250"))[0].match
    assert not compare("2,5 Milliarden", "2,5 Millionen")[0].match


@pytest.mark.parametrize(
    ("claim", "source"),
    [("1250", "1.250"), ("45", "45.000"), (FRAMES["es"].format("1,125 kg"), FRAMES["es"].format("1125 g"))],
)
def test_an_open_spelling_neither_agrees_by_its_other_reading_nor_differs(claim, source):
    [one] = compare(claim, source)
    assert not one.match and not one.rivals and read_either_way(claim, source)


def test_other_numerals_settle_a_spelling():
    assert compare("1250", "1.250; 3,5")[0].match
    assert compare("1250 m", "1.250 m; 3.5")[0].rivals


@pytest.mark.parametrize("language", FRAMES)
def test_a_sentence_tells_its_language(language):
    assert sure_language(FRAMES[language].format(5)) == language


@pytest.mark.parametrize(
    "text",
    ["Yes.", "1921", "850/sq km (2,200/sq mi)", "Juan Carlos de Borbón y Borbón", "Cien años de soledad",
     "Ludwig Mies van der Rohe", "chili con carne", "José María Aznar met François Léotard in São Paulo."],
)  # fmt: skip
def test_a_name_or_a_bare_value_is_never_surely_foreign(text):
    assert sure_language(text) in (None, "en")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Gegründet: 1. Oktober 1949.", "Er kam am 3. Tag, z.B. Montag.", "Es waren 3.", "Das kostet 2 Mio. Euro."],
        ["I am 21.", "August was hot."],
    ],
)
def test_a_german_ordinal_ends_no_sentence(sentences):
    text = " ".join(sentences)
    assert [span.of(text) for span in split_sentences(text)] == sentences


def test_pronouns_and_negations():
    assert opening_pronoun("Sie kostete damals sehr viel Geld.") and opening_pronoun("Elle a coûté très cher.")
    assert not opening_pronoun("Ella Fitzgerald sang in the band.")
    assert is_negated("Das ist nicht wahr.") and not is_negated("Es sind nicht mehr als fünf.")
