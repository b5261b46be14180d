"""Fit the weights that tell talk from claims.

Usage: python benchmarks/fit_talk.py DATA_FOLDER

Five logistic regressions are fitted: whether a text is talk, whether its first words are (start), whether a later
clause only continues the talk (sequel), and whether the first clause (opener) or the last (closer) can be cut off.
The examples are in talk_cases/, where {a|b} is a choice and <name> is any line under [name] in slots.txt.
The public sets supply more facts.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from localfact.checks.prose.claims.talk import LONGEST, WEIGHTS, features, first_words, joints, later_clauses, stems
from localfact.checks.prose.markdown import read_pieces

CASES = Path(__file__).with_name("talk_cases")
TABLES = [f"grounded-infotabs-{language}" for language in ("en", "de", "es", "fr", "ru")]
SETS = ["grounded-summedits", "grounded-wice", "grounded-expertqa", "grounded-citecheck-zh", "kbqa-fm2", "kbqa-factool"]
# The log-odds needed. Losing a fact is the worse error; start and sequel only second the talk model.
SURE = {"talk": 2.0, "start": -0.5, "sequel": 0.0, "opener": 2.0, "closer": 2.5}
JOINTS = {  # how a fact may follow talk in one sentence
    "en": [", but ", "; ", " - ", ", ", ", ", ": ", ", and ", " and ", " because ", ", as ", ", so ", " that ", " ("],
    "ru": [", но ", "; ", " — ", ", ", ": ", ", а ", ", что "],
    "zh": ["，但", "；", "，", "，", "："],
    "other": ["; ", ", ", ": ", ", aber ", ", mais ", ", pero "],
}
ADDRESSED = re.compile(r"\b(?:I|we|you|your|us|thanks?|please)\b|[你您我]", re.I)
DRAWS = {"talk": 4, "claims": 4, "headings": 8, "openers": 12, "closers": 8}
FREQUENT = 700
KEPT = {"talk": 8000, "start": 4000, "sequel": 2200, "opener": 2000, "closer": 900}  # features
chance = random.Random(0)

Examples = dict[str, dict[tuple[str, bool], float]]


def sections(name: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    section = ""
    for line in (CASES / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line.strip("[]")
        elif line and not line.startswith("#"):
            found[section].append(line)
    return found


def draw(line: str, slots: dict[str, list[str]]) -> str:
    while (drawn := re.sub(r"\{([^{}]*)\}", lambda choice: chance.choice(choice[1].split("|")), line)) != line:
        line = drawn
    return re.sub(r"<(\w+)>", lambda slot: draw(chance.choice(slots[slot[1]]), slots), line)


def written(name: str, slots: dict[str, list[str]]) -> dict[str, list[str]]:
    """A file's examples by language. A line with more choices is drawn more often."""
    return {
        language: sorted(
            {
                draw(line, slots)
                for line in lines
                for _ in range(DRAWS[name] * (5 + line.count("|") + 5 * line.count("<")))
            }
        )
        for language, lines in sections(name).items()
    }


def any_of(lines: list[str]) -> str:
    """A pattern for all that the lines can be drawn as."""
    pattern = "|".join(re.sub(r"[.()?]", r"\\\g<0>", line.rstrip(".!。")) for line in lines)
    pattern = pattern.replace("{", "(?:").replace("}", ")").replace("_", " ")
    return re.sub(r"<([\w ]+)>", lambda slot: f"(?:{any_of(sections('slots')[slot[1].replace(' ', '_')])})", pattern)


