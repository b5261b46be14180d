"""An LLM that knows the examination's answers, for the most part worked out apart from its key."""

import tomllib

from localfact.examination import _QUESTIONS

QUESTIONS = tomllib.loads(_QUESTIONS.read_text(encoding="utf-8"))
FORMULAS = {
    "Ines": "2 * (14 - 5) + 4 + 5",
    "coat": "3 * 80 / (1 - 0.2)",
    "fence": "(48 / 4 + 1) * 2 * 7",
    "stamps": "120 * 2 / 3 * 3 / 4 + 5",
    "car park": "4 * (5 + 3 * (6 - 2))",
    "club": "(54 - 12) / 2 * 10 + (54 + 12) / 2 * 8",
    "cyclist": "60 * (36 / 18 + 36 / 12) + 30",
    "buses": "-(-(130 + 9) // 40) * 150",
}
INPUTS = {
    "run_lengths": ["'aaabcc'", "''"],
    "digit_gap": ["1234", "-7"],
    "turn_long": ["'a big river', 3", "'', 1"],
    "swap_pairs": ["[1, 2, 3, 4, 5]", "[]"],
    "longest_rise": ["[1, 2, 3, 0]", "[]"],
    "only_once": ["[1, 2, 1, 3]", "[]"],
    "records": ["[1, 3, 2, 5]", "[]"],
    "weave": ["'abc', 'x'", "'', 'y'"],
}


SPLITS = {
    "Varn": ["Critics say that the Varn dam leaks.", "Engineers plan to inspect the Varn dam in June."],
    "Aldo": ["The firm Aldo was founded in 1950.", "The firm Brix was founded in 1962."],
    "Lind": ["Ada Lind hired Tom Berg in 1990.", "Tom Berg ran the Oslo office until 2001."],
    "bill": [f"If the transport bill passes, {what}." for what in ("train fares will rise", "night buses will stop")],
    "Rosa": ["Rosa Quill was born in Cork in 1901.", "Rosa Quill later founded the Harbour Theatre."],
    "Eiffel": ["The Eiffel Tower stands in Rome.", "The Eiffel Tower was finished in 1925."],
    "Orne": ["The Orne canal has no locks.", "The Orne canal has three tunnels."],
    "Tarn": ["Mount Tarn rises to 2,140 metres.", "Mount Tarn was first climbed by Eva Sand."],
    "book": ["Eva Sand wrote a book about the climb of Mount Tarn."],
}
QUOTIENT = {"quote": "the 96 apples evenly among 8 boxes puts 11", "expression": "96 / 8", "result": "11"}
PAPER = {"title": "Salt transport in desert soils", "authors": "Haldane and Mori", "year": "1998", "venue": ""}


def capable(call):
    if call.prompt == "judge":
        verdict = next(one["verdicts"][0] for one in QUESTIONS["judging"] if one["claim"] == call.data["claim"])
        return {"verdict": verdict, "evidence": [1], "derivations": []}
    if call.prompt == "claims":
        found = [(n, own) for n, text in call.data["sentences"].items() for word, own in SPLITS.items() if word in text]
        return {"claims": [{"sentence": int(number), "claim": claim} for number, own in found for claim in own]}
    if call.prompt == "math_extract":
        return {"calculations": [QUOTIENT] * ("apples" in call.data["text"])}
    if call.prompt == "citations_extract":
        return {"citations": [PAPER] * ("Haldane" in call.data["text"])}
    if call.prompt == "math_program":
        formula = next(formula for word, formula in FORMULAS.items() if word in call.data["problem"])
        return {"program": f"def solution():\n    return {formula}"}
    name = call.data["function"].partition("(")[0]
    if call.prompt == "code_inputs":
        return {"calls": [f"{name}({arguments})" for arguments in INPUTS[name]]}
    return {"code": next(one["right"] for one in QUESTIONS["code"] if one["task"] == call.data["task"])}
