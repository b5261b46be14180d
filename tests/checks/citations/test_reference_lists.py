"""Entries as journals print them: in several languages, with volume and pages, and wrapped over lines."""

import textwrap

import pytest

from localfact.index.catalogue.venues import same_venue
from tests.support.papers import check_over, findings, index_of

PEAT = "Peat Depth Measured by Hand-CatalogueWork Radar in Upland Bogs"
EELS = "Why Eels Avoid Lighted Weirs on Autumn Nights"
SILT = "Silt Loads of Braided Rivers after Forest Fires"
CATALOGUE = rf"""
@article{{peat, title = {{{PEAT}}}, author = {{Nora Quist and Emil Rehn}}, journal = {{Wetland Survey Letters}},
  year = 2011, volume = 23, number = 4, pages = {{311--327}}, doi = {{10.7003/1.4402918}}}}
@article{{eels, title = {{{EELS}}}, author = {{Nora Quist and Emil Rehn}}, journal = {{Journal of Fish Passage}},
  year = 2015, volume = 8, number = 1, pages = {{40--52}}, doi = {{10.7003/jfp-2015-0040}}}}
@article{{silt, title = {{{SILT}}}, author = {{Md. Anisur Karim and Yuri A. Belov and Tan, Kim Hock Leong}},
  journal = {{River Research}}, year = 2018, volume = 61, pages = {{104233}}}}
@article{{gas, title = {{CO2: A Tracer for Cave Air}}, author = {{Ola Brekke}}, journal = {{Karst}}, year = 2009}}
@article{{soil, title = {{Soil Carbon, Soil Water, and Root Growth}}, author = {{Ola Brekke}}, year = 2010}}
@article{{desk1, title = {{Notes from the Herbarium Desk}}, author = {{Bo Lind}}, journal = {{Karst}}, year = 2010,
  volume = 31, pages = {{3--4}}}}
@article{{desk2, title = {{Notes from the Herbarium Desk}}, author = {{Bo Lind}}, journal = {{Karst}}, year = 2014,
  volume = 35, pages = {{101--102}}}}
@article{{team, title = {{Ten Years of Counting Swifts over Harbour Towns}}, author = {{{{Swift Watch Team}}}},
  year = 2020}}
"""
STYLES = [
    "Quist, N., & Rehn, E. ({year}). {title}. *Wetland Survey Letters*, *{volume}*({issue}), {pages}.",
    '[4] N. Quist and E. Rehn, "{title}," Wetl. Surv. Lett., vol. {volume}, no. {issue}, pp. {pages}, {year}.',
    "Quist N, Rehn E. {title}. Wetl Surv Lett. {year} Mar;{volume}({issue}):{pages}.",
    "Nora Quist and Emil Rehn. {year}. {title}. Wetland Survey Letters {volume}, {issue} ({year}), {pages}.",
    "Quist, Nora; Rehn, Emil: {title}. In: Wetland Survey Letters {volume} ({year}), Nr. {issue}, S. {pages}.",
    "Quist, N./Rehn, E. ({year}): „{title}“, in: Wetland Survey Letters, Jg. {volume}, H. {issue}, S. {pages}.",
    "QUIST Nora et REHN Emil, « {title} », Wetland Survey Letters, vol. {volume}, n° {issue}, {year}, p. {pages}.",
    "Quist N., Rehn E., « {title} », Wetland Survey Letters, {year}/{issue} (n° {volume}), p. {pages}.",
    "QUIST (N.) et REHN (E.) {year}. — {title}. Wetland Survey Letters, {volume} ({issue}) : {pages}.",
    "Quist, N. y Rehn, E. ({year}). {title}. Wetland Survey Letters, vol. {volume}, núm. {issue}, págs. {pages}.",
    "The paper “{title}” by Quist and Rehn ({year}) appeared in Wetland Survey Letters, {volume}({issue}), {pages}.",
]
RIGHT = {"title": PEAT, "year": 2011, "volume": 23, "issue": 4, "pages": "311–327"}
APA = STYLES[0].format(**RIGHT)


