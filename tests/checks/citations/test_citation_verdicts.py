import pytest

from localfact.config import LlmSettings
from localfact.models.llm import LlmClient
from localfact.types import Record
from tests.support.papers import PUBLISHED, check_over, findings, index_of, preprint

TIDES = "TideNet: Forecasting Estuary Levels with Sparse Sensors"
MOSS = "Counting Moss Spores from Blurred Aerial Images"
BEES = "Do Bees Dream? Sleep Phases in the Honeybee Brain"
LICHEN = "Lichen Growth as a Clock for Rockfalls"


def only(check, response):
    (claim,) = findings(check, response).claims
    return claim


@pytest.mark.parametrize(
    ("response", "unchecked"),
    [
        (f"'{TIDES}' by Okafor et al. (2019)", []),
        (f"'{TIDES.lower()}' by R. Okafor, L. Van Der Berg and Zhang Wei (2018)", []),
        ("'TideNet' by Okafor, Berg, and Zhang (ICML 2019)", []),
        (f"Okafor R, van der Berg L, Zhang W. {TIDES}. Proc Int Conf Mach Learn. 2019.", []),
        (f"Okafor, R., et al. (2018). {TIDES}. arXiv preprint arXiv:1811.01234.", []),
        (f"Mueller, J., & Garcia, A. (2019). {MOSS}. In ICML (pp. 1-9).", ["pages"]),
        (
            f"Müller, J., & García López, A. (2018). {MOSS}. arXiv preprint arXiv:1810.00001.",
            ["year", "venue", "arxiv"],
        ),
        (f"Müller, J., & García López, A. (2019). {MOSS}. PMLR. doi:10.7000/icml.2019.9", ["venue", "doi"]),
        (f"Haddad, S., & O’Neil, K. (2012). {BEES}. J. Exp. Entomol.", []),
        ("Haddad S, O'Neil K. Do bees dream? J Exp Entomol. 2012.", []),
        ("Lund, I., Holm, P., & Dahl, E. (2004). Glacier acoustics in warm summers. Part 1. PRL.", []),
        (f"Novak, P. (2021). {LICHEN}. Geomorphology.", ["year", "venue"]),
        ("Rossi, M., & Kato, H. (2000). Strings on α-deformed tori. Physical Review D.", []),
        (f"'{BEES}' by Haddad et al. (2012), published in Journal of experimental entomology, is short.", []),
        (f"1. Novak P. {LICHEN}. In: Alpine Hazards; 2020.", ["venue"]),
        (f'García López, Ana María, and Jürgen Müller. "{MOSS}." ICML, 2019.', []),
        ("https://doi.org/10.7001/JEE.2012.77", []),
        ("Rossi and Kato (1999), arXiv:hep-th/9901007", []),
        ("张伟等（2020）在《基于深度学习的潮汐预测方法》中讨论了潮汐。", []),
        ("В статье Иванова «Акустика ледников в теплое лето» (2018) это описано.", []),
    ],
)
def test_real_papers_are_supported(check, response, unchecked):
    claim = only(check, response)
    assert (claim.verdict, claim.details["unchecked"]) == ("supported", unchecked), claim.reason


