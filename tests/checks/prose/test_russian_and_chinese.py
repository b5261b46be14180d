import pytest

from localfact import FactChecker
from localfact.checks.prose.claims.statements import extract
from localfact.config import load_profile
from localfact.errors import SetupError
from localfact.models.shelf import Shelf
from localfact.models.store import locate
from tests.support.corpus import index_of

PAGES = {
    "Кедр-Маш": "Завод «Кедр-Маш» основал Виктор Сомов. Цех открыли 5 мая 2019 года. На заводе две тысячи рабочих.",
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
def test_the_default_profile_names_the_one_that_reads_the_script(text, small_index):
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
    index = index_of(PAGES, tmp_path_factory.mktemp("indexes") / "multilingual", Shelf(profile))
    return FactChecker(profile="multilingual", index=index)


@pytest.mark.parametrize("context", [None, list(PAGES.values())], ids=["kbqa", "grounded"])
def test_right_claims_are_supported_and_altered_ones_refuted(multilingual, context):
    expected = {
        "На заводе «Кедр-Маш» 2000 рабочих.": "supported",
        "На заводе «Кедр-Маш» три тысячи рабочих.": "refuted",
        "青石水库于一九六三年五月建成。": "supported",
        "青石水库于1963年6月3日建成。": "refuted",
    }
    results = multilingual.check_many({"response": text, "context": context} for text in expected)
    assert dict(zip(expected, (result.verdict for result in results), strict=True)) == expected