@pytest.fixture(scope="module")
def claims(tmp_path_factory, models):
    check = check_over(models, index_of(tmp_path_factory.mktemp("journals"), "journals", CATALOGUE, models))
    return lambda response: findings(check, response, category=None).claims


def verdicts(claims):
    return [claim.verdict for claim in claims]


@pytest.mark.parametrize("style", STYLES)
def test_a_right_entry_is_supported_wherever_its_lines_break(claims, style):
    for width in (*range(40, 130, 7), 500):
        entry = textwrap.fill(style.format(**RIGHT), width, subsequent_indent="  " * (width % 2))
        assert [(claim.verdict, claim.details["unchecked"]) for claim in claims(entry)] == [("supported", [])], entry


@pytest.mark.parametrize("style", STYLES)
def test_each_wrong_number_is_named(claims, style):
    for field, value in {"year": 2004, "volume": 32, "issue": 2, "pages": "411–427"}.items():
        (claim,) = claims(style.format(**RIGHT | {field: value}))
        assert (claim.verdict, list(claim.details["differs"])) == ("refuted", [field])
        assert "vol. 23, no. 4, pp. 311–327" in claim.correction


@pytest.mark.parametrize(
    ("pages", "verdict"),
    [("311-27", "supported"), ("311", "supported"), ("315–316", "unverified"), ("311–372", "refuted")],
)
def test_pages_may_be_shortened_and_a_part_of_them_is_no_error(claims, pages, verdict):
    assert verdicts(claims(STYLES[0].format(**RIGHT | {"pages": pages}))) == [verdict]


@pytest.mark.parametrize("lead", ["doi:", "DOI ", "https://doi.org/", ""])
def test_a_doi_of_digits_alone_is_compared(claims, lead):
    assert verdicts(claims(f"{APA} {lead}10.7003/1.4402918")) == ["supported"]
    assert list(claims(f"{APA} {lead}10.7003/1.4402981")[0].details["differs"]) == ["doi"]


@pytest.mark.parametrize("doi", ["10.7003/\njfp-2015-0040", "10.7003/jfp-\n2015-0040", "10.\n7003/jfp-2015-0040"])
def test_a_wrapped_doi_is_read_whole(claims, doi):
    found = claims(f"Quist, N., & Rehn, E. (2015). {EELS}. J. Fish Passage. https://doi.org/{doi}\n{APA}")
    assert (verdicts(found), found[0].details["doi"]) == (["supported"] * 2, "10.7003/jfp-2015-0040")


@pytest.mark.parametrize(
    "byline",
    [
        "Md. A. Karim, Yu. A. Belov, and K. H. L. Tan.",
        "Karim, Md. A., Belov, Yu. A., & Tan, K. H. L.",
        "Karim MA, Belov YA, Tan KHL.",
    ],
)
def test_a_shortened_given_name_ends_no_byline(claims, byline):
    assert verdicts(claims(f"{byline} {SILT}. River Research, 61, 104233, 2018.")) == ["supported"]


@pytest.mark.parametrize("dash", ["———", "---", "___", "Dies"])
def test_a_dash_repeats_the_authors_above(claims, dash):
    second = f'{dash}. 2015. "{EELS}." Journal of Fish Passage 8: 40–52.'
    assert verdicts(claims(f'Quist, Nora, and Emil Rehn. 2011. "{PEAT}."\n{second}')) == ["supported"] * 2
    assert verdicts(claims(f'Roy, Al. 2001. "On Ants." Insect Notes 3: 1–9.\n{second}'))[1] == "refuted"


def test_a_last_page_on_a_line_of_its_own_ends_its_entry(claims):
    first = f"Quist, Nora, and Emil Rehn. 2011. “{PEAT}.”\n  Wetland Survey Letters 23 (4): 311–\n  327."
    second = f"Nora Quist and Emil Rehn. 2015. {EELS}. Journal of Fish Passage 8, 1 (2015), 40–52."
    assert verdicts(claims(f"{first}\n{second}")) == ["supported"] * 2


@pytest.mark.parametrize(
    "entry",
    [
        "Brekke, O. (2009). CO2: A tracer for cave air. Karst.",
        "Brekke, O. (2010). Soil Carbon, Soil Water, and Root Growth. Elm Press.",
    ],
)
def test_a_title_may_look_like_a_volume_or_like_names(claims, entry):
    assert verdicts(claims(entry)) == ["supported"]