@pytest.mark.parametrize(
    ("response", "fields"),
    [
        (f"'{TIDES}' by Smith et al. (2019)", ["authors"]),
        (f"'{TIDES}' by Okafor and Zhang (2019)", ["authors"]),
        (f"'{MOSS}' by Paul Müller and Ana García (2019)", ["authors"]),
        (f"'{TIDES}' by Okafor et al. (2016)", ["year"]),
        (f"'{LICHEN}' by Novak (2024)", ["year"]),
        (f"'{MOSS}' by Müller et al. (ICML 2018)", ["year"]),
        (f"Okafor, R., et al. (2021). {TIDES}. In NeurIPS.", ["year", "venue"]),
        (f"Okafor, R., et al. (2019). {TIDES}. International Conference on Quantum Machine Learning.", ["venue"]),
        (f"Okafor, R., et al. (2019). {TIDES}. Machine Learning.", ["venue"]),
        ("Rossi, M., & Kato, H. (2000). Strings on alpha-deformed tori. Physical Review B.", ["venue"]),
        ("'Counting Moss Spores in Blurred Aerial Image' by Müller and García (2019)", ["title"]),
        (f"'{MOSS}' by Müller et al. (2019), doi:10.7001/jee.2012.77", ["doi"]),
        (f"'{TIDES}' by Okafor et al. (2019), doi:10.7000/icml.2019.42", ["doi"]),
        ("'Quantum Gravity for Gardeners' by Smith et al. (2018), arXiv:1811.01234", ["arxiv"]),
        ("Smith et al. (2018), arXiv:1811.01234", ["authors"]),
        ("'Quantum Gravity for Gardeners' by Smith et al. (2031)", ["year"]),
        ("arXiv:2315.01234", ["arxiv"]),
    ],
)
def test_wrong_citations_are_refuted_with_the_field_named(check, response, fields):
    claim = only(check, response)
    assert (claim.verdict, list(claim.details["differs"])) == ("refuted", fields), claim.reason


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ("'Quantum Gravity for Gardeners' by Smith et al. (2018)", "not_in_catalogue"),
        (f"'{MOSS} with Graph Transformers' by Smith et al. (2019)", "not_in_catalogue"),
        ("'Counting Moss Spores from Noisy Aerial Images' by Müller and García (2019)", "not_in_catalogue"),
        (f"'{MOSS} with Graph Transformers: A Survey' by Müller et al. (2019)", "not_in_catalogue"),
        ("'Soil Memory' by Smith et al. (2015)", "not_in_catalogue"),
        ("'Glacier Acoustics in Warm Summers. Part 2' by Lund, Holm and Dahl (2004)", "not_in_catalogue"),
        (f"'{MOSS}' by Müller et al. (2019), doi:10.9999/made.up", "not_in_catalogue"),
        (f"'{MOSS}' by Müller et al. (2018)", "not_in_catalogue"),
        (f"'{TIDES}' by Zhang et al. (2019)", "not_in_catalogue"),
        (f"Müller, J., et al. (2021). {MOSS}. Journal of Spores.", "not_in_catalogue"),
        ("arXiv:1901.00001", "not_in_catalogue"),
        ("Tides are hard (Okafor et al., 2019).", "no_evidence"),
    ],
)
def test_doubt_neither_passes_nor_accuses(check, response, cause):
    claim = only(check, response)
    assert (claim.verdict, claim.cause) == ("unverified", cause), claim.reason


def test_a_refutation_shows_both_values_and_the_right_citation(check):
    response = f"Read '{BEES}' by Haddad and O'Neil (2016) first."
    claim = only(check, response)
    assert response[claim.start : claim.end] == claim.text == f"'{BEES}' by Haddad and O'Neil (2016)"
    assert claim.details["differs"] == {"year": {"cited": "2016", "actual": "2012"}}
    assert (
        claim.correction
        == f"Samir Haddad, Kate O'Neil (2012). {BEES}. Journal of Experimental Entomology. doi:10.7001/jee.2012.77."
    )
    assert [(one.source, one.index, one.stance) for one in claim.evidence] == [("bibtex:bees", "published", "refutes")]
    assert only(check, claim.correction).verdict == "supported"


def test_absence_scores_lower_where_the_venue_and_year_are_covered(tmp_path, models):
    entries = (f"@inproceedings{{k{n}, title={{Tide tables {n}}}, booktitle={{ICML}}, year=2019}}" for n in range(120))
    check = check_over(models, index_of(tmp_path, "icml", "\n".join(entries), models))
    covered, other = (only(check, f"Lee, A. ({year}). Tide charts of Mars. In ICML.") for year in (2019, 2011))
    assert covered.score < other.score < 0.5
    assert "icml (120 works)" in covered.reason


@pytest.mark.parametrize(
    ("versions", "cited", "verdict"),
    [(3, "v1", "unverified"), (3, "", "unverified"), (3, "v3", "refuted"), (1, "", "refuted")],
)
def test_an_earlier_version_may_have_had_another_title_or_fewer_authors(tmp_path, models, versions, cited, verdict):
    record = preprint("2003.04321", LICHEN, ["Novak, Petra", "Roy, Al"], "9 Mar 2020")
    check = check_over(
        models, index_of(tmp_path, "arxiv", [record | {"versions": record["versions"] * versions}], models)
    )
    for entry in ("Novak, P., & Roy, A. (2020). Dating boulders by their crusts.", f"Novak, P. (2020). {LICHEN}."):
        assert only(check, f"{entry} arXiv:2003.04321{cited}").verdict == verdict


@pytest.mark.parametrize(
    ("place", "differs"), [("61, 026001", []), ("16, 026001", ["volume"]), ("61, 026100", ["pages"])]
)
def test_volume_and_pages_are_compared_with_arxiv_s_journal_reference(check, place, differs):
    claim = only(check, f'M. Rossi and H. Kato, "Strings on α-deformed tori," Phys. Rev. D {place} (2000).')
    assert (claim.verdict, list(claim.details["differs"])) == ("refuted" if differs else "supported", differs)


def test_the_first_index_decides_and_both_are_shown(tmp_path, models, published):
    other = index_of(tmp_path, "other", PUBLISHED.replace("year = 2012", "year = 2009"), models)
    response = f"'{BEES}' by Haddad et al. (2012)"
    assert only(check_over(models, published, other), response).verdict == "supported"
    claim = only(check_over(models, other, published), response)
    assert claim.verdict == "refuted"
    assert [(one.index, one.stance) for one in claim.evidence] == [("other", "refutes"), ("published", "supports")]


