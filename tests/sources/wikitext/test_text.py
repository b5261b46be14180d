import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from localfact.sources.base import Block
from localfact.sources.wikitext import read_wikitext
from localfact.sources.wikitext.dates import DATES
from localfact.sources.wikitext.quantities import QUANTITIES
from localfact.sources.wikitext.wording import WORDING


def text_of(wikitext, **options):
    return "\n".join(line for block in read_wikitext(wikitext, **options) for line in block.lines)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{convert|330|m|ft}}", "330 metres (1,080 ft)"),
        ("{{Convert|sp=us|1|km}}", "1 kilometer (0.62 mi)"),
        ("{{cvt|180000|km}}", "180,000 km (110,000 mi)"),
        ("{{convert|27|C|F}}", "27 °C (81 °F)"),
        ("{{convert|−40|F}}", "−40 °F (−40 °C)"),
        ("{{convert|6|C-change}}", "6 °C (11 °F)"),
        ("{{convert|10|to|20|mi|km|0}}", "10 to 20 miles (16 to 32 km)"),
        ("{{cvt|1.7|-|1.9|kg}}", "1.7–1.9 kg (3.7–4.2 lb)"),
        ("{{convert|5|ft|11|in|m}}", "5 feet 11 inches (1.80 m)"),
        ("{{height|ft=6|in=4}}", "6 ft 4 in (1.93 m)"),
        ("{{convert|28748|km2|sigfig=2}}", "28,748 square kilometres (11,000 sq mi)"),
        ("{{convert|1.4|Moilbbl/d}}", "1.4 million barrels per day"),
        ("{{convert|3|smoot|m}}", "3 smoot"),
        ("{{convert|2+1/2|in}}", "2 1/2 inches"),
        ("{{formatnum:200733}}", "200,733"),
        ("{{val|6.02|0.01|e=23|u=mol}}", "6.02 ± 0.01 × 10^23 mol"),
        ("2{{frac|1|2}}", "2 1/2"),
        ("{{US$|18 billion}}", "US$18 billion"),
        ("{{coord|42|30|N|1|31|E|type:city}}", "42°30′N 1°31′E"),
        ("{{Birth date|df=yes|1970|04|09}}", "April 9, 1970"),
        ("{{death_date and  age|1982|3|6|1905|3|7}}", "March 6, 1982 (aged 76)"),
        ("{{start date|1999|7}}", "July 1999"),
        ("{{dts|2004-12-26}}", "December 26, 2004"),
        ("{{as of|2010|lc=y}}", "as of 2010"),
        ("{{circa|1450}}", "c. 1450"),
        ("{{marriage|[[Ann Roe]]|1990|1994|end=div}}", "Ann Roe (married 1990; divorced 1994)"),
        ("{{nowrap|{{lang|de|[[Haus|das Haus]]}}}}", "das Haus"),
        ("{{lang-fr|la tour}}", "French: la tour"),
        ("{{nowrap|[[Energy|E=mc]]<sup>2</sup>}}", "E=mc²"),
        ("{{nowrap|1=a{{!}}b}}", "a|b"),
        ("10<sup>5</sup>", "10^5"),
        ("H<sub>2</sub>O&nbsp;&amp;&#32;ice", "H2O & ice"),
        ("<nowiki>{{not|a template}}</nowiki>", "{{not|a template}}"),
        ("[https://example.org/?a=b the site]", "the site"),
        ("'''''bold''''' [[wolf|wolves]] and [[fox]]es", "bold wolves and foxes"),
    ],
)
def test_markup_becomes_what_a_reader_sees(template, expected):
    assert text_of(f"It is {template} here.") == f"It is {expected} here."


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("It has {{UN population|Tarn}} people.", "It has […] people."),
        ("It has {{never heard of it}} people.", "It has […] people."),
        ("The mayor is {{#property:P6}}.", "The mayor is […]."),
        ("It is {{age|1900|1|1}} years old.", "It is […] years old."),
        ("The sum is <math>\\frac{a}{b}</math>.", "The sum is […]."),
        ("{{some banner}}\nIt is old.{{odd note}} It is tall.\n{{some navbox}}", "It is old. It is tall."),
        ("It is old{{odd doubt|date=May 2020}} and tall.", "It is old and tall."),
    ],
)
def test_a_missing_value_leaves_a_gap_and_a_remark_does_not(wikitext, expected):
    assert text_of(wikitext) == expected


@pytest.mark.parametrize(
    "wikitext",
    [
        'One.<ref name="a/b" /> Two.<ref>{{cite web|title=Three}}</ref>',
        "One.<!-- Three {{ --> Two.{{#tag:ref|Three|group=n}}{{sfn|Three|1999}}",
        "[[File:x.jpg|thumb|Three [[a|b]] [http://example.org c]]]\nOne. Two.\n[[Category:Three]]\n[[de:Drei]]",
        "One ({{IPAc-en|w|ʌ|n}}; {{respell|wun}}). Two.\n<gallery>\nx.jpg|Three\n</gallery>",
        "One. Two.\n== References ==\nThree.\n=== Books ===\nThree.",
    ],
)
def test_apparatus_is_dropped_and_the_prose_around_it_kept(wikitext):
    assert text_of(wikitext) == "One. Two."


