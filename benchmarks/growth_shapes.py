"""Made-up responses of any length for growth.py, and the sources that they are checked against."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count, cycle, product
from random import Random
from typing import Any, NamedTuple

_STEMS = "Ash Bel Cor Dun El Fen Gar Hol Ink Kel Lor Mar Nor Oak Pen Ros".split()
NAMES = [stem + end for end, stem in product("by ford wick ton mere dale ham ley field worth".split(), _STEMS)]
_THINGS = "mill bridge ferry school quarry harbour library".split()
_EVENTS = (
    "opened in {}",
    "was rebuilt in {}",
    "employed {} people",
    "cost {} pounds",
    "had {} visitors a week",
)
_TOPICS = "Lichen Moss Glacier Harbour Orchard Railway Mortar Pollen Tide Quarry Willow Peat".split()


class Shape(NamedTuple):
    parts: Callable[[Random], Iterator[str]]  # endless; successive responses take successive parts
    usual: int  # characters
    fields: Mapping[str, Any] = {}
    frame: str = "{}"  # around the parts; {n} is a number that no other response has


def fact(number: int, slip: int = 0) -> str:
    event = _EVENTS[number % len(_EVENTS)].format(1801 + number + slip)
    return f"The {NAMES[number % len(NAMES)]} {_THINGS[number % len(_THINGS)]} {event}."


class Paper(NamedTuple):
    author: str
    title: str
    year: int


FACTS = [fact(number) for number in range(len(NAMES))]
PAPERS = [
    Paper(NAMES[number % len(NAMES)], f"{one} Records and the Age of {two} Sites near {town}", 1980 + number % 40)
    for number, (town, one, two) in enumerate(product(NAMES[:20], _TOPICS, _TOPICS))
]


def facts(random: Random) -> Iterator[str]:
    """One in five is wrong. On each further round the wording differs, so that no model's cache helps."""
    for turn in count():
        for number in random.sample(range(len(FACTS)), len(FACTS)):
            text = fact(number, 7 * (number % 5 == turn % 5))
            text = f"By source {turn}, t{text[1:]}" if turn else text
            yield text + random.choice([" ", " ", " ", "\n\n"])


def sums(random: Random) -> Iterator[str]:
    while True:
        a, b = random.randint(11, 999), random.randint(11, 99)
        yield random.choice(
            [
                f"Next, {a} + {b} = {a + b}. ",
                f"The crates cost {a} × ${b} = ${a * b:,}.\n",
                f"So $\\frac{{{a * b}}}{{{b}}} = {a}$ are left. ",
                f"That leaves {a} - {b} = {a - b + 1} plums.\n",
            ]
        )


def equations(random: Random) -> Iterator[str]:
    while True:
        a, b, x = (random.randint(2, 99) for _ in range(3))
        yield f"{a}x + {b} = {a * x + b}\n{a}x = {a * x}\nx = {x}\n\n"


def functions(random: Random) -> Iterator[str]:
    for number in count():
        yield f"def step_{number}(x):\n    return x * {random.randint(2, 99)} + {number}\n\n"


def blocks(random: Random) -> Iterator[str]:
    for number, source in enumerate(functions(random)):
        yield f"Next:\n```python\n{source}print(step_{number}(0))  # Output: {number}\n```\n\n"


def unfenced(random: Random) -> Iterator[str]:
    return (f"Here we take step {number} of the job.\n{source}" for number, source in enumerate(functions(random)))


def _papers(random: Random) -> Iterator[Paper]:
    return cycle(random.sample(PAPERS, len(PAPERS)))


def references(random: Random) -> Iterator[str]:
    for paper in _papers(random):
        yield f"{paper.author}, A. ({paper.year + 3 * (random.random() < 0.2)}). {paper.title}. Field Notes.\n"


def mentions(random: Random) -> Iterator[str]:
    return (f'See "{paper.title}" by {paper.author} ({paper.year}). ' for paper in _papers(random))


def mixture(random: Random) -> Iterator[str]:
    for number, parts in enumerate(zip(facts(random), sums(random), mentions(random), functions(random), strict=True)):
        yield "".join(parts[:3]) + (f"\n\n```python\n{parts[3]}```\n\n" if number % 4 == 0 else "\n")


def table(random: Random) -> Iterator[str]:
    while True:
        yield f"| {random.choice(NAMES)} | {random.randint(1800, 1999)} | {random.randint(5, 900)} |\n"


