"""Runs tests against code with each in a sandbox of its own, so that the code has no say in the outcome."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from localfact.sandbox.session import Fault, Session, Stopped


class TestFailure(BaseModel):
    fault: Fault
    raised_by_code: bool
    unknown_name: str | None
    lines: tuple[int, int] | None  # of the failing statement in the tests
    doubt: str | None  # set when the way the tests were run may be to blame
    input: str | None = None
    expected: str | None = None
    actual: str | None = None


class TestReport(BaseModel):
    assertions: int
    calls: int
    reads_data: bool  # the tests name a variable of the code, which needs no call
    failure: TestFailure | None = None


class CodeStopped(Stopped):
    """It was the code's process that stopped, not that of the tests."""

    def __init__(self, stop: Stopped, question: Any, questions: int) -> None:
        super().__init__(str(stop), stop.timed_out)
        self.questions = questions
        self.call: str | None = question.get("shown")


def run_tests(
    code: Session, tester: Session, tests: str, trusted: Sequence[str], entry_point: str | None
) -> TestReport:
    """`code` has the code loaded, and `tester` is fresh. `trusted` statements run beside the tests, before them."""
    questions = 0

    def ask_code(message: dict[str, Any], field: str, question: Any) -> Any:
        try:
            reply = code.exchange(message)
            if field not in reply:
                raise Stopped("gave a value that cannot leave the sandbox")
            return reply[field]
        except Stopped as stop:
            raise CodeStopped(stop, question, questions) from None

    wanted = sorted({*re.findall(r"\w+", tests), entry_point or ""})
    offered = ask_code({"offer": wanted}, "value", {})
    reply = tester.exchange({"tests": tests, "trusted": list(trusted), "offered": offered, "entry_point": entry_point})
    while "peer" in reply:
        questions += 1
        reply = tester.exchange({"peer": ask_code({"peer": reply["peer"]}, "peer", reply)})
    try:
        return TestReport.model_validate(reply.get("value"))
    except ValidationError:
        raise Stopped("gave a report that cannot be read") from None