@pytest.mark.parametrize("author", ["Bogland Instruments", "National Peat Survey", "Institut für Moorkunde", "IUCN"])
def test_an_organisation_as_author_is_neither_passed_nor_accused(claims, author):
    for response in (f"{author}. (2011). {PEAT}. Wetland Survey Letters.", f"The paper '{PEAT}' by {author} (2011)."):
        (claim,) = claims(response)
        assert (claim.verdict, list(claim.details["doubtful"])) == ("unverified", ["authors"])


def test_a_person_is_not_confirmed_by_a_group_s_name(claims):
    rest = "(2020). Ten years of counting swifts over harbour towns. Bird Notes."
    assert verdicts(claims(f"Swift Watch Team. {rest}\nRoy, A. {rest}")) == ["supported", "unverified"]


@pytest.mark.parametrize(
    "template",
    [
        "The paper '{}' by Quist and Rehn, a favourite of surveyors who have to carry their gear, dates from {}.",
        "The paper '{}' by Quist and Rehn is short and clear. It has many maps. It was first printed in {}.",
    ],
)
def test_a_wrong_year_far_from_the_title_does_not_pass(claims, template):
    assert [claims(template.format(PEAT, year))[0].verdict for year in (2011, 1998)] == ["supported", "unverified"]


@pytest.mark.parametrize(
    "entry",
    [
        "Roy A, Sen B / dune grasses revisited / Coast Notes 1999, 14(2), 77-80",
        "Dune grasses revisited, Coast Notes 1999, vol. 14, pp. 77-80.",
    ],
)
def test_an_entry_that_cannot_be_read_is_unverified(claims, entry):
    found = claims(f"{APA}\n{entry}")
    assert [(claim.text, claim.verdict) for claim in found] == [(APA, "supported"), (entry, "unverified")]


def test_entries_that_end_with_no_number_stay_apart(claims):
    entries = [f"Quist, Nora, and Emil Rehn. 2011. “{PEAT}.” Wetland Survey Letters."] * 2
    assert verdicts(claims("\n".join(entries))) == ["supported"] * 2


def test_a_word_of_the_title_is_no_lead_to_the_link(claims):
    (claim,) = claims("Roy, A. (2011). Tides Available Online. In Bog Notes. https://doi.org/10.7003/bn.1")
    assert (claim.details["title"], claim.details["venue"]) == ("Tides Available Online", "Bog Notes")


def test_the_link_and_the_day_it_was_read_belong_to_the_entry(claims):
    entry = f"{APA} Online verfügbar unter https://example.org/peat, zuletzt geprüft am 12.03.2021."
    assert [(claim.text, claim.verdict) for claim in claims(entry)] == [(entry, "supported")]


def test_the_year_and_the_pages_of_a_column_are_one_instalment_s(claims):
    entry = "Lind, B. ({}). Notes from the herbarium desk. Karst, 31, 3–4."
    assert [claims(entry.format(year))[0].verdict for year in (2010, 2014)] == ["supported", "refuted"]


