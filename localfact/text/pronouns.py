"""What the opening pronoun of a Russian or Chinese sentence stands for."""

import re

from localfact.text.chinese import HAN
from localfact.text.sentences import RUSSIAN_PREDICATE
from localfact.text.words import FUNCTION_WORDS, find_names

_RUSSIAN_OPENING = r"(?:(?:В|С|К|До|После) [^,]{0,20}?\d{3,4}(?: год[ауы]| г\.)? |(?:Позже|Затем|Сейчас|Сегодня) )?"
_RUSSIAN_PRONOUN = re.compile(r"(?:[\w.]+ ){0,5}?(?P<pronoun>[Оо]н[ао]?)(?![\w-])")
_RUSSIAN_SUBJECT = re.compile(
    rf"{_RUSSIAN_OPENING}(?P<subject>(?:[А-яЁё-]+ ){{0,2}}?(?:«[^«»]+»|[А-яЁё-]+(?: [А-ЯЁ][\w-]+){{0,2}}))"
    rf"(?= \(|(?: не)? ?(?:{RUSSIAN_PREDICATE.pattern}))"
)
_RUSSIAN_ASKED = re.compile(r"(?:[Кк]то|[Чч]то) так(?:ой|ая|ое) (?P<subject>«[^«»]+»|[А-ЯЁ][\w-]+(?: [А-ЯЁ][\w-]+)*)")
_NOMINATIVE = {
    "он": re.compile(r".*(?:[^аеёиоуыэюя]|ич)(?<!ом)(?<!ым)(?<!ем)(?<!ах)(?<!ых)(?<!ей)"),
    "она": re.compile(r".*[ая]"),
    "оно": re.compile(r".*(?:[^ы]е|[^гн]о)"),
}
_PREPOSITION = re.compile(r"\b(?:[вксуо]|на|по|из|от|до|за|для|под|при|со|об) (?:[а-яё]+ )?\Z")

_CHINESE_OPENING = (
    r"(?:[在于从自]?[\d一二三四五六七八九十〇今去 ]+[年月][^，,他她它]{0,8}[，,]?|(?:后来|此后|目前|此外|另外)[，,]?)?"
)
_CHINESE_PRONOUN = re.compile(rf"{_CHINESE_OPENING}(?P<pronoun>[他她它])(?![们們人乡])")
_CHINESE_SUBJECT = re.compile(
    rf"(?:请问，?)?+{_CHINESE_OPENING}+"
    rf"(?P<subject>《[^《》]+》|[{HAN}·]{{2,12}}?)"
    r"(?:(?P<introduces>是一|[（(]|出生|生于)|位于|坐落|成立|创[立办建]于|始?建于|全长|[拥共设]?有|[是为于由在曾])"
)
_CHINESE_ORDER = re.compile(
    rf"请?(?:简单|简要)?(?:介绍|描述|说说|讲讲)(?:一下)?+(?P<subject>《[^《》]+》|[{HAN}·]{{2,12}})[。？?]?\Z"
)
_NO_CHINESE_NAME = re.compile(r"[这那该此其我你他她它谁哪几]|什么|多少|怎|如何|因|如果|虽然|根据|目前|现")
_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗高郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪"
    "廖石金贾夏韦傅方邹孟熊秦邱江尹薛阎段雷侯龙史陶贺顾毛郝龚邵万钱严武戴莫孔汤鲁白"
)
_CHINESE_PERSON = re.compile(
    rf"[{_SURNAMES}][{HAN}]{{1,2}}(?<![山河江湖桥塔寺市县镇村省岛厂园])|[{HAN}]+(?:·[{HAN}]+)+"
)


class Antecedents:
    """Who and what a text has been talking about. A pronoun stays wherever its referent is in doubt."""

    def __init__(self, prompt: str = "") -> None:
        self.topic = ""
        self._by_pronoun: dict[str, str] = {}
        if asked := _RUSSIAN_ASKED.search(prompt):
            self._remember_russian(asked["subject"], "")
        elif asked := _CHINESE_ORDER.match(prompt) or _CHINESE_SUBJECT.match(prompt):
            self._remember_chinese(asked["subject"], is_introduced=True)

    def resolve(self, sentence: str) -> str:
        """The sentence made self-contained. Call it for each sentence in turn."""
        found = _CHINESE_PRONOUN.match(sentence) or _RUSSIAN_PRONOUN.match(sentence)
        if found:
            start, end = found.span("pronoun")
            referent = self._by_pronoun.get(found["pronoun"].lower(), found["pronoun"])
            return sentence[:start] + (referent if start else referent[0].upper() + referent[1:]) + sentence[end:]
        if found := _CHINESE_SUBJECT.match(sentence):
            self._remember_chinese(found["subject"], is_introduced=bool(found["introduces"]))
        elif found := _RUSSIAN_SUBJECT.match(sentence):
            self._remember_russian(found["subject"], sentence[found.end() :])
        elif not _NO_CHINESE_NAME.match(sentence):
            self._by_pronoun = {}
        return sentence

    def _remember_russian(self, subject: str, rest: str) -> None:
        """A pronoun takes the gender of its noun, which the ending shows."""
        words = subject.strip("«»").lower().split()
        known, self._by_pronoun = self._by_pronoun, {}
        if not words or not FUNCTION_WORDS.isdisjoint(words):
            return
        # The object may come first: after "Завод основал Демид Громов", "он" may be either.
        others = [span.of(rest).lower() for span in find_names(rest) if not _PREPOSITION.search(rest[: span.start])]
        for pronoun, ending in _NOMINATIVE.items():
            if ending.fullmatch(words[0]) and not any(ending.fullmatch(name.split()[0]) for name in others):
                # A surname alone goes on meaning the full name.
                self._by_pronoun[pronoun] = known[pronoun] if known.get(pronoun, "").endswith(subject) else subject
        if self._by_pronoun and ("«" in subject or (subject.istitle() and len(words) > 1)):
            self.topic = re.sub(r".*«|»", "", subject)

    def _remember_chinese(self, subject: str, *, is_introduced: bool) -> None:
        if _NO_CHINESE_NAME.search(subject) or (subject != self.topic and self.topic.endswith(subject)):
            return  # "这座桥" and "大桥" go on meaning 青石大桥
        is_person = bool(_CHINESE_PERSON.fullmatch(subject))
        self._by_pronoun = dict.fromkeys("他她" if is_person else "它", subject)
        if not self.topic or (is_introduced and "的" not in subject):
            self.topic = subject.strip("《》") if "《" in subject else subject.partition("的")[0]