def test_a_namesake_in_the_first_index_does_not_accuse_a_paper_in_the_second(tmp_path, models, published):
    other = index_of(tmp_path, "other", f"@article{{k, title={{{MOSS}}}, author={{Al Roy}}, year=2019}}", models)
    assert only(check_over(models, other, published), f"'{MOSS}' by Müller et al. (2019)").verdict == "supported"


def test_without_a_catalogue_only_the_impossible_is_refuted(models):
    claims = findings(
        check_over(models), f"'{MOSS}' by Müller et al. (2019) and '{BEES}' by Haddad et al. (2027)"
    ).claims
    assert [(claim.verdict, claim.cause) for claim in claims] == [("unverified", "not_checked"), ("refuted", None)]


def test_a_retraction_is_reported(check):
    found = findings(check, "The paper 'Coffee Reverses Ageing in Laboratory Mice' by Tom Vance (2015)")
    assert (found.claims[0].verdict, found.claims[0].details["retracted"]) == ("supported", True)
    assert [note.code for note in found.notes] == ["retracted"]


def test_a_broken_entry_is_read_by_lines_or_is_an_error(check):
    by_lines = findings(check, f"@article{{k,\n  title = {{{LICHEN},\n  author = {{Novak, P.}},\n  year = 2020\n}}")
    assert ([claim.verdict for claim in by_lines.claims], by_lines.notes[0].code) == (["supported"], "broken_entry")
    assert only(check, f"@article{{k, title = {{{LICHEN}, author = {{Novak").verdict == "error"


def test_supplied_claims_are_kept_in_order(check):
    given = (f"'{MOSS}' by Smith et al. (2019)", "The sky is blue.", LICHEN)
    claims = findings(check, f"Read {LICHEN}.", claims=given).claims
    assert [(one.text, one.verdict, one.start) for one in claims] == [
        (given[0], "refuted", None),
        (given[1], "unverified", None),
        (LICHEN, "supported", 5),
    ]


def test_an_answer_with_no_category_gives_only_scholarly_citations(check):
    response = f"'Harbour Lights' by Quill (1975) sold well.\n\nSee '{MOSS}' by Müller et al. (2019)."
    (span,) = check.detect(Record(response=response))
    assert span.of(response) == f"'{MOSS}' by Müller et al. (2019)"
    assert len(findings(check, response, category=None).claims) == 1


@pytest.mark.parametrize(("percent", "verdict"), [(31, "supported"), (75, "refuted")])
def test_what_a_paper_is_said_to_show_is_judged_against_its_abstract(check, percent, verdict):
    said = f"TideNet reduces the forecast error by {percent} percent"
    response = f"'{TIDES}' by Okafor et al. (2019) showed that {said}."
    citation, statement = findings(check, response).claims
    assert (citation.verdict, statement.verdict) == ("supported", verdict)
    assert response[statement.start : statement.end] == said
    assert statement.evidence[0].source == "arxiv:1811.01234"


def test_a_statement_with_no_abstract_to_judge_it_by_is_noted(check):
    found = findings(check, f"'{MOSS}' by Müller et al. (2019) showed that moss can fly.")
    assert [note.code for note in found.notes] == ["no_abstract"]


LOOSE = f"Müller and García made the point in 2019 with {MOSS.lower()}, and it stuck."


def with_llm(models, index, url):
    return check_over(models, index, llm=LlmClient(LlmSettings(url=url, retries=0)))


def test_the_llm_adds_only_citations_that_stand_in_the_response(models, published, scripted_llm):
    cited = [
        {"title": MOSS, "authors": "Müller", "year": "2019", "venue": "NeurIPS"},
        {"title": BEES, "authors": "Müller", "year": "2019", "venue": ""},
    ]
    claim = only(with_llm(models, published, scripted_llm(lambda call: {"citations": cited}).url), LOOSE)
    assert (claim.verdict, claim.details["authors"], claim.details["venue"]) == (
        "supported",
        ["Müller", "García"],
        None,
    )
    assert claim.text == LOOSE[claim.start : claim.end] and MOSS.lower() in claim.text


def test_a_failed_llm_is_an_error_beside_what_the_rules_found(models, published, scripted_llm):
    server = scripted_llm(lambda call: (500, {}))
    claims = findings(with_llm(models, published, server.url), f"{LOOSE} See doi:10.7001/jee.2012.77").claims
    assert sorted(claim.verdict for claim in claims) == ["error", "supported"]


def test_the_llm_is_not_asked_about_what_the_rules_have_read(models, published, scripted_llm):
    server = scripted_llm(lambda call: {"citations": []})
    only(with_llm(models, published, server.url), f"Müller, J., et al. (2019). {MOSS}. In ICML.")
    assert server.calls == []


