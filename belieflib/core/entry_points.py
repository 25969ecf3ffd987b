"""Rules and transforms that other installed packages offer. Nothing is read until it is needed."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from belieflib.core.errors import RegistryError

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


class Offers:
    """The entry points of one group. `accept` gets each one's name and what it points to."""

    def __init__(self, group: str, accept: Callable[[str, Any], object]) -> None:
        self._group, self._accept = group, accept
        self._waiting: list[EntryPoint] | None = None
        self._faults: dict[str, str] = {}
        self._lock = threading.RLock()  # a package may itself look up a name as it loads

    def load_all(self) -> None:
        """Load what is left. A broken package gets a warning, and spoils nothing else."""
        for fault in self._load_matching(lambda name: True):
            warnings.warn(fault, stacklevel=2)

    def load(self, is_wanted: Callable[[str], bool]) -> None:
        """Load only the wanted names, and refuse one that is broken."""
        self._load_matching(is_wanted)
        for name, fault in self._faults.items():
            if is_wanted(name):
                raise RegistryError(fault)

    def _load_matching(self, is_wanted: Callable[[str], bool]) -> list[str]:
        faults = []
        with self._lock:
            if self._waiting is None:
                from importlib.metadata import entry_points

                self._waiting = sorted(entry_points(group=self._group), key=lambda p: p.name)
            while point := next((p for p in self._waiting if is_wanted(p.name)), None):
                self._waiting.remove(point)
                try:
                    self._accept(point.name, point.load())
                except Exception as error:
                    faults.append(
                        f"the entry point {point.name} = {point.value} in {self._group} "
                        f"was not loaded: {type(error).__name__}: {error}"
                    )
                    self._faults[point.name] = faults[-1]
        return faults
