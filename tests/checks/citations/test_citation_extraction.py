import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from localfact.checks.citations.extract.by_rule import extract_citations
from localfact.checks.citations.extract.marks import find_marks
from localfact.checks.citations.extract.statements import find_statements
from localfact.text.names import parse_name

T = "Tidal mixing in shallow estuaries"
V = "Coastal Science"
TWO, MORE = "okafor berg", "okafor +"


def summary(citation):
    families = [parse_name(name).family[-1] for name in citation.authors] + ["+"] * citation.more_authors
    return citation.title, " ".join(families), citation.year, citation.venue


@pytest.mark.parametrize(
    ("text", "authors", "venue"),
    [
        (f"Okafor, R., & van der Berg, L. (2014). {T}. {V}, 12(3), 1999-2010.", TWO, V),
        (f"- Okafor, R. A., & Berg, L.-P. (2014a, June). {T}. *{V}*, *12*(3), 45–67. https://example.org/a", TWO, V),
        (f"Okafor, R., et al. (2014). {T}. In A. Lee & B. Cho (Eds.), {V} (pp. 1-9). Springer.", MORE, V),
        (f"Okafor, R., Lee, A., ... & Berg, L. (2014). {T}. {V}, 30.", "okafor lee berg +", V),
        (f'Okafor, Renée, and Lars van der Berg. "{T}." {V}, vol. 12, no. 3, 2014, pp. 1999-2010.', TWO, V),
        (f'Okafor, Renée, et al. "{T}." {V} 12.3 (2014): 45-67.', MORE, V),
        (f"Okafor, Renée, and Lars Berg. “{T}.” {V} 12, no. 3 (June 2014): 45–67.", TWO, V),
        (f"Okafor, Renée A., and Lars Berg. 2014. “{T}.” {V} 12 (3): 45–67.", TWO, V),
        (f'[3] R. Okafor and L. van der Berg, "{T}," {V}, vol. 12, no. 3, pp. 45–67, Jun. 2014.', TWO, V),
        (
            f'[3] R. Okafor et al., "{T}," in Proc. 9th Int. Conf. Tides, 2014, pp. 2001-2009.',
            MORE,
            "Proc. 9th Int. Conf. Tides",
        ),
        (f"3. Okafor RA, van der Berg L. {T}. Coast Sci. 2014 Jun;12(3):45-67.", TWO, "Coast Sci"),
        (f"Okafor R, et al. {T}. {V}. 2014;12:2001-9.", MORE, V),
        (f"Okafor, R. and Berg, L. (2014) '{T}', {V}, 12(3), pp. 45-67.", TWO, V),
        (f"Okafor, R. & Berg, L. {T}. {V} 12, 45–67 (2014).", TWO, V),
        (f"Okafor, R., Berg, L.: {T}. In: {V}, pp. 45–67 (2014)", TWO, V),
        (f"Renée Okafor and Lars Berg. 2014. {T}. In {V}, pages 45–67.", TWO, V),
        (f"Renée A. Okafor and Lars Berg. {T}. {V}, 12(3):45–67, 2014.", TWO, V),
        (f"Okafor R, Berg L. {T}[J]. {V}, 2014, 12(3): 45-67.", TWO, V),
        (f"1. **Okafor, R., & Berg, L. (2014).** *{T}*. {V}. This paper began the field.", TWO, V),
        (f"[1] Okafor, R., & Berg, L. (2014). Tidal mixing in\n    shallow estuaries. {V},\n    12(3), 45-67.", TWO, V),
        (
            f"References: Okafor, R., & Berg, L. (2014). {T}. arXiv preprint arXiv:1401.00001.",
            TWO,
            "arXiv preprint arXiv",
        ),
        (f"[2] R. Okafor, L. Berg, {T}, {V} 12 (2014) 45–67.", TWO, V),
        (f"\\bibitem{{k}} R.~Okafor and L.~Berg.\n\\newblock {T}.\n\\newblock In \\emph{{{V}}}, 2014.", TWO, V),
        (f'Okafor, Gen, and Lars Berg. "{T}." {V}, 2014.', TWO, V),
        (f'**1. "{T}" (2014)**\n   - Authors: Okafor et al.\n   - Published in: {V}', MORE, V),
        (f"| Title | Authors | Year |\n|---|---|---|\n| *{T}* | Okafor et al. | 2014 |", MORE, None),
        (f'In the paper "{T}" (2014), Okafor and Berg propose a model.', TWO, None),
        (f'As Renée Okafor and Lars Berg showed in "{T}" ({V}, 2014), salt matters.', TWO, V),
        (f'Okafor et al. (2014) introduced the Saltmeter in their paper "{T}."', MORE, None),
        (f"См. работу «{T}» авторов Okafor и др., опубликованную в 2014 году.", MORE, None),
        (f"See '{T}' by Okafor et al. (2014).", MORE, None),
        (f"Good papers are “{T},” by R. Okafor and L. van der Berg, published in {V} in 2014, and others.", TWO, V),
        (f'"{T}" by Okafor RA and Berg L, published in 2014 in the journal {V}.', TWO, V),
        (f'"{T}" by Okafor, R., & Berg, L. (2014) is a classic paper.', TWO, None),
        (f"Similarly, Okafor and Berg (2014), in their paper '{T}', go further.", TWO, None),
        (f'In 2014, Renée Okafor and colleagues published "{T}" in {V}.', MORE, V),
        (f"A study by Okafor et al. published in {V} in 2014 titled '{T}' agrees.", MORE, V),
        (f"Okafor and Berg's 2014 paper, *{T}*, agrees.", TWO, None),
        (f'The paper "{T}" (Okafor & Berg, 2014) agrees.', TWO, None),
        (f'2. **"{T}"** (Okafor et al., {V}, 2014): a classic.', MORE, V),
        (f'- "{T}" - Okafor et al., 2014', MORE, None),
        (f'- "{T}" by Okafor et al., {V} 2014.', MORE, V),
        (f'Okafor et al. (2014), "{T}", showed that salt matters.', MORE, None),
        (f"A study titled '{T}' by Okafor and Berg agrees. The study was published in {V} in 2014.", TWO, V),
        (f"1. **Title:** {T}\n   **Authors:** Renée Okafor, Lars Berg\n   **Year:** 2014\n   **Journal:** {V}", TWO, V),
        (f"Okafor等人（2014）在《{T}》中提出了新方法。", MORE, None),
        (f"论文《{T}》由Okafor和Berg于2014年发表在《{V}》上。", TWO, V),
        (f"В статье «{T}» (Okafor и др., 2014) это описано.", MORE, None),
        (
            f'@Article(k, TITLE = "{T}", author = {{Okafor, R. and others}}, date = {{2014-06}}, journal = {{{V}}})',
            MORE,
            V,
        ),
    ],
)
def test_reads_each_way_of_citing(text, authors, venue):
    assert [summary(one) for one in extract_citations(text)] == [(T, authors, 2014, venue)]
    assert extract_citations(text)[0].scholarly


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "'Workers' rights and Alzheimer's' by Lee et al. (2010).",
            [("Workers' rights and Alzheimer's", "lee +", 2010, None)],
        ),
        (
            "'Workers' rights' by Lee et al. and 'On bees' by Cho et al., both published in 2010.",
            [("Workers' rights", "lee +", 2010, None), ("On bees", "cho +", 2010, None)],
        ),
        (
            "Two papers are 'On ants' by Lee and 'On bees' by Cho, published in 1994 and 2003 respectively.",
            [("On ants", "lee", 1994, None), ("On bees", "cho", 2003, None)],
        ),
        ('A study by Lee (2010) titled "On "small" ants" is good.', [('On "small" ants', "lee", 2010, None)]),
        ("The paper 'On ants' by Ann Lee, Nature (2010).", [("On ants", "lee", 2010, "Nature")]),
        ("The paper 'On ants' by Ann Lee, Bo Cho, published in 2010.", [("On ants", "lee cho", 2010, None)]),
        ("The paper 'On ants' by Ann Lee, Bo Cho, Cy Roy is good.", [("On ants", "lee +", None, None)]),
        ("1. Tidal Mixing in Estuaries by Okafor et al. (2014)", [("Tidal Mixing in Estuaries", MORE, 2014, None)]),
        ("张伟等（2020）在《潮汐预测方法》一文中指出。", [("潮汐预测方法", "张伟 +", 2020, None)]),
        (
            "Иванов П. А., Петров С. Акустика ледников // Лёд и снег. 2018. Т. 5. С. 10–20.",
            [("Акустика ледников", "ivanov petrov", 2018, "Лёд и снег")],
        ),
        (
            "It helps (e.g., Lee et al., 2002; Saks, 2006; Cho & Kim, 2007).",
            [(None, "lee +", 2002, None), (None, "saks", 2006, None), (None, "cho kim", 2007, None)],
        ),
        ('It is "far too neat to be true" (Lee et al., 2002).', [(None, "lee +", 2002, None)]),
        ("**Transformers** (Lee et al., 2017) are common.", [(None, "lee +", 2017, None)]),
        (f"Salt matters (Okafor, 2014).\n\nReferences\nOkafor, R. (2014). {T}. {V}.", [(T, "okafor", 2014, V)]),
        (
            "[1] A. Lee, “On ants,” Nature, 2001. [2] B. Cho, “On bees,” Science, 2002.",
            [("On ants", "lee", 2001, "Nature"), ("On bees", "cho", 2002, "Science")],
        ),
        (
            f"1. Okafor, R. (2014). {T}. {V}.\n   A careful look at salt.\n2. Lee, A. (2001). On ants. Nature.",
            [(T, "okafor", 2014, V), ("On ants", "lee", 2001, "Nature")],
        ),
    ],
)
def test_reads_awkward_cases(text, expected):
    assert [summary(one) for one in extract_citations(text)] == expected


