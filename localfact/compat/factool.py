"""The class that a script written for FacTool calls."""

import asyncio
import shutil
import tempfile
import threading
import warnings
import weakref
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from localfact.compat.shapes import Item, category_of, is_open_answer, summarise, to_item, to_row
from localfact.config import load_profile
from localfact.engine import FactChecker
from localfact.errors import LocalfactError, ModelNotServed
from localfact.index import build_index
from localfact.models.model_set import ModelSet
from localfact.types import Cause, Result

_Path = str | PathLike[str]


class Factool:
    """FacTool's class, with local models and indexes in place of OpenAI, Serper and Google Scholar.

    Args:
        foundation_model: The LLM to use, if the local server has it. Any other name gives a warning.
        index, profile, config, llm, judge, cache: As for `FactChecker`.

    Raises:
        LocalfactError: An index, the profile or the LLM server cannot be used.
    """

    def __init__(
        self,
        foundation_model: str | None = None,
        *,
        index: _Path | Sequence[_Path] | None = None,
        profile: str | None = None,
        config: _Path | None = None,
        llm: str | None = None,
        judge: str | None = None,
        cache: bool = True,
    ) -> None:
        self.foundation_model = foundation_model
        self._profile = load_profile(profile, config)
        make = partial(FactChecker, profile=profile, config=config, llm=llm, judge=judge, cache=cache)
        model = foundation_model if llm or self._profile.llm.url else None
        try:
            self._checker = make(index, llm_model=model)
        except ModelNotServed:
            model, self._checker = None, make(index)
        if foundation_model and not model:
            served = self._checker.describe()["llm"]
            warnings.warn(
                f"'{foundation_model}' is not served locally, and nothing is sent to a cloud; "
                f"using the profile '{self._profile.name}' with {served['model'] if served else 'no LLM'}.",
                stacklevel=2,
            )
        self._make = partial(make, llm_model=model)
        self._linked: dict[tuple[Path, int, int], FactChecker] = {}
        self._linking = threading.Lock()

    def run(self, inputs: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
        """The two averages, and an item for each input. A bad input gives an item with an `error`."""
        return summarise(self._items(inputs))

    async def run_for_plugin(self, inputs: Iterable[Mapping[str, Any]]) -> list[Item]:
        """The items alone, without holding up the event loop."""
        return await asyncio.to_thread(self._items, inputs)

    def _items(self, inputs: Iterable[Mapping[str, Any]]) -> list[Item]:
        if isinstance(inputs, str | Mapping) or not isinstance(inputs, Iterable):
            raise LocalfactError("Factool takes a list of inputs; put a single input in a list.")
        given = dict(enumerate(inputs, 1))
        shares: dict[FactChecker, list[int]] = defaultdict(list)
        for number, one in given.items():
            shares[self._checker_for(one)].append(number)
        results: dict[int, Result] = {}
        for checker, numbers in shares.items():
            results |= zip(numbers, checker.check_many(to_row(given[n], n) for n in numbers), strict=True)
        _warn_of_gaps([results[number] for number in given])
        return [to_item(one, results[number]) for number, one in given.items()]

    def _checker_for(self, given: object) -> FactChecker:
        if not isinstance(given, Mapping) or category_of(given) != "kbqa":
            return self._checker
        if given.get("search_type") in (None, "online"):
            return self._checker
        link = given.get("data_link")
        if not isinstance(link, str | PathLike) or not Path(link).expanduser().is_file():
            raise LocalfactError(f"The `data_link` {link} is no file; a local search needs JSON Lines of `text`.")
        file = Path(link).expanduser().absolute()
        version = (file, file.stat().st_size, file.stat().st_mtime_ns)
        with self._linking:
            if version not in self._linked:
                self._linked[version] = self._make(self._temporary_index(file))
            return self._linked[version]

    def _temporary_index(self, file: Path) -> Path:
        folder = Path(tempfile.mkdtemp(prefix="localfact-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        build_index([file], folder / file.name, ModelSet(self._profile))
        return folder / file.name


def _warn_of_gaps(results: Sequence[Result]) -> None:
    """A script reads only `False`, which would hide a missing index or a dead server."""
    failures = [(result.id, result.error.message) for result in results if result.error]
    unchecked = [
        (result.id, claim.reason)
        for result in results
        for claim in result.claims
        if claim.cause is Cause.NOT_CHECKED and not is_open_answer(claim)
    ]
    for what, gaps in (("Inputs that failed", failures), ("Claims that were not checked", unchecked)):
        if gaps:
            number, reason = gaps[0]
            warnings.warn(f"{what} count as not factual: {len(gaps)}, from input {number} on. {reason}", stacklevel=4)