def public_facts(folder: Path) -> dict[str, list[str]]:
    facts: dict[str, list[str]] = defaultdict(list)
    for name in SETS + TABLES:
        rows = [json.loads(line) for line in (folder / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
        texts = {row["response"] for row in rows}
        contexts = sorted({line for row in rows for line in row.get("context", "").splitlines()})
        if name in TABLES:  # their cells are bare answers, and their rows are labelled values
            texts |= {*contexts, *(line.partition(": ")[2] for line in contexts)}
        else:  # documents hold talk too, mostly in short lines and where someone is addressed
            plain = [line for line in contexts if len(line) > 60 and not ADDRESSED.search(line)]
            texts.update(line[:1000] for line in chance.sample(plain, min(len(plain), 3000)))
        language = {"ru": "ru", "zh": "zh", "de": "other", "es": "other", "fr": "other"}.get(name[-2:], "en")
        sentences = {piece.text for text in texts for piece in read_pieces(text)}
        facts[language] += sorted(text for text in sentences if len(text) < LONGEST and text[-1] not in "?？:：")
    return facts


def topics(facts: list[str]) -> list[str]:
    """Real noun phrases, to stand for what a refusal or a signpost is about."""
    found = (re.search(r" (?:about|on|for|of|with) ((?:[A-Za-z]+ ){1,8}[a-z]+)\.$", fact) for fact in facts)
    verb = re.compile(r"\b(?:is|are|was|were|has|have|had|can|will|may|\w+ed)\b")
    return [match[1] for match in found if match and not verb.search(match[1])]


def bare(text: str) -> str:
    return text.rstrip(".!。！:：")


def lowered(text: str) -> str:
    return text[0].lower() + text[1:] if chance.random() < 0.8 else text


def collect(public: dict[str, list[str]], known: set[str]) -> Examples:
    examples: Examples = {kind: {} for kind in SURE}
    slots = sections("slots") | {"topic_real": topics(public["en"])}
    talks, claims, openers, closers, headings = (
        written(name, slots) for name in ("talk", "claims", "openers", "closers", "headings")
    )
    opening, closing = (
        re.compile(f"(?:{any_of([line for part in sections(name).values() for line in part])})+[.!。]?", re.I)
        for name in ("openers", "closers")
    )

    def add(kind: str, text: str, label: bool, weight: float = 1.0) -> None:
        examples[kind].setdefault((text, label), weight)

    def add_uncut(text: str, weight: float) -> None:
        for cut in joints(text):
            if not opening.fullmatch(text, 0, cut.end):
                add("opener", text[: cut.end], False, weight)
            if not closing.fullmatch(text, cut.start):
                add("closer", text[cut.start :], False, weight)

    for language, links in JOINTS.items():
        for text in headings[language]:
            for variant in (text, text + ":"):
                add("talk", variant, True, 10)
        for text in talks[language]:
            add("talk", text, True, 40 if len(stems(text)) < 5 else 2)
            for clause in later_clauses(text):
                add("sequel", clause, True, 2)
            if text[-1] not in ":：?？" and chance.random() < 0.3:
                fact = chance.choice(chance.choice([claims, public])[language])
                add("talk", bare(fact) + chance.choice(links) + lowered(text), False, 0.5)
                add("sequel", chance.choice(links) + lowered(text), True, 0.5)
                add_uncut(text, 0.5)
        for text in openers[language]:
            add("opener", text.replace("_", " "), True, 40 if len(stems(text)) < 5 else 3)
            add("opener", f"{bare(chance.choice(claims[language]))} {lowered(text)}".replace("_", " "), False)
            if language == "en" and text.endswith(",_"):  # what follows would lose its link
                add("opener", text[:-1] + chance.choice([" although ", " because ", " since ", " that "]), False, 3)
        for text in closers[language]:
            for variant in (text, bare(text)):
                add("closer", variant.replace("_", " "), True, 3)
            for inserted in chance.sample(claims[language], 3):  # a fact is not cut off with the tag that follows it
                joint = text[: 2 if language != "zh" else 1]
                add("closer", f"{joint}{lowered(bare(inserted))} {text[len(joint) :]}".replace("_", " "), False)
        for facts, weight in ((claims[language], 3.0), (public[language], 0.7)):
            for text in facts:
                add("talk", text, False, weight)
                add_uncut(text, weight)
                # A fact's first clause, as it stands after talk.
                first = text[: cuts[0].start] if (cuts := joints(text)) else text
                if len(stems(first)) > 2 or any(map(str.isdigit, first)):
                    add("sequel", chance.choice(links) + lowered(first), False, weight / 3)
                for cut in cuts[-1:]:
                    add("talk", text[cut.end :], False, weight / 2)
                if len(words := text.split()) > 8:  # scraps, so that the unforeseen is a claim
                    at = chance.randrange(len(words) - 2)
                    scrap = bare(" ".join(words[at : at + chance.randint(2, 5)]))
                    add("talk", scrap + chance.choice(["", ":"]), False, 0.5)
                    add("opener", scrap + chance.choice([", ", ": "]), False, 0.5)
    for (text, label), weight in examples["talk"].items():
        add("start", first_words(text), label, weight * 2 if label else weight)
    for word in sorted(known):
        if not opening.fullmatch(word + ": "):
            add("opener", word + ": ", False, 0.5)
    return examples


def vocabulary(public: dict[str, list[str]]) -> set[str]:
    """The words of talk and the commonest words of facts. A topic's words stay unknown, as they will be in use."""
    lines = [
        line for name in ("talk", "headings", "openers", "closers") for part in sections(name).values() for line in part
    ]
    lines += [line for name, part in sections("slots").items() if not name.startswith("topic") for line in part]
    known = {stem for line in lines for stem, _ in stems(re.sub(r"<\w+>|[{|}_]", " ", line))}
    facts = [text for part in (*public.values(), *sections("claims").values()) for text in part]
    counts = Counter(stem for text in facts for stem, shape in stems(text) if shape not in ("X", "SIGN"))
    return (known | set(",;:?()-") | {stem for stem, _ in counts.most_common(FREQUENT)}) - {""}


def is_phrase(feature: str, known: set[str]) -> bool:
    return " " in feature and any(word in known for word in feature.split())


def fit(examples: dict[tuple[str, bool], float], known: set[str], sure: float, size: int) -> dict[str, object]:
    rows = [(features(text, known), label, weight) for (text, label), weight in examples.items()]
    # The same examples with a word made unknown: facts must not need their words, nor talk all of them.
    for (text, label), weight in examples.items():
        if weight >= 1 and len(words := stems(text)) > (5 if label else 1):
            rows.append((features(text, known - {chance.choice(words)[0]}), label, weight / 4))
    counts = Counter(feature for found, _, _ in rows for feature in found)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {feature: 1 for feature in sorted(found) if counts[feature] > 1} for found, _, _ in rows
    )
    table.indices, table.indptr = table.indices.astype("int32"), table.indptr.astype("int32")
    labels, weights = [row[1] for row in rows], [row[2] for row in rows]
    model = LogisticRegression(C=3.0, solver="liblinear", random_state=0).fit(table, labels, weights)
    # Fit again with the features that matter, to keep the file small.
    names = vectorizer.get_feature_names_out()
    # A word out of its place, or a run of unknown words, may speak only for a claim.
    ranked = abs(model.coef_[0]).argsort(kind="stable")[::-1]
    kept = [at for at in ranked if is_phrase(names[at], known) or model.coef_[0, at] < 0][:size]
    model.fit(table[:, kept], labels, weights)
    hundredths = (round(100 * weight) for weight in model.coef_[0])
    named = zip(names[kept], hundredths, strict=True)
    return {"threshold": round(100 * (sure - model.intercept_[0])), "weights": {k: v for k, v in named if v}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    public = public_facts(parser.parse_args().data)
    known = vocabulary(public)
    examples = collect(public, known)
    models = {kind: fit(examples[kind], known, sure, KEPT[kind]) for kind, sure in SURE.items()}
    stored = {"known": " ".join(sorted(known)), "models": models}
    WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False, sort_keys=True, separators=(",", ":")) + "\n", "utf-8")
    print({kind: len(found) for kind, found in examples.items()}, WEIGHTS.stat().st_size, "bytes")


if __name__ == "__main__":
    main()
