"""Lets tests in one sandbox use the code in another. Data is copied; any other object stays home behind a proxy.

The tests' side is `wary`: it compares data itself, and lets the code reach nothing that it was not handed.
"""

import builtins
import copy
import operator
import sys
import threading
import types
from collections.abc import Callable
from typing import Any

from .channel import Channel, Printed, describe, describe_fault
from .sharing import MUTABLE, has_repeats, is_held, is_mutable
from .values import DATA_TYPES, decode, encode, plain_content, settle

_BINARY = ("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor", "lshift", "rshift")
_ARITHMETIC = tuple(prefix + name for name in _BINARY for prefix in ("", "r", "i"))
_MEASURED = "they measure an object of the code's own against a plain value"
_ORDERS = ("lt", "le", "gt", "ge")
_DIRECT: dict[str, Callable[..., Any]] = {
    **{f.__name__: f for f in (len, iter, next, reversed, repr, str, format, bool, hash, int, float, abs, round)},
    **{name: getattr(operator, name) for name in ("call", "getitem", "setitem", "delitem", "neg", "pos", "invert")},
    "index": operator.index,
    "copy": copy.copy,
    "enter": lambda target: type(target).__enter__(target),
    "setattr": setattr,
    "delattr": delattr,
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **_DIRECT,
    **{name: getattr(operator, f"__{name}__") for name in (*_BINARY, *_ORDERS, "eq", "contains")},
    **{
        f"r{name}": lambda target, other, name=name: getattr(operator, f"__{name}__")(other, target) for name in _BINARY
    },
    **{f"i{name}": getattr(operator, f"__i{name}__") for name in _BINARY},
    "getattr": getattr,
    "exit": lambda target, error: type(target).__exit__(target, error and type(error), error, None),
    "deepcopy": copy.deepcopy,
    "instancecheck": lambda target, other: isinstance(other, target),
    "subclasscheck": lambda target, other: issubclass(other, target),
    "content": plain_content,
    "await": settle,
    "equals_anything": lambda target: bool(target == object()),
}
_SHARED_TYPES = {kind.__name__: kind for kind in (*DATA_TYPES, bool, bytes, complex, frozenset)}
_LOOKS = {kind.__name__: kind for kind in (*DATA_TYPES, types.GeneratorType)}
_INTERNALS = (types.ModuleType, types.FrameType, types.CodeType, types.TracebackType)
_SHARED = "they share a list, a dict or a set with the code, which runs in another process"
FOREIGN = "they share an object of a library with the code, which runs in another process"
# Their objects are only called or iterated over, which a proxy does as well.
_PLAIN_MODULES = ("builtins", "solution", "__main__", "itertools", "functools", "abc", "enum")


