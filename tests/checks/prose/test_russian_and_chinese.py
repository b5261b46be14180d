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
    ("prompt", "response", "last"),
    [
        (
            "",
            "Мария Долгова — биолог. В 1970 году она возглавила институт.",
            "В 1970 году Мария Долгова возглавила институт.",
        ),
        ("", "Завод «Кедр» был основан Виктором Сомовым. Он выпускает тракторы.", "Завод «Кедр» выпускает тракторы."),
        (
            "Кто такая Мария Долгова?",
            "Она родилась в Пскове в 1931 году.",
            "Мария Долгова родилась в Пскове в 1931 году.",
        ),
        ("", "周雅兰是一位画家。1956年，她创作了《春江图》。", "1956年，周雅兰创作了《春江图》。"),
        ("请介绍一下青石水库。", "水库位于安平县。它建于1963年。", "青石水库建于1963年。"),
        ("周雅兰是谁？", "她的父亲是医生。", "周雅兰的父亲是医生。"),
    ],
)
def test_a_pronoun_gives_way_to_its_referent(prompt, response, last):
    assert statements(response, prompt)[-1] == last


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Завод основал Демид Громов.", "Он родился в Туле."),
        ("Мария Долгова работала в институте.", "Он закрылся в 1990 году."),
        ("青石水库由赵立新设计。", "他出生于1920年。"),
        ("周雅兰是一位画家。", "他们住在杭州。"),
    ],
)
def test_a_pronoun_in_doubt_stays(first, second):
    assert statements(f"{first} {second}") == [first, second]


@pytest.mark.parametrize(
    ("prompt", "response", "statement"),
    [
        ("Кто основал завод?", "Виктор Сомов.", "Виктор Сомов основал завод."),
        ("В каком году основан завод?", "1926", "В 1926 году основан завод."),
        ("Сколько человек живёт в селе?", "200 человек", "200 человек живёт в селе."),
        ("Какова длина реки?", "96 км", "Длина реки — 96 км."),
        ("Кто такая Мария Долгова?", "Мария Долгова — биолог.", "Мария Долгова — биолог."),
        ("Работает ли музей зимой?", "Нет.", "Не работает музей зимой."),
        ("Можно ли здесь купаться?", "Да.", "Можно здесь купаться."),
        ("水库是谁设计的？", "赵立新。", "水库是赵立新设计的。"),
        ("水库是哪一年建成的？", "1963", "水库是1963年建成的。"),
        ("大坝高多少米？", "86米", "大坝高86米。"),
        ("水库可以游泳吗？", "不可以。", "水库不可以游泳。"),
    ],
)
def test_a_bare_answer_is_joined_to_its_question(prompt, response, statement):
    assert statements(response, prompt) == [statement]


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        ("Отличный вопрос! Согласно тексту, мост закрыт. В тексте не сказано, почему.", ["Мост закрыт."]),
        ("Я не уверен, но мост закрыт. Если у вас есть вопросы, спрашивайте.", ["Мост закрыт."]),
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
