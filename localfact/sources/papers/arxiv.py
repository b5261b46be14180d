"""arXiv: the Kaggle snapshot, and OAI-PMH in the oai_dc, arXiv and arXivRaw forms."""

import re
from collections.abc import Sequence
from typing import Any

from lxml import etree

from localfact.sources.base import Problems
from localfact.sources.batches import Records
from localfact.sources.json_records import has_keys
from localfact.sources.papers.dumps import child_texts, read_json, read_xml
from localfact.sources.papers.identifiers import arxiv_id, arxiv_month, identifiers_in
from localfact.sources.papers.work import Kind, Work
from localfact.sources.streams import Stream
from localfact.text import months
from localfact.text.tex import untex

_DOI = re.compile(r"doi:|10\.\d{4}|https?://(?:dx\.)?doi\.org/10\.(?!48550)")
_ET_AL = re.compile(r"\bet\.? ?al\b\.?")
_MAIL_DATE = re.compile(r"(\d\d?) (\w{3}) (\d{4})")
_MONTHS = {name: f"{number:02}" for number, name in enumerate(months.ABBREVIATIONS, 1)}
_AFFILIATION = re.compile(r"\([^()]*\)")
_JOURNAL_YEAR = re.compile(r"(?<![\w-])(?:19|20)\d\d(?![\d-])")
_WITHDRAWN = re.compile(
    r"^\W*(?:withdrawn|retracted)\b|\b(?:paper|article|manuscript|submission|preprint|work|note|this)\b[^.]{0,30}"
    r"\b(?:is|was|been|being) (?:\w+ly )?(?:withdrawn|retracted)|\b(?:paper|article|submission) withdrawn"
    r"|\bwithdrawn by (?:the )?(?:author|arxiv)"
)
_LONGEST_NOTICE = 400  # an abstract longer than this is about the work, whatever words it uses


def is_snapshot(head: bytes) -> bool:
    return has_keys(head, "id", "title", "authors_parsed|journal-ref|submitter|report-no|update_date") or (
        has_keys(head, "id", "title", "authors", "abstract", "versions|categories")
    )


def is_oai(head: bytes) -> bool:
    return head.lstrip().startswith(b"<") and bool(re.search(rb"identifier>\s*oai:arxiv\.org:", head, re.IGNORECASE))


def read_snapshot(stream: Stream, problems: Problems) -> Records:
    return read_json(_from_snapshot, stream, problems)


def read_oai(stream: Stream, problems: Problems) -> Records:
    return read_xml("record", _from_oai, stream, problems)


def _from_snapshot(record: dict[str, Any]) -> Work:
    if not isinstance(record["id"], str):
        raise ValueError("its id is a number, which has lost its zeros; export ids as strings")
    authors = [", ".join(filter(None, name[:2])) for name in record.get("authors_parsed") or ()]
    dates = [version["created"] for version in record.get("versions") or () if isinstance(version, dict)]
    return _work(record, authors, dates, len(record.get("versions") or ()))


def _from_oai(record: etree._Element) -> Work | None:
    header = record.find("header")
    if header is not None and header.get("status") == "deleted":
        return None
    metadata = record.findall("metadata/*")[0]
    texts = child_texts(metadata)
    fields = {tag: values[0] for tag, values in texts.items()}
    fields["id"] = (record.findtext("header/identifier") or fields["id"]).strip().rpartition(":")[2]
    if metadata.tag == "dc":
        # The comment follows the abstract. Only older harvests mark it.
        descriptions = sorted(texts.get("description", ()), key=lambda text: text.startswith("Comment:"))
        if descriptions and not descriptions[0].startswith("Comment:"):
            fields["abstract"] = descriptions.pop(0)
        fields["comments"] = ". ".join(text.removeprefix("Comment:") for text in descriptions)
        for identifier in texts.get("identifier", ()):
            if _DOI.match(identifier):
                fields.setdefault("doi", identifier)
            elif not identifier.startswith("http"):
                fields.setdefault("journal-ref", identifier)
        dates = sorted(texts.get("date", ()))
        return _work(fields, texts.get("creator", ()), dates, int(len(dates) == 1))
    authors = [
        ", ".join(filter(None, (author.findtext("keyname"), author.findtext("forenames"))))
        for author in metadata.iterfind("authors/author")
    ]
    dates = [date.text for date in metadata.iterfind("version/date") if date.text]
    first_and_last = [*texts.get("created", ()), *texts.get("updated", ())]
    return _work(fields, authors, dates or first_and_last, len(dates) or int(len(first_and_last) == 1))


def _work(fields: dict[str, Any], authors: Sequence[str], version_dates: Sequence[str], versions: int) -> Work:
    identifier = arxiv_id(fields["id"])
    if identifier is None:
        raise ValueError("its id is no arXiv id")
    byline = fields.get("authors") or ""
    journal = untex(fields["journal-ref"]) if fields.get("journal-ref") else ""
    abstract = untex(fields.get("abstract") or "")
    dates = [date for date in map(_iso_date, version_dates) if date]
    years = [*(int(date[:4]) for date in dates), arxiv_month(identifier)[0]]
    # Page and volume numbers look like years too.
    years += [year for year in map(int, _JOURNAL_YEAR.findall(journal)) if -15 <= year - years[0] <= 10]
    notices = [fields.get("comments") or "", abstract if len(abstract) < _LONGEST_NOTICE else ""]
    return Work(
        source=f"arxiv:{identifier}",
        title=untex(fields.get("title") or ""),
        authors=tuple(filter(None, untex("|".join(authors)).split("|"))) or _split_byline(byline),
        more_authors=("al" in byline and bool(_ET_AL.search(byline))) or "ollaboration" in byline,
        years=tuple(dict.fromkeys(years)),
        venues=(journal,) if journal else (),
        kind=Kind.PREPRINT,
        dois=identifiers_in(doi)[0] if (doi := fields.get("doi")) else (),
        arxiv=identifier,
        date=dates[0] if dates else str(years[0]),
        abstract=abstract,
        retracted=any(map(_is_withdrawal, notices)),
        versions=versions,
    )


def _is_withdrawal(notice: str) -> bool:
    text = notice.lower()
    return ("withdrawn" in text or "retracted" in text) and bool(_WITHDRAWN.search(" ".join(text.split())))


def _iso_date(date: str) -> str | None:
    if (mail := _MAIL_DATE.search(date)) and mail[2] in _MONTHS:
        return f"{mail[3]}-{_MONTHS[mail[2]]}-{mail[1].zfill(2)}"
    return date[:10] if re.match(r"\d{4}-\d\d-\d\d", date) else None


def _split_byline(byline: str) -> tuple[str, ...]:
    text, removed = _ET_AL.sub("", untex(byline)), 1
    while removed:
        text, removed = _AFFILIATION.subn("", text)
    names = (name.strip() for name in re.split(r"[,;]|\band\b", text))
    return tuple(name for name in names if name and name.rstrip(".") not in ("Jr", "Sr", "II", "III"))
