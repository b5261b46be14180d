"""Every turn of a log is checked against what had been retrieved by then."""

import pytest

from localfact import FactChecker
from localfact.records import parse_row


def said(role, content, **more):
    return {"role": role, "content": content, **more}


SCAN = {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": "JVBE"}}
FOUND = {"type": "search_result", "source": "kb:1", "content": [{"type": "text", "text": "T."}]}
RESULTS = {
    "openai": (said("tool", "T."), "T."),
    "openai responses": ({"type": "function_call_output", "call_id": "c", "output": "T."}, "T."),
    "anthropic": (said("user", [{"type": "tool_result", "content": [{"type": "text", "text": "T."}]}]), "T."),
    "bedrock": (said("user", [{"toolResult": {"content": [{"text": "T."}, {"image": {"format": "png"}}]}}]), "T."),
    "bedrock json": (said("user", [{"toolResult": {"content": [{"json": {"kg": 6}}]}}]), {"kg": 6}),
    "gemini": ({"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {"kg": 6}}}]}, {"kg": 6}),
    "langchain": ({"type": "tool", "data": {"content": "T.", "tool_call_id": "c"}}, "T."),
    "vercel": (said("tool", [{"type": "tool-result", "output": {"type": "json", "value": {"kg": 6}}}]), {"kg": 6}),
    "vercel's page": (said("assistant", [{"type": "tool-weigh", "toolCallId": "c", "output": "T."}]), "T."),
    "vercel's older page": (said("assistant", [{"type": "tool-invocation", "toolInvocation": {"result": "T."}}]), "T."),
    "a document": (said("user", [{"type": "document", "source": {"type": "text", "data": "T."}}, SCAN]), "T."),
    "a search result": (said("user", [FOUND]), FOUND),
    "sharegpt": ({"from": "observation", "value": "T."}, "T."),
    "an object": (said("tool", {"message": "Sent", "kg": 6}), {"message": "Sent", "kg": 6}),
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_turn_has_the_results_that_came_before_it(name):
    result, content = RESULTS[name]
    one, two, three = ([said("user", f"{n}?"), said("assistant", f"{n}.")] for n in "123")
    messages = [*one, two[0], result, two[1], three[0], said("tool", "U."), three[1], said("tool", "Too late.")]
    row = parse_row({"messages": messages}, 1)
    turns = [(turn.prompt, turn.response, turn.context) for turn in (*row.earlier, row.record)]
    assert turns == [("1?", "1.", None), ("2?", "2.", [content]), ("3?", "3.", [content, "U."])]
    assert parse_row(row.fields, 1) == row


def test_a_records_own_context_stands_in_until_a_tool_answers():
    messages = [said("assistant", "1."), said("tool", "T."), said("assistant", "2."), said("user", "3?")]
    row = parse_row({"messages": messages, "response": "3.", "context": "C."}, 1)
    assert [turn.context for turn in (*row.earlier, row.record)] == ["C.", ["T."], "C."]
    assert row.fields["tool_results"] == ["T."]


def test_a_sentence_that_is_cut_at_its_citation_is_whole_again():
    parts = [{"text": "I will look."}, {"type": "server_tool_use"}, {"text": "It "}]
    parts += [{"text": "weighs 6 kg", "citations": [{"cited_text": "6 kg"}]}, {"text": "."}, {"text": "Bye."}]
    response = parse_row({"messages": [said("assistant", parts)]}, 1).record.response
    assert response == "I will look.\n\nIt weighs 6 kg.\n\nBye."


def test_a_role_that_is_not_known_is_named():
    messages = [said("system", "Go."), said("agent", "2 + 2 = 5"), said("assistant", "Bye.")]
    assert "the role `agent` are not read" in parse_row({"messages": messages}, 1).ambiguity
    assert parse_row({"messages": messages[::2]}, 1).ambiguity is None


def chat(*answers):
    return {"messages": [one for text in answers for one in (said("user", "Go on."), said("assistant", text))]}


def test_a_wrong_earlier_turn_refutes_its_record_alone():
    records = [chat("<think>Hm.</think>2 + 2 = 5", "3 + 3 = 6"), chat("2 + 2 = 4", "3 + 3 = 6"), chat("4 + 4 = 8")]
    wrong, right, single = FactChecker().check_many(records)
    assert [result.verdict for result in (wrong, right, single)] == ["refuted", "supported", "supported"]
    assert [(claim.start, claim.details["place"], claim.place) for claim in wrong.claims] == [
        (None, {"turn": 1, "start": 18, "end": 27}, "turn 1"),
        (0, {"turn": 2}, "turn 2"),
    ]
    assert (wrong.score, wrong.input["response"], single.claims[0].place) == (wrong.claims[0].score, "3 + 3 = 6", None)


def test_supplied_claims_are_all_that_is_checked():
    [result] = FactChecker().check_many([{**chat("2 + 2 = 5", "3 + 3 = 6"), "claims": ["3 + 3 = 6"]}])
    assert ([claim.text for claim in result.claims], result.notes[0].code) == (["3 + 3 = 6"], "earlier_turns")


def test_an_earlier_turn_that_cannot_be_checked_is_an_error():
    [result] = FactChecker().check_many([chat("a " * 150_000, "3 + 3 = 6")])
    assert (result.verdict, result.score, "over the limit" in result.error.message) == ("error", None, True)
