"""Runs untrusted code. docs/security.md says what this stops and what it does not."""

from localfact.sandbox.masking import masked
from localfact.sandbox.runner import Outcome, Sandbox
from localfact.sandbox.session import Fault, Opaque, Session, Step, Stopped
from localfact.sandbox.testing import CodeStopped, TestFailure, run_tests
from localfact.sandbox.tools import Tool, find_tool

__all__ = [
    "CodeStopped",
    "Fault",
    "Opaque",
    "Outcome",
    "Sandbox",
    "Session",
    "Step",
    "Stopped",
    "TestFailure",
    "Tool",
    "find_tool",
    "masked",
    "run_tests",
]
