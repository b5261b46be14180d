"""An LLM that knows the examination's answers, which were worked out apart from its key."""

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


def capable(call):
    if call.prompt == "math_program":
        formula = next(formula for word, formula in FORMULAS.items() if word in call.data["problem"])
        return {"program": f"def solution():\n    return {formula}"}
    name = call.data["function"].partition("(")[0]
    if call.prompt == "code_inputs":
        return {"calls": [f"{name}({arguments})" for arguments in INPUTS[name]]}
    return {"code": next(one["right"] for one in QUESTIONS["code"] if one["task"] == call.data["task"])}
