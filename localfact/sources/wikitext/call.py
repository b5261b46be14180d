"""One use of a template."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Call(NamedTuple):
    name: str  # in lower case, with single spaces
    values: list[str]  # the positional arguments
    named: dict[str, str]

    @classmethod
    def parse(cls, name: str, arguments: list[str]) -> Self:
        values, named = [], {}
        for argument in arguments:
            key, equals, value = argument.partition("=")
            if equals:
                named[key.strip()] = value.strip()
            else:
                values.append(argument.strip())
        for number in range(1, len(arguments) + 2):
            if str(number) in named:
                values += [""] * (number - len(values))
                values[number - 1] = named.pop(str(number))
        return cls(name, values, named)

    def at(self, position: int) -> str:
        return self.values[position] if position < len(self.values) else ""

    def get(self, *keys: str) -> str:
        """The first of these named arguments that has a value."""
        return next((self.named[key] for key in keys if self.named.get(key)), "")

    @property
    def filled(self) -> list[str]:
        return [value for value in self.values if value]


Renderer = Callable[[Call], str]


def each(names: str, renderer: Renderer) -> dict[str, Renderer]:
    """Register one renderer under comma-separated template names."""
    return {name.strip(): renderer for name in names.split(",")}
