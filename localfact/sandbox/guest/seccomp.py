"""A seccomp filter that refuses every system call but those that computing and using files need."""

import errno
import struct

# Each machine's column in the table below, and the kernel's name for its calling convention.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

_NUMBERS = {
    "read": (0, 63),
    "write": (1, 64),
    "readv": (19, 65),
    "writev": (20, 66),
    "pread64": (17, 67),
    "pwrite64": (18, 68),
    "lseek": (8, 62),
    "close": (3, 57),
    "dup": (32, 23),
    "dup2": (33, None),
    "dup3": (292, 24),
    "pipe": (22, None),
    "pipe2": (293, 59),
    "fsync": (74, 82),
    "fdatasync": (75, 83),
    "ftruncate": (77, 46),
    "stat": (4, None),
    "fstat": (5, 80),
    "lstat": (6, None),
    "newfstatat": (262, 79),
    "statx": (332, 291),
    "access": (21, None),
    "faccessat": (269, 48),
    "faccessat2": (439, 439),
    "readlink": (89, None),
    "readlinkat": (267, 78),
    "getdents64": (217, 61),
    "getcwd": (79, 17),
    "chdir": (80, 49),
    "fchdir": (81, 50),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "rmdir": (84, None),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "umask": (95, 166),
    "flock": (73, 32),
    "statfs": (137, 43),
    "fstatfs": (138, 44),
    "listxattr": (194, 11),
    "llistxattr": (195, 12),
    "flistxattr": (196, 13),
    "mmap": (9, 222),
    "munmap": (11, 215),
    "mremap": (25, 216),
    "mprotect": (10, 226),
    "madvise": (28, 233),
    "msync": (26, 227),
    "brk": (12, 214),
    "futex": (202, 98),
    "set_robust_list": (273, 99),
    "rseq": (334, 293),
    "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123),
    "getcpu": (309, 168),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "rt_sigtimedwait": (128, 137),
    "sigaltstack": (131, 132),
    "restart_syscall": (219, 128),
    "alarm": (37, None),
    "setitimer": (38, 103),
    "getitimer": (36, 102),
    "pause": (34, None),
    "nanosleep": (35, 101),
    "clock_nanosleep": (230, 115),
    "clock_gettime": (228, 113),
    "clock_getres": (229, 114),
    "gettimeofday": (96, 169),
    "time": (201, None),
    "times": (100, 153),
    "getrusage": (98, 165),
    "getrlimit": (97, 163),
    "poll": (7, None),
    "ppoll": (271, 73),
    "select": (23, None),
    "pselect6": (270, 72),
    "epoll_create1": (291, 20),
    "epoll_ctl": (233, 21),
    "epoll_wait": (232, None),
    "epoll_pwait": (281, 22),
    "eventfd2": (290, 19),
    "sendto": (44, 206),
    "recvfrom": (45, 207),
    "getsockname": (51, 204),
    "getsockopt": (55, 209),
    "getpid": (39, 172),
    "getppid": (110, 173),
    "gettid": (186, 178),
    "getuid": (102, 174),
    "geteuid": (107, 175),
    "getgid": (104, 176),
    "getegid": (108, 177),
    "uname": (63, 160),
    "sysinfo": (99, 179),
    "getrandom": (318, 278),
    "exit": (60, 93),
    "exit_group": (231, 94),
    "open": (2, None),
    "openat": (257, 56),
    "clone": (56, 220),
    "clone3": (435, 435),
    "kill": (62, 129),
    "tgkill": (234, 131),
    "prlimit64": (302, 261),
    "ioctl": (16, 29),
    "fcntl": (72, 25),
    "socketpair": (53, 199),
}
# What it takes to become another program, which stays under this filter.
_FOR_A_TOOL = {"execve": (59, 221), "arch_prctl": (158, None), "set_tid_address": (218, 96), "getpgrp": (111, None)}

_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_NUMBER_AT, _CONVENTION_AT, _ARGUMENTS_AT = 0, 4, 16
_WHOLE = 0xFFFFFFFF
_CLONE_THREAD = 0x10000
# Refused in the words that make callers do without. The flags of `clone3` are out of a filter's sight.
_UNSUPPORTED = {"clone3": errno.ENOSYS, **dict.fromkeys(("listxattr", "llistxattr", "flistxattr"), errno.ENOTSUP)}


def _conditions(pid: int) -> dict[str, tuple[int, int, tuple[int, ...]]]:
    """Calls that are allowed only when an argument, under a mask, has one of some values."""
    # O_TRUNC needs O_WRONLY or O_RDWR: before its third version Landlock does not see truncation.
    open_modes = (0x203, (0, 1, 2, 0x201, 0x202))
    return {
        "open": (1, *open_modes),
        "openat": (2, *open_modes),
        "clone": (0, _CLONE_THREAD, (_CLONE_THREAD,)),  # threads, never a process
        "kill": (0, _WHOLE, (pid,)),
        "tgkill": (0, _WHOLE, (pid,)),
        "prlimit64": (0, _WHOLE, (0,)),
        # TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
        "ioctl": (1, _WHOLE, (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)),
        # Duplicating, flags and record locks. F_SETOWN would aim signals at another process.
        "fcntl": (1, _WHOLE, (0, 1, 2, 3, 4, 5, 6, 7, 1030)),
        # asyncio needs a pair of streams. A pair of datagram sockets could send to any address.
        "socketpair": (1, 0xF, (1,)),
    }


def build_filter(machine: str, pid: int, for_tool: bool) -> bytes:
    column, convention = MACHINES[machine]
    conditions = _conditions(pid)
    refuse = (_RETURN, 0, 0, _FAIL | errno.EPERM)
    allow = (_RETURN, 0, 0, _ALLOW)
    program = [
        (_LOAD, 0, 0, _CONVENTION_AT),
        (_JUMP_IF_EQUAL, 1, 0, convention),
        (_RETURN, 0, 0, _KILL),
        (_LOAD, 0, 0, _NUMBER_AT),
    ]
    for name, numbers in (_NUMBERS | _FOR_A_TOOL if for_tool else _NUMBERS).items():
        if (number := numbers[column]) is None:
            continue
        if name in _UNSUPPORTED:
            body = [(_RETURN, 0, 0, _FAIL | _UNSUPPORTED[name])]
        elif name in conditions:
            argument, mask, values = conditions[name]
            tests = [(_JUMP_IF_EQUAL, len(values) - position, 0, value) for position, value in enumerate(values)]
            body = [(_LOAD, 0, 0, _ARGUMENTS_AT + 8 * argument), (_AND, 0, 0, mask), *tests, refuse, allow]
        else:
            body = [allow]
        program += [(_JUMP_IF_EQUAL, 0, len(body), number), *body]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, refuse])