@pytest.mark.parametrize(
    ("text", "dois", "arxiv"),
    [
        ("See https://doi.org/10.7001/JEE.2012(3)77.", ("10.7001/jee.2012(3)77",), None),
        ("(doi:10.7001/jee.77), for example", ("10.7001/jee.77",), None),
        ("[link](https://arxiv.org/pdf/1811.01234v2.pdf)", (), "1811.01234"),
        ("It is arXiv:math.GT/0309136.", (), "math/0309136"),
        ("10.48550/arXiv.1811.01234", (), "1811.01234"),
        (f"'{T}' by Okafor et al. (2014). It is available at arXiv:1811.01234.", (), "1811.01234"),
        (f"'{T}' by Okafor et al. (2014, doi: 10.7001/jee.77)", ("10.7001/jee.77",), None),
    ],
)
def test_identifiers(text, dois, arxiv):
    assert [(one.dois, one.arxiv) for one in extract_citations(text)] == [(dois, arxiv)]


@pytest.mark.parametrize(
    "text",
    [
        'She called it "the best day of my life" in 2019.',
        'The song "Like a Stone in the River" by Ann Lee (1965) topped the charts.',
        "'Harbour Lights' by Quill (1975) sold well.",
        'The film "A Very Long Winter in Oslo" (2004) was directed by Per Holm.',
        'The novel "The House on the Salt Marsh" by J. R. Holm (1937) is loved by children.',
        'He wrote "The Salt Marsh" in 1951, and studied at Oxford.',
        'The study found that "most people sleep too little", said Ann Lee in 2020.',
        "The games (Paris, 1900) were long. Titanic (1997) was longer.",
        "Per A. Holm (1890–1962) was a lawyer from Oslo. Elected in 1930, a senator until 1940.",
        'Per Olav "Pelle" Holm (May 1, 1926 – June 2, 2011), Norway, 1950.',
        "Ann Lee. She was born in 1965.",
        "Capital: Juneau\nPopulation: 736,081 (2020)\n- **U.S. CO2 emissions:** 45,210 (2019)",
        'John F. Kennedy, "the youngest president", was elected in 1960.',
        "1. **Drink more water** by Monday (2024).",
        "《红楼梦》是曹雪芹于1791年出版的小说。",
        "Роман «Война и мир» (Толстой, 1869) очень длинный.",
        "10.1234/5 is about 2, and 2019.12345 is a number.",
        "@app.route('/x')\n@dataclass(frozen=True)\nclass A: ...",
    ],
)
def test_ordinary_prose_holds_no_scholarly_citation(text):
    assert [one for one in extract_citations(text) if one.scholarly] == []


