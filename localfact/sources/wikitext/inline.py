"""The passes that come before templates: comments, tags, links and Chinese variants."""

import re
from collections.abc import Set

from localfact.sources.lines import GAP, formula, raised
from localfact.sources.wikitext.marks import BREAK, RESERVED, UNKNOWN, literal, shield

_DROPPED = "ref|references|gallery|imagemap|timeline|score|graph|mapframe|maplink|templatestyles|includeonly|inputbox"
_VERBATIM = "nowiki|pre|syntaxhighlight|source"
_FORMULAS = "math|chem|ce|hiero"
_OPAQUE = re.compile(rf"<(?:!--|({_DROPPED}|{_VERBATIM}|{_FORMULAS})(?=[\s/>])[^<>]*+>)", re.I)
_CLOSERS = {name: re.compile(rf"</{name}\s*>", re.I) for name in f"{_DROPPED}|{_VERBATIM}|{_FORMULAS}".split("|")}
_CLOSERS["comment"] = re.compile("-->")

_SUPERSCRIPT = re.compile(r"<sup\b[^<>]*+>([^<>]{1,40})</sup>", re.I)
_BREAKING_TAGS = "br|hr|p|li|div|tr|dd|dt|blockquote|poem|center|h[1-6]"
_SPACING_TAGS = "td|th|caption|table|ul|ol|dl|tbody|thead"
_OTHER_TAGS = (
    "span|small|big|sub|sup|[abisuq]|em|strong|code|tt|var|kbd|samp|abbr|cite|font|mark|del|ins|strike|bdi|bdo|wbr|dfn"
    "|time|data|ruby|r[bpt]|section|noinclude|onlyinclude|indicator|categorytree|ref|references|nowiki|gallery|math"
)
_TAG = re.compile(rf"</?(?:({_BREAKING_TAGS})|({_SPACING_TAGS})|{_OTHER_TAGS})(?=[\s/>])[^<>]*+>", re.I)

_EXTERNAL_LINK = re.compile(r"\[(?:https?:|ftp:|mailto:)?//[^\s\[\]]*+((?:[^\[\]\n]++|\[\[[^\[\]\n]*+\]\])*+)\]")
_LINK = re.compile(r"\[\[(?!\[)((?:[^\[\]]++|\[(?!\[)|\](?!\]))*+)\]\]")
_LINK_DEPTH = 3
_HIDDEN_LINKS = {
    "file", "image", "category", "media", "файл", "изображение", "категория",
    "文件", "檔案", "图像", "圖像", "分类", "分類",
}  # fmt: skip
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z-]+)?|simple")
_VARIANTS = re.compile(r"-\{(?!\{)([^{}]*+)\}-")
_VARIANT = re.compile(r"(zh(?:-\w+)?)\s*:([^;]*)")


def strip_inline(text: str, hidden_links: Set[str]) -> str:
    for mark in RESERVED:
        text = text.replace(mark, "")
    text = _opaque_elements(text)
    text = _SUPERSCRIPT.sub(lambda match: raised(match[1], after=match.string[match.start() - 1]), text)
    text = _TAG.sub(lambda tag: BREAK if tag[1] else " " if tag[2] else "", text)
    text = _VARIANTS.sub(_variant, text)
    text = _EXTERNAL_LINK.sub(
        lambda link: shield(link[1].strip()) if "{{" not in link[1] and "[[" not in link[1] else link[1], text
    )
    for _ in range(_LINK_DEPTH):
        parts = _LINK.split(text)
        parts[1::2] = [_label(inside, hidden_links) for inside in parts[1::2]]
        text = "".join(parts)
        if len(parts) == 1 or "[[" not in text:
            break
    return text


def _opaque_elements(text: str) -> str:
    """Deal with comments and the elements whose content is not wikitext."""
    parts, position = [], 0
    never_closed = set()  # searching again for a missing closer would take quadratic time
    while opener := _OPAQUE.search(text, position):
        parts.append(text[position : opener.start()])
        position = opener.end()
        name = (opener[1] or "comment").lower()
        if opener[0].endswith("/>") or name in never_closed:
            continue
        closer = _CLOSERS[name].search(text, position)
        if closer is None:
            if name == "comment":
                return "".join(parts)  # as on the wiki, it hides the rest of the page
            never_closed.add(name)
            continue
        content, position = text[position : closer.start()], closer.end()
        if name == "ref":
            continue
        if name in _FORMULAS.split("|"):
            parts.append(literal(GAP if name == "hiero" else formula(content)))
        elif name in _VERBATIM.split("|"):
            parts.append(literal(content) if name == "nowiki" or "\n" not in content else UNKNOWN)
    return "".join([*parts, text[position:]])


def _label(inside: str, hidden_links: Set[str]) -> str:
    target, bar, label = inside.partition("|")
    if not (":" in inside or "{" in inside or "=" in inside or "|" in label):  # as nearly all are
        return label or target
    if ":" in target:
        prefix = target.partition(":")[0].strip()
        if prefix.lower() in _HIDDEN_LINKS or prefix.lower() in hidden_links:
            return ""
        if not bar and _LANGUAGE_CODE.fullmatch(prefix):
            return ""
    if target.count("{{") > target.count("}}"):
        return inside  # the bar belongs to a template
    label = label or target.lstrip(":")
    return label if "{{" in label else shield(label)


def _variant(match: re.Match[str]) -> str:
    flags, bar, rule = match[1].partition("|")
    if bar and flags.strip() in ("H", "T", "-"):
        return ""
    rule = rule if bar and len(flags) <= 2 else match[1]
    choices = dict(_VARIANT.findall(rule))
    return str(choices.get("zh-cn") or choices.get("zh-hans") or next(iter(choices.values()), rule)).strip()