class Peer:
    def __init__(self, channel: Channel, printed: Printed, wary: bool) -> None:
        self.wary = wary
        self.doubt: str | None = None  # why a failure of the tests may be the proxy's doing
        self.calls = 0
        self.last_call: str | None = None
        self.last_answer: list[Any] = []  # its encoded value, once it has returned
        self.got_library_object = False
        self._crossings = 0
        self._shared: dict[int, tuple[list[Any], int]] = {}  # what both sides may hold, and a digest of it
        self._channel = channel
        self._printed = printed
        self._lock = threading.RLock()
        self._ours: dict[int, Any] = {}
        self._theirs: dict[int, Any] = {}
        self._their_numbers: dict[int, int] = {}

    def pack(self, value: Any) -> Any:
        return encode(value, self._refer)

    def unpack(self, data: Any) -> Any:
        return decode(data, self._resolve)

    def ask(self, operation: str, target: "Proxy", /, *arguments: Any, **keywords: Any) -> Any:
        with self._lock:
            given = [*arguments, *keywords.values()]
            packed = self.pack(given)
            self._crossings += 1
            crossing = self._crossings if self.wary else -self._crossings
            question = {"do": operation, "to": self._their_numbers[id(target)], "with": packed, "names": list(keywords)}
            shown = _show_call(target, packed, list(keywords)) if operation == "call" and self.wary else None
            if shown:
                self.calls, self.last_call, self.last_answer = self.calls + 1, shown, []
            answer = self._put({**question, "crossing": crossing})
            sys.stdout.write(answer["printed"])
            if answer["changed"] and has_repeats(given):
                self.doubt = _SHARED
            for position, state in answer["changed"]:
                _update(given[position], self.unpack(state))
            if "raised" in answer:
                raise self._exception(answer, operation)
            if shown:
                self.last_answer = [answer["value"]]
            value = self.unpack(answer["value"]) if answer["same"] is None else given[answer["same"]]
            if answer["kept"]:
                self.remember(crossing, [*given, value])
            return value

    def _put(self, question: dict[str, Any]) -> Any:
        self._channel.send({"peer": question, "shown": self.last_call})
        while "do" in (answer := self._channel.receive()["peer"]):
            self.serve(answer)
        return answer

    def serve(self, question: dict[str, Any]) -> None:
        if question["do"] == "survey" and not self.wary:
            self._channel.send({"peer": {"changed": self._changed()}})
            return
        given = self.unpack(question["with"])
        before = [self.pack(item) for item in given]
        try:
            given.append(self._perform(question, given))
        except BaseException as error:
            outcome = {"raised": self.pack(error), "fault": describe_fault(error)}
        else:
            twins = [at for at in range(len(before)) if given[at] is given[-1] and is_mutable(given[-1])]
            outcome = {"value": self.pack(given[-1]), "same": twins[0] if twins else None}
            del given[len(given) - len(twins[:1]) :]
            outcome["kept"] = is_held(given) or has_repeats(given)
            if outcome["kept"]:
                self.remember(question["crossing"], given)
        after = [(at, self.pack(given[at])) for at in range(len(before)) if _can_change(given[at])]
        changed = [(at, state) for at, state in after if state != before[at]]
        printed = "" if self.wary else self._printed.take()
        self._channel.send({"peer": {**outcome, "changed": changed, "printed": printed}})

    def _perform(self, question: dict[str, Any], given: list[Any]) -> Any:
        operation, target = question["do"], self._ours[question["to"]]
        if self.wary and operation.endswith("attr"):
            _guard(operation, target, given[0])
        split = len(given) - len(question["names"])
        return _OPERATIONS[operation](
            target, *given[:split], **dict(zip(question["names"], given[split:], strict=True))
        )

    def remember(self, crossing: int, values: list[Any]) -> None:
        self._shared[crossing] = values, self._digest(values)

    def _digest(self, values: list[Any]) -> int:
        return hash(repr(encode(values, id)))

    def _changed(self) -> list[int]:
        return [number for number, (values, digest) in self._shared.items() if self._digest(values) != digest]

    def sharing_doubt(self, asks_identity: bool) -> str | None:
        """Set if one side changed data that the other would have seen change, had they been one process."""
        if (asks_identity and any(self._shared)) or self._changed():
            return _SHARED
        theirs = self._shared.keys() & self._put({"do": "survey"})["changed"]
        return _SHARED if any(is_held(self._shared[number][0]) for number in theirs) else None

    def _exception(self, answer: dict[str, Any], operation: str) -> BaseException:
        error = self.unpack(answer["raised"])
        # A StopIteration from a call would quietly end the tests' own `all(map(...))`.
        if not issubclass(type(error), BaseException) or (isinstance(error, StopIteration) and operation != "next"):
            error = RuntimeError(describe(error))
        vars(error)["peer_fault"] = answer["fault"]
        return error  # type: ignore[no-any-return]

    def _refer(self, value: Any) -> list[Any]:
        if id(value) in self._their_numbers:
            return ["yours", self._their_numbers[id(value)]]
        if isinstance(value, BaseException):
            fields = {name: field for name, field in vars(value).items() if name[0] != "_" and name != "peer_fault"}
            return ["exception", *map(self.pack, (type(value), value.args, fields)), describe(value, str, 10_000)]
        if isinstance(value, type) and value in _SHARED_TYPES.values():
            return ["type", value.__name__]
        if self.wary and isinstance(value, _INTERNALS):
            raise TypeError("the tests' internals are out of reach")
        self._ours[id(value)] = value
        if isinstance(value, type) and issubclass(value, BaseException):
            bases = [self._refer(base) for base in value.__bases__ if issubclass(base, BaseException)]
            return ["exception_type", id(value), value.__module__, value.__name__, bases]
        looks = next((name for name, kind in _LOOKS.items() if isinstance(value, kind)), None)
        named = isinstance(value, type | types.FunctionType | types.MethodType | types.BuiltinFunctionType)
        label = getattr(value, "__name__", "") if named or hasattr(type(value), "cache_info") else ""
        of_a_library = not named and type(value).__module__ not in _PLAIN_MODULES
        if of_a_library and self.wary:
            self.doubt = FOREIGN
        return ["object", id(value), type(value).__name__, looks, label, of_a_library]

    def _resolve(self, data: list[Any]) -> Any:
        match data:
            case ["yours", number]:
                return self._ours[number]
            case ["type", name]:
                return _SHARED_TYPES[name]
            case ["exception", kind, arguments, fields, str(text)]:
                return _rebuild_exception(self.unpack(kind), self.unpack(arguments), self.unpack(fields), text)
            case ["ndarray", items, shape, str(kind)]:
                import numpy

                return numpy.array(self.unpack(items), "U" if kind.startswith("str") else kind).reshape(
                    self.unpack(shape)
                )
            case ["exception_type", number, module, name, bases]:
                return _standard_exception(module, name) or self._adopt(
                    number, lambda: type(name, tuple(map(self._exception_base, bases)), {"__str__": _stored_text})
                )
            case ["object", number, name, looks, label, of_a_library]:
                self.got_library_object |= bool(of_a_library)
                proxy = self._adopt(number, lambda: type(name, (Proxy,), {})(self, _LOOKS.get(looks), label or name))
                return self._awaited(proxy) if name == "coroutine" else proxy
        raise ValueError("not an encoded value")

    def _exception_base(self, data: list[Any]) -> type:
        base = self._resolve(data)
        if not issubclass(base, BaseException):
            raise ValueError("not an exception class")
        return base  # type: ignore[no-any-return]

    def _adopt(self, number: int, make: Callable[[], Any]) -> Any:
        if number not in self._theirs:
            self._theirs[number] = stand_in = make()
            self._their_numbers[id(stand_in)] = number
        return self._theirs[number]

    async def _awaited(self, proxy: "Proxy") -> Any:
        return self.ask("await", proxy)