def test_a_whole_bibtex_file_keeps_every_entry_with_its_span():
    text = """% @article{off, title = {Commented out}}
@string{cs = "Coastal"}
@comment{ @article{no, title = {Hidden}} }
@inproceedings{child, title = {On ants}, author = {Lee, A.}, crossref = {Parent}}
@article{broken, title = {On {bees, author = {Cho, B.}, year = 2002}

@article{joined, title = "On wasps", journal = cs # " Science", author = unknownmacro, year = 2003}
@proceedings{parent, title = {Insect Days}, year = 2001}
"""
    child, broken, joined, parent = extract_citations(text)
    assert summary(child) == ("On ants", "lee", 2001, "Insect Days")
    assert (
        broken.problem
        and broken.span.of(text) == "@article{broken, title = {On {bees, author = {Cho, B.}, year = 2002}"
    )
    assert (joined.venue, joined.other_fields) == (V, ("authors",))
    assert parent.span.of(text) == "@proceedings{parent, title = {Insect Days}, year = 2001}"


def test_an_unreadable_entry_of_a_reference_list_is_kept():
    text = f"References\n1. Okafor, R. (2014). {T}. {V}.\n2. personal notes on the tides"
    assert [one.span.of(text) for one in extract_citations(text)][1] == "personal notes on the tides"