def test_a_volume_and_one_page_are_compared_in_prose(claims):
    said = f"The paper “{PEAT}” by Quist and Rehn (2011) appeared in Wetland Survey Letters, {{}}, 311."
    assert [claims(said.format(volume))[0].verdict for volume in (23, 32)] == ["supported", "refuted"]


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        ("Quist N, Rehn E (2011) {title}. Wetland Survey Letters {}/4, 311 ff.", "23", "28"),
        ("Quist N, Rehn E. {title}. Wetl. Surv. Lett. 9 May 2011; {} (4): 311.", "23", "28"),
        ("Quist N, Rehn E. {title}. Wetl Surv Lett. {} [citado 2 junio 2019];23(4):311-27.", "2011", "2003"),
        ("Quist N, Rehn E. {title}. Wetl Surv Lett. {}-05-09;23(4):311-27.", "2011", "2003"),
        ("Quist N, Rehn E. {title}. Wetl Surv Lett 23, 311-327, 09.05.{}. doi:10.7003/1.4402918", "2011", "2003"),
        ("N. Quist et E. Rehn, « {title} », Wetl. Surv. Lett., 23, {}, mis en ligne le 2 juin 2016.", "2011", "2003"),
        ("Titel: {title}\nAutoren: Nora Quist, Emil Rehn\nJahr: 2011\nBand: {}", "23", "28"),
        ("Titre : {title}\nAuteurs : Nora Quist et Emil Rehn\nAnnée : {}", "2011", "2003"),
        ("Quist, N., & Rehn, E. (2011). {title} [Moortiefe]. {}, 23(4), 311–327.", "Wetland Survey Letters", "Karst"),
        ("Quist, N., & Rehn, E. (2011). {title}.\n\nWetland Survey Letters, 23(4), {}.", "311–327", "11–27"),
        ("See “{title}” (Quist & Rehn, Wetl. Surv. Lett. {} (2011) 311; doi:10.7003/1.4402918).", "23", "28"),
        ("The paper “{title}” (Quist et al. 2011, Wetl. Surv. Lett. {}, 311) is dry.", "23", "28"),
        ("The paper “{title}” by Quist and Rehn is dry (see Wetl. Surv. Lett. {} for all of it).", "2011", "1995"),
        ("El artículo «{title}», de Quist y {}, fue publicado en 2011.", "Rehn", "Soto"),
        ("Der Aufsatz „{title}“ von Quist und Rehn erschien {} in Band 23.", "2011", "1995"),
        ("The paper “{title}” (2011) is dry. Its first author is {}.", "Nora Quist", "Al Roy"),
        ("“{title}” by Quist and Rehn is dry. Its DOI is 10.7003/{}.", "1.4402918", "jfp-2015-0040"),
        ("The paper “{title}” by Quist and Rehn is dry. You can read it in volume {}, from 2011.", "23", "28"),
    ],
)
def test_no_field_passes_unread(claims, template, right, wrong):
    assert verdicts(claims(template.format(right, title=PEAT))) == ["supported"]
    assert verdicts(claims(template.format(wrong, title=PEAT))) in (["refuted"], ["unverified"])


@pytest.mark.parametrize(
    "author",
    ["Bogs 2010 Study Group", "Agence nationale des tourbières", "Office for Bogs and Fens, & IUCN", "@peat42"],
)
def test_a_right_doi_does_not_carry_an_entry_whose_authors_are_odd(claims, author):
    entry = f"{author} (2004). {PEAT}. Wetland Survey Letters, 23(4), 311–327. doi:10.7003/1.4402918"
    assert verdicts(claims(entry)) in (["refuted"], ["unverified"])


@pytest.mark.parametrize(
    ("cited", "held"),
    [
        ("Annu. Rev. Nucl. Part. Sci.", "Annual Review of Nuclear and Particle Science"),
        ("Rev Hist Sci", "Revue d'histoire des sciences"),
        ("Tijdschr Geschied", "Tijdschrift voor Geschiedenis"),
    ],
)
def test_a_journal_s_abbreviation_drops_small_words_in_any_language(cited, held):
    assert same_venue(cited, held)


def test_a_nearest_title_is_shown_only_when_it_is_near(claims):
    far, near = (
        claims(f"Roy, A. (2011). {title}. Bog Notes.")[0]
        for title in ("Radar Echoes of Migrating Moths", PEAT.replace("Upland", "Coastal"))
    )
    assert (far.details["nearest"], far.evidence, near.details["nearest"]) == ([], (), [PEAT])


@pytest.mark.parametrize(
    "title",
    [f"{PEAT}: Part II", f"{PEAT} Revisited", PEAT.replace("Upland", "Lowland"), PEAT.replace("Radar", "Radar2")],
)
def test_a_sequel_that_is_not_held_is_unverified(claims, title):
    assert verdicts(claims(f"Quist, N., & Rehn, E. (2011). {title}. Wetland Survey Letters.")) == ["unverified"]


def test_another_title_at_the_same_pages_is_no_sequel(claims):
    (claim,) = claims(APA.replace("Upland", "Lowland"))
    assert (claim.verdict, list(claim.details["differs"])) == ("refuted", ["title"])