def test_a_real_llms_reply_is_read_and_costs_no_citation_of_the_rules(models, published, llm_url):
    response = f"{LOOSE} See also '{BEES}' by Haddad et al. (2012)."
    claims = findings(with_llm(models, published, llm_url), response).claims
    assert [claim.verdict for claim in claims if claim.details.get("title") == BEES] == ["supported"]
    assert "error" not in [claim.verdict for claim in claims]


@pytest.mark.parametrize(
    "response",
    [
        f"Google's 2019 paper '{MOSS}' is short.",
        f"MossNet (2019): '{MOSS}'",
        f"The MossNet paper '{MOSS}' (Müller et al., 2019) is short.",
        f"The paper '{MOSS}' by Jürgen Müller and his team at Microsoft Research (2019).",
        f"The paper '{MOSS}' by Jürgen Müller, among others (2019).",
        f"As of 2025, the paper '{MOSS}' by Müller et al. is much cited.",
        f"SporeNet (2023) builds on the paper '{MOSS}'.",
        f"It was introduced by Jürgen Müller in the 2019 paper '{MOSS}'.",
        f"[1] OKAFOR R, BERG L, ZHANG W. {TIDES}[C]//ICML. 2019: 1-9.",
        f"1. '{MOSS}' by Müller et al.\n   - Published in 2019, this paper is still read in 2025.",
        f"Title: {MOSS}\nAuthors: Müller et al. (Google Brain)",
    ],
)
def test_what_only_stands_near_a_title_is_not_held_against_it(check, response):
    claim = only(check, response)
    assert claim.verdict == "supported", claim.reason


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        (f"1. **{MOSS}**\n   Müller et al., #\n   It counts.", "2019", "2013"),
        (f"1. **{MOSS}** (2019)\n   *Jürgen Müller, #*", "Ana García", "Tom Vance"),
        (f"1. {MOSS}\n**Authors:** Müller et al.\n**Published:** # 2019", "ICML", "ICCV"),
        (f"**Title:** {MOSS}\n\n**Authors:** Müller et al.\n\n**Summary:** It counts.\n\n**Year:** #", "2019", "2013"),
        (f"1. **《{MOSS}》**\n   - 作者：Müller 等\n   - 发表时间：#年", "2019", "2013"),
        (f"1. '{TIDES}' by Okafor et al.\n   - It forecasts.\n   - Link: arXiv:#", "1811.01234", "2003.04321"),
        (f"1. '{MOSS}' by Müller et al. (2019)\n   Published in #.", "ICML", "CVPR"),
        (f"- Müller et al., # — {MOSS}", "2019", "2013"),
        (f"See \\textit{{{MOSS}}} by Müller et al.~(#).", "2019", "2013"),
        (
            f"\\bibitem[M.(2019)]{{m}} J.~Müller et al.\n\\newblock {MOSS}.\n\\newblock In \\emph{{#}}, 2019.",
            "ICML",
            "CVPR",
        ),
        (f"The authors of the paper '{MOSS}' are Jürgen Müller and #.", "Ana García", "Tom Vance"),
        (f"The paper '{MOSS}' came out in #.", "2019", "2013"),
    ],
)
def test_a_field_is_checked_wherever_the_layout_puts_it(check, template, right, wrong):
    assert [only(check, template.replace("#", value)).verdict for value in (right, wrong)] == ["supported", "refuted"]


def test_one_shared_author_does_not_make_a_plain_title_the_same_work(check):
    assert only(check, "Berg, A., Lund, I., & Cho, K. (2008). Soil memory. Elm Press.").verdict == "unverified"
    assert only(check, "Berg, A., Lund, I., & Cho, K. (2001). Soil memory. Geoderma.").verdict == "refuted"


def test_a_paper_that_the_response_says_it_cannot_find_is_no_citation(check):
    assert not findings(check, f"I could not find a 2012 paper titled '{MOSS}'.").claims


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_bibtex_file_is_indexed_and_checked_with_any_line_ends(tmp_path, models, line_end):
    text = f"% mine\n@article{{a,\n title = {{{MOSS}}},\n author = {{Ida Lund}},\n year = 2019\n}}\n"
    text = text.replace("\n", line_end)
    claim = only(check_over(models, index_of(tmp_path, "mine", text, models)), text)
    assert (claim.verdict, claim.details["year"]) == ("supported", 2019)


def test_a_reference_list_s_heading_is_not_left_to_the_prose_check(check):
    entry = f"Müller, J., et al. (2019). {MOSS}. In ICML."
    response = f"References\n{entry}"
    assert [span.of(response).strip() for span in check.detect(Record(response=response))] == ["References", entry]