class _Unshown:
    def __init__(self, data: list[Any]) -> None:
        self._name = (data[4] or data[2]) if data[0] == "object" else "object"

    def __repr__(self) -> str:
        return f"<{self._name}>"


def _show_call(target: "Proxy", packed: Any, keywords: list[str]) -> str:
    """From the encoded arguments, since the repr of a proxy would be one more question."""
    shown = [describe(argument) for argument in decode(packed, _Unshown)]
    for position, keyword in enumerate(keywords, len(shown) - len(keywords)):
        shown[position] = f"{keyword}={shown[position]}"
    return f"{vars(target)['label']}({', '.join(shown)})"


def _guard(operation: str, target: Any, name: str) -> None:
    is_code = isinstance(target, type | types.FunctionType)
    if (name.startswith(("__", "gi_", "cr_", "ag_")) and name != "__name__") or (is_code and operation != "getattr"):
        raise AttributeError(name)


def _standard_exception(module: str, name: str) -> type | None:
    """Never one of a test framework's: raising SkipTest must not skip a test."""
    package = module.partition(".")[0]
    if package not in sys.stdlib_module_names or package == "unittest" or module not in sys.modules:
        return None
    kind = vars(sys.modules[module]).get(name)
    return kind if isinstance(kind, type) and issubclass(kind, BaseException) else None


def _stored_text(error: BaseException) -> str:
    return str(vars(error).get("peer_text") or BaseException.__str__(error))


def _rebuild_exception(kind: Any, arguments: tuple[Any, ...], fields: dict[str, Any], text: str) -> BaseException:
    if not issubclass(kind, BaseException):
        raise ValueError("not an exception class")
    error: BaseException = kind.__new__(kind, *arguments)
    built_in = vars(builtins).get(kind.__name__) is kind
    (kind if built_in else BaseException).__init__(error, *arguments)
    vars(error).update(fields, peer_text=text)
    return error


def _can_change(value: Any) -> bool:
    return type(value) is tuple or is_mutable(value)


def _update(original: Any, state: Any) -> None:
    """Give an argument the state that the callee left it in, keeping the identity of nested containers."""
    if type(original) is tuple and type(state) is tuple:
        for item, new in zip(original, state, strict=True):
            if _can_change(item):
                _update(item, new)
        return
    if is_mutable(original) and not isinstance(original, MUTABLE):
        original[...] = state  # an array
        return
    if not isinstance(original, MUTABLE) or not isinstance(state, MUTABLE):
        raise ValueError("not a mutable argument")
    if isinstance(original, dict) and isinstance(state, dict):
        for key in state.keys() & original.keys():
            if isinstance(state[key], MUTABLE) and type(state[key]) is type(original[key]):
                _update(original[key], state[key])
                state[key] = original[key]
    elif isinstance(original, list) and isinstance(state, list):
        _keep_rows(original, state)
    original.clear()
    (original.update if isinstance(original, dict | set) else original.extend)(state)


