"""Telling what an answer asserts from the talk around it: greetings, refusals, offers and signposts."""

import re

from localfact.text.values import find_values
from localfact.text.words import find_names

_SOURCE = (
    r"(?:(?:the|these|this|your|those) )?(?:(?:given|provided|above|available|following|supplied|structured|json) )*"
    r"(?:passages?|texts?|contexts?|documents?|articles?|information|data|sources?|excerpts?)"
    r"(?: \d(?:(?:, ?| and |, and | & )\d)*)?(?: (?:you )?(?:given|provided|above|supplied))?(?: in the \w+)?"
)
_INTERJECTION = (
    r"(?:sure(?: thing)?|certainly|of course|absolutely|okay|ok|alright|well|hello(?: there)?|hi(?: there)?|hey"
    r"|greetings|good (?:morning|afternoon|evening)|(?:that's|that is|what) an? \w+ question|\w+ question"
    r"|no problem|thanks|thank you|enjoy|good luck|best regards|cheers|sorry|unfortunately"
    r"|конечно|разумеется|здравствуйте|привет|добрый день|(?:хороший|отличный|интересный) вопрос|спасибо|к сожалению"
    r"|[你您]好|当然(?:可以)?|好的|没问题|好问题|这是一?个很?(?:好|有趣)的?问题|谢谢)"
)
_RUSSIAN_SOURCE = (
    r"(?:(?:данн|эт|привед[её]нн|предоставленн|исходн|имеющ)[а-я]+\s)?"
    r"(?:текст|контекст|стать|документ|отрывк|источник|информаци|данн)[а-я]{0,3}"
)
_CHINESE_SOURCE = (
    r"(?:所?[提给][供出定]的|上述|以上|这[段篇]|该)?(?:原文|文中|文本|文章|文字|上下文|资料|材料|信息|内容|数据)"
)
# Openings that can be dropped while the rest of the sentence is still checked.
_PREAMBLE = re.compile(
    rf"""(?:{_INTERJECTION}[,!，！:]\s*
      | (?:based\son|according\sto|as\s(?:stated|mentioned|described|noted)\sin|from|in)\s(?-x:{_SOURCE})[,:]\s
      | (?-x:{_SOURCE})\s(?:also\s)?(?:says?|states?|mentions?|notes?|explains?|reports?|indicates?|suggests?)\sthat\s
      | (?:in\s(?:summary|short|conclusion|addition|fact|other\swords)|to\s(?:summari[sz]e|sum\sup)|overall|however
          |additionally|also|furthermore|moreover|therefore|finally|so|actually|as\sfar\sas\si\sknow
          |as\san\sai(?:\s\w+){{0,2}}|as\sof\smy\s[\w\s-]{{3,50}}),\s
      | (?:(?:final\s|short\s)?answer|summary|note|tl;dr|step\s\d+|ответ|答案)[:：]\s*
      | (?:please\s)?(?:note|keep\sin\smind)\sthat\s
      | it(?:\sis|'s)\s(?:also\s)?(?:worth\s(?:noting|mentioning)|important\sto\s(?:note|remember))\sthat\s
      | i\s(?:think|believe|can\s(?:confirm|tell\syou))\s(?:that\s)?
      | (?:i(?:'m|\sam)\s(?:so\s|very\s)?(?:sorry|afraid)|i\sapologi[sz]e|my\sapologies)[\w\s]{{0,30}},\s(?:but\s)?
      | (?:согласно|судя\sпо|по|исходя\sиз|на\sоснове)\s{_RUSSIAN_SOURCE},\s
      | в\s{_RUSSIAN_SOURCE}\s(?:сказано|говорится|указано),\sчто\s
      | (?:итак|таким\sобразом|кроме\sтого|короче\sговоря|насколько\s(?:я\sзнаю|мне\sизвестно)),\s
      | (?:(?:стоит|важно|следует)\sотметить|я\s(?:думаю|считаю)),\sчто\s
      | (?:根据{_CHINESE_SOURCE}|{_CHINESE_SOURCE}中?(?:提到|指出|显示))[，,：]\s*
      | (?:据我所知|总之|总的来说|综上所述|此外|另外|值得注意的是)[，,：]\s*
      | (?:很|非常)?(?:抱歉|对不起)[，,]\s*但?是?
      | (?:извините|простите),\s(?:но\s)?
      | did\syou\sknow\s(?:that\s)?(?=\w)
    )+""",
    re.VERBOSE | re.IGNORECASE,
)
_CITING = (
    r"(?:according to|as (?:\w+ly )?(?:per|(?:stated|mentioned|described|noted|shown|suggested|indicated) (?:in|by)))"
)
_SOURCE_TAG = re.compile(
    rf"\s?\((?:see |from |source: |{_CITING} )?{_SOURCE}(?:[,;] {_SOURCE})*\)|,? {_CITING} {_SOURCE}(?:,|(?=[.;:]|$))",
    re.IGNORECASE,
)
_TELLING = (
    r"(?:address|allow|answer|clarify|confirm|contain|cover|define|describe|detail|disclose|discuss|elaborate|explain"
    r"|give|go into|have|identify|include|indicate|list|make|mention|name|offer|present|provide|refer|report|reveal|say"
    r"|show|specify|state|suggest|support|talk|tell)"
)
_REFUSAL = re.compile(
    "|".join(
        [
            r"i(?:'m| am| was) (?:\w+ )?(?:sorry|afraid|unable|not (?:able|sure|certain|aware|familiar))",
            r"i(?:'m| am) (?:just |only )?an? (?:ai|language model|assistant)\b",
            r"i (?:\w+ly )?(?:can ?not|can't|could not|couldn't|do not|don't|won't|will not|have no) ",
            r"i apologi[sz]e|my (?:apologies|knowledge|training)|(?:unable|not possible) to (?:answer|determine|say)",
            r"it is (?:not possible|impossible) to (?:answer|determine|say|tell|provide)",
            rf"none of {_SOURCE} (?:\w+ly )?(?:provide|mention|contain|say|state|give|specif)",
            rf"{_SOURCE} (?:do|does|did)(?: not|n't) (?:\w+ly |seem to |appear to )?{_TELLING}\b",
            rf"{_SOURCE} (?:(?:contains?|provides?|gives?) no|lacks?) ",
            rf"(?:none|not|nothing) (?:is )?(?:mentioned|specified|stated|provided|given)(?: in {_SOURCE})?\W*$",
            r"there(?: is|'s| are) (?:no|not enough|insufficient) (?:\w+ )?(?:information|mention|details?)\b",
            r"извините|я не (?:могу|знаю|уверена?|располагаю)|у меня нет (?:\w+ )?(?:информации|данных|сведений)",
            rf"в {_RUSSIAN_SOURCE} (?:об этом )?(?:ничего )?(?:нет|не (?:сказано|говорится|указ|упомина|сообща))",
            r"抱歉|对不起|我(?:无法|不能|不知道|不确定|不清楚|没有)|作为一?个?(?:AI|人工智能|语言模型)",
            rf"{_CHINESE_SOURCE}[中里]?并?(?:没有|未)(?:提[到及供]|说明|给出|包含)",
        ]
    ),
    re.IGNORECASE,
)
_COURTESY = re.compile(
    "|".join(
        [
            rf"{_INTERJECTION}\W*$",
            r"(?:please )?(?:let me|let's|let us|feel free|(?:do not|don't) hesitate) ",
            r"(?:i |we )?hope (?:this|that|these|it|you|the)\b|(?:thanks|thank you) (?:for|so|very)\b",
            r"i(?:'d| would|'m| am|'ll| will)(?: be)? (?:more than )?(?:happy|glad|here) to ",
            r"(?:happy|glad) (?:to|i could) help",
            r"i(?: can|'ll| will) (?:\w+ly )?(?:help|try|explain|summari|provide|answer)",
            r"if you (?:have|need|want|would like|'d like) .*\b(?:ask|let me know|feel free|help)\b",
            r"you're welcome|have a (?:nice|great|good|wonderful) |надеюсь|дайте знать",
            r"希望(?:这|对|以上|能|可以|我的|[你您])",
            r"если (?:у вас|вам|нужн|хотите).*(?:спрашивайте|обращайтесь|(?:на)?пишите|дайте знать|помогу|помочь)",
            r"如果?[你您还有需].*(?:告诉我|问我|提问|随时)",
        ]
    ),
    re.IGNORECASE,
)
_SIGNPOST = re.compile(r"(?:here(?:'s| is| are| you go)|below (?:is|are)|the following (?:is|are)|вот|以下是)", re.I)
_TURN = re.compile(
    r"[,;:] (?:but|however,?|although|though|because|since) |; | [—–-] |: "
    r"|, (?:но|однако|хотя) |，(?:但是?|不过)，?|[；：]"
)
_ANNOUNCEMENT = re.compile(r".*\b(?:summary|overview|answer|steps|list|facts|information|details|explanation)\b", re.I)


def asserted_part(sentence: str) -> str | None:
    """The sentence without its framing, or None when nothing else is in it."""
    text = _SOURCE_TAG.sub("", sentence.replace("’", "'"))
    while True:
        preamble = _PREAMBLE.match(text)
        text = text[preamble.end() :] if preamble else text
        if preamble and "did you know" in preamble[0].lower():
            text = text.rstrip("?") + "."
        if not _is_talk(text):
            break
        # Talk can turn into an assertion: "I am not sure, but it opened in 1974."
        turn = _TURN.search(text)
        if turn is None:
            return None
        text = text[turn.end() :]
    if not any(character.isalnum() for character in text) or text.endswith(("?", "？")):
        return None
    first_word = text.split()[0]
    return text[0].upper() + text[1:] if first_word.islower() else text


def _is_talk(text: str) -> bool:
    if _SIGNPOST.match(text):
        return ":" in text or "：" in text or bool(_ANNOUNCEMENT.match(text))
    if _COURTESY.match(text):
        # "Let me add that it opened in 1974" is more than a courtesy.
        return not (" that " in text and (find_values(text) or find_names(text)[1:]))
    return bool(_REFUSAL.match(text))