def loop(text: str) -> Callable[[Random], Iterator[str]]:
    """As an LLM that is stuck."""
    return lambda random: cycle([text])


_FOR_MODELS, _FOR_RULES = 450, 4000  # a model takes a thousand times as long for a claim
_TABLE = "CREATE TABLE t (a INT); INSERT INTO t VALUES (1);"
_PROSE = {
    "facts": Shape(facts, _FOR_MODELS),
    "a looping sentence": Shape(loop(" and so on"), _FOR_MODELS, frame="The Ashby mill opened in {n}{}."),
}
SHAPES: Mapping[str, Mapping[str, Shape]] = {
    "kbqa": _PROSE,
    "grounded": {name: shape._replace(fields={"context": " ".join(FACTS)}) for name, shape in _PROSE.items()},
    "consistency": {
        name: shape._replace(fields={"samples": [" ".join(FACTS[start:] + FACTS[:start]) for start in (0, 50, 100)]})
        for name, shape in _PROSE.items()
    },
    "math": {
        "sums": Shape(sums, _FOR_RULES),
        "equations": Shape(equations, 1000),
        "an endless sum": Shape(loop(" + 1"), _FOR_RULES, frame="{n}{} = 7"),
        "an endless chain": Shape(loop(" = 2 + 2"), _FOR_RULES, frame="{n} - {n} + 4{}"),
        "open brackets": Shape(loop("(1 + "), _FOR_RULES, frame="{n} = {}"),
    },
    "code": {
        "one program": Shape(functions, _FOR_RULES, {"tests": "assert len([]) == 0"}, "```python\n{}```"),
        "many blocks": Shape(blocks, 2000),
        "unfenced": Shape(unfenced, 2000),
        "a looping line": Shape(loop("    x += 1\n"), _FOR_RULES, frame="```python\ndef f(x={n}):\n{}"),
        "SQL": Shape(loop("SELECT COUNT(*) FROM t; -- 1\n"), 500, {"prompt": _TABLE}, "```sql\n{}SELECT {n};\n```"),
        "JavaScript": Shape(loop("console.log(1 + 1); // 2\n"), 2000, frame="```js\n{}f({n});\n```"),
        "broken JavaScript": Shape(loop("const a = f([{ b: (\n"), _FOR_RULES, frame="```js\n{}{n}\n```"),
        "broken shell": Shape(loop("if [ -f a ]; then\n"), _FOR_RULES, frame="```bash\n{}echo {n}\n```"),
        "broken YAML": Shape(loop("- a: [b\n"), _FOR_RULES, frame="```yaml\n{}{n}\n```"),
    },
    "scientific": {
        "references": Shape(references, 2000, frame="References\n\n{}"),
        "in prose": Shape(mentions, 2000),
        "looping authors": Shape(loop("Lee, A., "), _FOR_RULES, frame="{}(2019). On {n} Mosses. Field Notes."),
    },
    # Prose is split but not looked up, so that the rules' growth is not hidden behind a model's.
    "mixed": {
        "prose, sums, citations, code": Shape(mixture, _FOR_RULES),
        "prose": Shape(facts, _FOR_RULES),
        "a table": Shape(table, _FOR_RULES, frame="| Town | Founded | Staff |\n|---|---|---|\n{}"),
        "thinking": Shape(loop("<think>Is it 5?</think>\nSo 2 + 2 = 4.\n"), _FOR_RULES),
        "a looping sentence": Shape(loop(" and so on"), _FOR_RULES, frame="It opened in {n}{}."),
        "a repeated sentence": Shape(loop("The mill closed in 1931, so 2 + 2 = 4. "), _FOR_RULES),
        "looping names": Shape(loop(" Mill Lane"), _FOR_RULES, frame="So 2 + 2 = {n} at{}"),
        "one long word": Shape(loop("ha"), _FOR_RULES, frame="It was {n} {}"),
        "spaces": Shape(loop(" "), _FOR_RULES, frame="It was {n}{}years ago."),
        "blank lines": Shape(loop("\n"), _FOR_RULES, frame="It was {n}.{}"),
        "punctuation": Shape(loop("*_[(.!"), _FOR_RULES, frame="It was {n} {}"),
    },
    "metrics": {"chrF and BLEU": Shape(facts, _FOR_RULES, {"reference": " ".join(FACTS[:20])})},
}