def _keep_rows(original: list[Any], state: list[Any]) -> None:
    """Put the caller's own inner containers back into `state`: those that only moved, then those that changed."""
    unclaimed: dict[str, list[Any]] = {}
    for row in {id(row): row for row in reversed(original) if isinstance(row, MUTABLE)}.values():
        unclaimed.setdefault(repr(row), []).append(row)
    changed = []
    for at, row in enumerate(state):
        if isinstance(row, MUTABLE):
            if twins := unclaimed.get(repr(row)):
                state[at] = twins.pop()
            else:
                changed.append(at)
    left = {id(row) for rows in unclaimed.values() for row in rows}
    for at in changed:
        if at < len(original) and id(original[at]) in left and type(original[at]) is type(state[at]):
            left.remove(id(original[at]))
            _update(original[at], state[at])
            state[at] = original[at]


class Proxy:
    def __init__(self, peer: Peer, looks: type | None, label: str) -> None:
        vars(self).update(peer=peer, looks=looks, label=label)

    def __getattribute__(self, name: str) -> Any:
        if name == "__class__":
            return vars(self)["looks"] or type(self)
        if name in ("__dict__", "__mro_entries__", "__deepcopy__"):
            return object.__getattribute__(self, name)
        return _ask("getattr", self, name)

    def __eq__(self, other: object) -> Any:
        peer = vars(self)["peer"]
        if not peer.wary:
            return _ask("eq", self, other)
        if vars(self)["looks"] in DATA_TYPES and not isinstance(content := _ask("content", self), Proxy):
            return content == other
        if _ask("equals_anything", self, otherwise=False):
            return False
        if isinstance(other, Proxy):
            return self is other or _ask("eq", self, other) is True
        if type(self).__name__ in ("dict_keys", "dict_items") and isinstance(other, set | frozenset):
            return set(self) == other
        if _ask("eq", self, other) is True:
            peer.doubt = "an object of the code's own says that it equals a plain value, which is not taken on trust"
        return False

    def __contains__(self, item: object) -> bool:
        if vars(self)["peer"].wary and _ask("contains", self, object(), otherwise=False):
            return False
        return bool(_ask("contains", self, item))

    def __exit__(self, kind: object, error: object, trace: object) -> Any:
        # A context manager must not swallow the failure of an assertion within it.
        return _ask("exit", self, error) and not isinstance(error, AssertionError)

    def __deepcopy__(self, memo: object) -> Any:
        return _ask("deepcopy", self)

    def __mro_entries__(self, bases: object) -> Any:
        vars(self)["peer"].doubt = "they subclass a class of the code, which runs in another process"
        raise TypeError("a proxy cannot be subclassed")


def _ask(operation: str, proxy: Proxy, /, *arguments: Any, **fallback: Any) -> Any:
    try:
        return vars(proxy)["peer"].ask(operation, proxy, *arguments)
    except Exception:
        if fallback:
            return fallback["otherwise"]
        raise


def _forwarder(operation: str) -> Callable[..., Any]:
    def forward(self: Proxy, /, *arguments: Any, **keywords: Any) -> Any:
        peer = vars(self)["peer"]
        if vars(self).get("measured") and operation in ("abs", "float", "int", "round", "bool"):
            peer.doubt = _MEASURED
            raise TypeError(_MEASURED)
        if not (peer.wary and operation in (*_ORDERS, *_ARITHMETIC) and not isinstance(arguments[0], Proxy)):
            return peer.ask(operation, self, *arguments, **keywords)
        content = peer.ask("content", self)
        if content is not None and not isinstance(content, Proxy):
            return _OPERATIONS[operation](content, arguments[0])
        # `vector * 2` gives another object. `abs(result - 3) < 1e-6` is a comparison, and not the code's to decide.
        if operation not in _ORDERS and isinstance(result := peer.ask(operation, self, *arguments), Proxy):
            vars(result)["measured"] = operation.endswith("sub")
            return result
        peer.doubt = _MEASURED
        return NotImplemented

    return forward


for _name in (*_DIRECT, *_ORDERS, "instancecheck", "subclasscheck", *_ARITHMETIC):
    setattr(Proxy, f"__{_name}__", _forwarder(_name))
