"""Runs untrusted Python. docs/security.md says what this stops and what it does not."""

from localfact.sandbox.masking import masked
from localfact.sandbox.runner import Outcome, Sandbox
from localfact.sandbox.session import Fault, Opaque, Session, Step, Stopped
from localfact.sandbox.testing import CodeStopped, TestFailure, run_tests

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
    "masked",
    "run_tests",
]
