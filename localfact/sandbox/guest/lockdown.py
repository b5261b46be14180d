"""What a sandboxed process does to itself, for good, before it reads any untrusted code."""

import ctypes
import os
import resource
import struct
import sys
from typing import Any

from .seccomp import MACHINES, build_filter

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SIGKILL, _SECCOMP_MODE_FILTER, _M_ARENA_MAX = 9, 2, -8
_CAPABILITY_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = 1 << 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5
_EXECUTE, _MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1, 1 << 7, 1 << 8, 1 << 13, 1 << 14
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}  # how many file rights Landlock knows; 16 from then on
_RESERVED_BYTES = 2 * 2**30

_libc = ctypes.CDLL(None, use_errno=True)


def lock_down(plan: dict[str, Any]) -> None:
    """Raises OSError unless every measure of the plan's back end took hold."""
    _limit_resources(plan)
    if plan["backend"] == "limits":
        return
    machine = os.uname().machine
    if sys.platform != "linux" or machine not in MACHINES or sys.maxsize < 2**32:
        raise OSError("isolation needs 64-bit Linux on x86 or ARM")
    _call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if plan["backend"] == "landlock":
        _confine_files(plan["readable"], plan["folder"], bool(plan["tool"]))
    _drop_capabilities()
    _call("prctl", _PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0)
    program = ctypes.create_string_buffer(build_filter(machine, os.getpid(), bool(plan["tool"])))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(program))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)


def _call(function: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    result: int = getattr(_libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(f"{function}({arguments[0]!r}): {os.strerror(ctypes.get_errno())}")
    return result


def _limit_resources(plan: dict[str, Any]) -> None:
    limits = {
        resource.RLIMIT_CPU: plan["cpu_seconds"],
        resource.RLIMIT_FSIZE: plan["file_bytes"],
        resource.RLIMIT_NOFILE: plan["open_files"],
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform != "darwin":  # macOS refuses to limit the address space
        limits[resource.RLIMIT_AS] = plan["memory_bytes"]
        if plan["tool"]:  # Node.js reserves addresses that it never uses
            limits[resource.RLIMIT_DATA] = plan["memory_bytes"]
            limits[resource.RLIMIT_AS] += _RESERVED_BYTES
    if plan["backend"] == "limits" and not plan["tool"]:  # which counts threads too
        limits[resource.RLIMIT_NPROC] = 0
    if hasattr(_libc, "mallopt"):  # else each thread reserves 64 MB of the address space
        _libc.mallopt(_M_ARENA_MAX, 1)
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


def _drop_capabilities() -> None:
    """Root keeps one, to import from an environment that another user owns; it widens no rule of the sandbox."""
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    held = ctypes.create_string_buffer(24)
    _call("capget", header, held)
    kept = struct.unpack_from("I", held)[0] & _CAP_DAC_READ_SEARCH
    _call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))


def _confine_files(readable: list[str], folder: str, for_tool: bool) -> None:
    try:
        version = _call("syscall", _CREATE_RULESET, None, 0, 1)
    except OSError:
        raise OSError("this kernel does not offer Landlock") from None
    known = (1 << _RIGHTS_BY_VERSION.get(version, 16)) - 1
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", known), 8, 0)
    change = _READ_FILE | _WRITE_FILE | _TRUNCATE
    rules = {path: _READ_FILE | _EXECUTE * for_tool | (_READ_DIR if os.path.isdir(path) else 0) for path in readable}  # noqa: PTH112
    rules[os.devnull] = change
    rules[folder] = change | _READ_DIR | _MAKE_DIR | _MAKE_FILE | _REMOVE_DIR | _REMOVE_FILE | _REFER
    for path, rights in rules.items():
        handle = os.open(path, os.O_PATH)
        _call("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & known, handle), 0)
        os.close(handle)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
