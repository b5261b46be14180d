import pytest

from localfact import FactChecker
from localfact.checks.prose.claims.statements import extract
from localfact.checks.prose.judges.base import Opinion
from localfact.checks.prose.judges.small_models import _pooled
from localfact.config import NliSpec, load_profile
from localfact.errors import SetupError
from localfact.models.model_set import ModelSet
from localfact.models.store import locate
from localfact.types import Method
from tests.support.corpus import index_of

PAGES = {
    "Кедр-Маш": "Завод «Кедр-Маш» основал Виктор Сомов. Цех открыли 5 мая 2019 года. На заводе две тысячи рабочих.",
    "Brücke Altenau": "Die Brücke Altenau wurde am 3. Mai 1921 eröffnet. Sie ist 1.250 Meter lang und aus Stahl.",
    "Ida Marsch": "Ida Marsch wurde 1931 in Graz geboren. Sie schrieb für die Zeitschrift Merkur.",
    "Fábrica de Olmeda": "La fábrica de Olmeda produjo 45.000 sillas en 2020. Los perros están prohibidos.",
    "Pont de Varel": "Le pont de Varel a coûté 2,5 millions d'euros. Il est interdit aux camions.",
    "青石水库": "青石水库位于安平县，1963年5月3日建成。水库为四十五万居民供水。",
}


def statements(response, prompt=""):
    return [statement.text for statement in extract(response, prompt).statements]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("Отличный вопрос! Согласно тексту, мост закрыт. В тексте не сказано, почему.", ["мост закрыт."]),
        ("Я не уверен, но мост закрыт. Если у вас есть вопросы, спрашивайте.", ["мост закрыт."]),
        ("好的！根据原文，桥已关闭。文中没有提到原因。希望对你有帮助！", ["桥已关闭。"]),
        ("抱歉，我不确定，但桥已关闭。", ["桥已关闭。"]),
        ("希望小学建于1990年。", ["希望小学建于1990年。"]),
        ("以下是要点：\n1.大坝高86米。\n2、禁止游泳。\n（3）门票40元。", ["大坝高86米。", "禁止游泳。", "门票40元。"]),
    ],
)
def test_framing_is_no_claim(response, expected):
    assert statements(response) == expected


@pytest.mark.parametrize("text", PAGES.values())
def test_the_default_profile_names_the_one_that_reads_the_language(text, small_index):
    for record in ({"response": text, "context": text}, {"response": text}):
        [result] = FactChecker(index=small_index).check_many([record])
        assert {claim.cause for claim in result.claims} == {"not_checked"}
        assert all("multilingual" in claim.reason for claim in result.claims)


@pytest.fixture(scope="module")
def multilingual(tmp_path_factory):
    profile = load_profile("multilingual")
    try:
        for spec in (profile.embedder, *profile.nli):
            locate(spec)
    except SetupError:
        pytest.skip("the multilingual profile's models are not pulled")
    index = index_of(PAGES, tmp_path_factory.mktemp("indexes") / "multilingual", ModelSet(profile))
    return FactChecker(profile="multilingual", index=index)


def test_a_further_fact_is_told_from_a_wrong_one_in_german_too(multilingual):
    responses = ["Ida Marsch schrieb für die Zeitschrift Akzente.", "Ida Marsch wurde in der Stadt Linz geboren."]
    assert [multilingual.check(one).verdict for one in responses] == ["unverified", "refuted"]


@pytest.mark.parametrize("context", [None, list(PAGES.values())], ids=["kbqa", "grounded"])
def test_right_claims_are_supported_and_altered_ones_refuted(multilingual, context):
    expected = {
        "На заводе «Кедр-Маш» 2000 рабочих.": "supported",
        "На заводе «Кедр-Маш» три тысячи рабочих.": "refuted",
        "Die Brücke Altenau ist 1250 Meter lang.": "supported",
        "Die Brücke Altenau wurde am 3. Juni 1921 eröffnet.": "refuted",
        "La fábrica de Olmeda produjo 45 sillas en 2020.": "refuted",
        "Le pont de Varel a coûté 2 500 000 euros.": "supported",
        "Le pont de Varel a coûté 2,5 milliards d'euros.": "refuted",
        "青石水库于一九六三年五月建成。": "supported",
        "青石水库于1963年6月3日建成。": "refuted",
    }
    results = multilingual.check_many({"response": text, "context": context} for text in expected)
    assert dict(zip(expected, (result.verdict for result in results), strict=True)) == expected


@pytest.mark.parametrize("answer", ["1921", "Cien años de soledad", "À la recherche du temps perdu"])
def test_a_short_answer_to_an_english_question_is_checked(answer):
    context = f"The library has one old book. Its cover says {answer}, and it is kept under glass."
    [claim] = FactChecker().check(answer, prompt="What does the cover say?", context=context).claims
    assert claim.cause != "not_checked"


def test_a_bare_answer_goes_by_its_evidence():
    [claim] = FactChecker().check("1921", context=PAGES["Brücke Altenau"]).claims
    assert claim.cause == "not_checked"


@pytest.mark.parametrize(("keys", "reads"), [({}, True), ({"head": "any"}, False), ({"languages": ["de"]}, True)])
def test_a_model_that_names_a_script_reads_its_languages_unless_it_has_a_head(keys, reads):
    own = NliSpec(path="ours", scripts=("Latin",), **keys)
    models = ModelSet(load_profile().model_copy(update={"nli": (own,)}))
    assert models.reads(PAGES["Brücke Altenau"]) == reads
    assert not models.reads(PAGES["Кедр-Маш"])


def test_a_profiles_threshold_holds_for_a_model_with_its_own():
    own = NliSpec(path="ours", thresholds={"supported": 0.9, "refuted": 0.7})
    opinion = _pooled([Opinion(Method.NLI, 0.9, 0.05, (), ())], own)
    assert (opinion.holds, opinion.contradicted) == pytest.approx((0.7, 0.05))


def test_nothing_is_refuted_on_an_open_spelling():
    [claim] = FactChecker().check("The plant made 45 chairs.", context="The plant made 45.000 chairs.").claims
    assert claim.verdict == "unverified"


def test_english_is_judged_as_by_the_default_profile(multilingual, small_index):
    context = "The bridge opened in 1921. It is 1,250 m long. Lorries are banned. A toll was charged until 1950."
    records = [{"response": "The bridge opened in 1931. Lorries may not cross it.", "context": context}]
    records.append({"response": "The Eiffel Tower was completed in 1889."})
    default, other = (FactChecker(profile=name, index=small_index) for name in ("cpu", "multilingual"))
    claims = [[one.claims for one in checker.check_many(records)] for checker in (default, other)]
    assert claims[0] == claims[1] and all(claim.evidence for claim in claims[0][0])