def test_other_languages():
    assert text_of("-{zh-tw:資訊;zh-cn:信息;}-是-{数据}-。") == "信息是数据。"
    assert text_of("Берли́н ({{lang-de|Berlin}}) — город.", language="ru") == "Берлин (Berlin) — город."
    assert text_of("[[Datei:x.png|mini|Bild]]Ein Ort.", hidden_links={"datei"}) == "Ein Ort."
    fields = "".join(f"\n|поле {letter} = да" for letter in "абвгде")
    assert text_of(f"{{{{НП{fields}\n}}}}", language="ru").startswith("Поле а: да\n")


def test_sections_lists_and_the_infobox_after_the_lead():
    wikitext = (
        "{{Infobox person\n| birth_date = {{birth date|1970|4|29}}\n| image_size = 200\n| image = x.jpg\n| empty =\n"
        "| children = {{plainlist|\n* Al\n* Bo}}\n| area_km2 = 12345\n| leader_title1 = Mayor\n| leader_name1 = Cy}}\n"
        "Lead one\nruns on.\n\nLead two.\n== Life ==\n=== Youth ===\nShe read. She kept:\n* cats\n** and dogs\n"
        "== Work ==\n{{Infobox book|name=Rain|pub_date=1999}}\nShe wrote."
    )
    assert read_wikitext(wikitext, title="Di") == [
        Block("prose", None, ["Lead one runs on.", "Lead two."]),
        Block("infobox", "Infobox", ["Born: April 29, 1970", "Children: Al; Bo", "Area: 12,345 km²", "Mayor: Cy"]),
        Block("infobox", "Infobox", ["Rain – Name: Rain", "Rain – Publication date: 1999"]),
        Block("prose", "Life / Youth", ["She read. She kept:"]),
        Block("list", "Life / Youth", ["She kept:", "cats", "and dogs"]),
        Block("prose", "Work", ["She wrote."]),
    ]


def test_table_rows_keep_their_headers_through_spans():
    wikitext = """{| class="wikitable"
|+ Harvest
! rowspan=2 | Year !! colspan="2" | Tonnes
|-
! Oats !! Rye
|-
| rowspan="2" style="color:red" | 1990 || 5 || [[Seven|7]]
|-
| colspan=2 {{n/a}}
|-
! scope="row" | 1991
| 6
|
|}
After."""
    assert text_of(wikitext).split("\n") == [
        "Harvest – Year: 1990; Tonnes Oats: 5; Tonnes Rye: 7",
        "Harvest – Year: 1990; Tonnes Oats / Tonnes Rye: N/A",
        "Harvest – Year: 1991; Tonnes Oats: 6",
        "After.",
    ]


def test_a_disambiguation_page_has_no_text():
    assert read_wikitext("'''Tarn''' may be:\n* a lake\n{{Place name disambiguation}}") == []
    assert text_of("{{About|the lake||Tarn (disambiguation)}}A lake.") == "A lake."


PIECES = ["{{", "}}", "[[", "]]", "[", "]", "|", "=", "\n", "\n{|", "\n|}", "\n|-", "\n!", "\n|", "\n==", "\n*", "'''"]
PIECES += ["<ref>", "</ref>", "<!--", "-->", "<sup>", "<br>", "-{", "}-", "&#0;", "cvt|1|", "Infobox|a=", "colspan=9|"]
PIECES += ["word", " ", "(", ",", "[//x ", "<a ", "\x01", "{{x}}", "1"]


@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_broken_markup_gives_clean_lines(wikitext):
    for block in read_wikitext(wikitext):
        assert block.lines
        assert all(line.strip() and min(line) >= " " for line in block.lines)


ARGUMENTS = [
    "",
    "0",
    "-0",
    "1",
    "13",
    "2.50",
    "9" * 400,
    "²",
    "1e9",
    "to",
    "m",
    "ft",
    "in",
    "C",
    "N",
    "x",
    "3=1",
    "e=2",
]
ARGUMENTS += ["adj=mid", "sigfig=1", "99999=1", "ft=x", ".", "-", ","]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(ARGUMENTS), max_size=7))
def test_no_arguments_break_a_template(arguments):
    calls = ["{{" + "|".join([name, *arguments]) + "}}" for name in WORDING | QUANTITIES | DATES]
    assert text_of(" ".join(calls) + "\n\nEnd.").endswith("End.")


@pytest.mark.parametrize(
    ("opener", "closer"), [("{{nowrap|a", "}}"), ("[[a|b", "]]"), ("\n{|\n|a", "\n|}"), ("<ref>a", "")]
)
def test_deep_nesting_neither_overflows_the_stack_nor_eats_what_follows(opener, closer):
    assert text_of(opener * 5000 + closer * 5000 + "\n\nEnd.").endswith("End.")