CITED = f"'{T}' by Okafor et al. (2014)"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{CITED} found that salt slows mixing.", ["Salt slows mixing."]),
        (f"According to {CITED}, salt slows mixing.", ["Salt slows mixing."]),
        (
            f"See {CITED}, which proposes a new salt model. The authors also show that it is very fast.",
            ["The authors propose a new salt model.", "It is very fast."],
        ),
        (f"Salt slows all mixing [1].\n\n[1] Okafor, R. (2014). {T}. {V}.", ["Salt slows all mixing."]),
        (f"Salt slows all mixing (Okafor, 2014).\n\nOkafor, R. (2014). {T}. {V}.", ["Salt slows all mixing."]),
        (f"1. Okafor, R. (2014). {T}. {V}. This paper shows that salt slows mixing.", ["Salt slows mixing."]),
        (f"Read {CITED}. Rivers are long.", []),
        (f"Read {CITED} and 'On ants' by Lee et al. (2001). They show that salt slows mixing.", []),
    ],
)
def test_finds_what_is_said_of_a_paper(text, said):
    citations = extract_citations(text)
    assert [one.text for one in find_statements(text, citations, find_marks(text, citations))] == said


PIECES = [
    "'",
    '"',
    "«",
    "»",
    "*",
    " by ",
    "Okafor",
    ", R.",
    " et al.",
    " (2014)",
    ". ",
    "\n",
    "[1] ",
    "@misc{k,",
    "title={",
    "}",
    T,
]


@given(
    st.lists(
        st.sampled_from([*PIECES, "doi:10.7001/a", "Title: ", "Authors: ", " found that it is so"]), max_size=25
    ).map("".join)
)
@example(f"'{T}' by Okafor et al. (2014) found that it is so in all three harbours.")
def test_spans_lie_in_the_text_in_order(text):
    citations = extract_citations(text)
    assert all(0 <= one.span.start < one.span.end <= len(text) for one in citations)
    assert [one.span for one in citations] == sorted(one.span for one in citations)
    assert all(one.span.of(text) for one in find_statements(text, citations, find_marks(text, citations)))
