"""Results that all visitors share, kept within a byte limit.

A result's key is the call that makes it, so it cannot leave out a setting. Bags count by their
fingerprint: ``st.cache_data`` hashes only a sample of a large array and can return another's
result. A visitor can reach only results of data that they have.
"""

import hashlib
import sys
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from operator import itemgetter
from types import MethodType
from typing import Any, TypeVar

import numpy as np
from cachetools import TTLCache

from milviz.bags import Bags
from milviz.runtime.limits import limit_in_bytes

Value = TypeVar("Value")

CACHE_VARIABLE = "MILVIZ_CACHE_MB"
DEFAULT_CACHE_MB = 1000
KEPT_HOURS = 2
"""How long a visitor's data, and any result made from it, outlasts its last use."""
MISSING: Any = object()
_ORIGINS: dict[int, Hashable] = {}
"""The key of each result that is alive, by its id."""


class ByteLimitedCache:
    """Drops what was used least recently, and what has not been used for ``seconds``.

    The newest entry stays, even if it alone is too large.
    """

    def __init__(self, limit: Callable[[], int], seconds: float = KEPT_HOURS * 3600) -> None:
        self.limit, self._seconds = limit, seconds
        self._lock = threading.Lock()

    @cached_property
    def _entries(self) -> TTLCache[Hashable, tuple[Any, int]]:
        # Made on first use, which is after the launcher has set the limit.
        return TTLCache(self.limit(), self._seconds, time.monotonic, getsizeof=itemgetter(1))

    @property
    def size(self) -> float:
        return self._entries.currsize

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return MISSING
            self._entries[key] = entry  # Only writing restarts its time.
            return entry[0]

    def put(self, key: Hashable, value: Any) -> None:
        with self._lock:
            self._entries[key] = value, min(size_of(value), int(self._entries.maxsize))
        with suppress(TypeError):
            weakref.finalize(value, _ORIGINS.pop, id(value), None)
            _ORIGINS.setdefault(id(value), key)

    def expire(self) -> bool:
        """Drop the entries whose time is up, and say if there were any."""
        with self._lock:
            return bool(self._entries.expire())

    def drop_mentions(self, part: Hashable) -> None:
        """Drop the entries whose key has this part, such as a data set's fingerprint."""
        with self._lock:
            for key in [key for key in self._entries if _mentions(key, part)]:
                del self._entries[key]


def _mentions(key: Hashable, part: Hashable) -> bool:
    return any(_mentions(each, part) for each in key) if isinstance(key, tuple) else key == part


def key_of(value: Any) -> Hashable:
    """Equal for equal calls and values. A cached result counts as the call that made it."""
    if isinstance(value, Bags):
        return value.fingerprint
    if id(value) in _ORIGINS:
        return _ORIGINS[id(value)]
    if isinstance(value, np.ndarray) and value.dtype != object:
        return value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, np.ndarray):
        value = value.tolist()
    elif isinstance(value, partial):
        value = value.func, value.args, sorted(value.keywords.items())
    elif isinstance(value, MethodType):
        value = value.__func__, value.__self__
    elif isinstance(value, Mapping):
        value = list(value.items())
    elif is_dataclass(type(value)) and value.__dataclass_params__.eq:
        value = type(value), *(getattr(value, each.name) for each in fields(value) if each.compare)
    key: Hashable = tuple(map(key_of, value)) if isinstance(value, list | tuple) else value
    return key


def size_of(value: Any) -> int:
    """Roughly the bytes that ``value`` keeps alive. An object may state its ``total_bytes``."""
    total, seen, waiting = 0, set(), [value]
    while waiting:
        item = waiting.pop()
        if id(item) in seen or callable(item) or isinstance(item, type(sys)):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item, 0)
        if isinstance(item, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, Mapping):
            waiting.extend(item.values())
        elif isinstance(item, list | tuple | set | frozenset):
            waiting.extend(item)
        elif hasattr(item, "total_bytes"):
            total += item.total_bytes
        elif hasattr(item, "to_plotly_json"):
            # A figure's attributes lead on to Plotly's validators, which all figures share.
            total += size_of(item.to_plotly_json())
        else:
            waiting.extend(getattr(item, "__dict__", {}).values())
    return total


RESULTS = ByteLimitedCache(lambda: limit_in_bytes(CACHE_VARIABLE, DEFAULT_CACHE_MB))


def remember(make: Callable[..., Value], /, *arguments: Any, **keywords: Any) -> Value:
    """``make(*arguments, **keywords)``, cached. For slow work there is ``jobs.compute``."""
    call = partial(make, *arguments, **keywords)
    return remember_as(key_of(call), call)


def remember_as(key: Hashable, make: Callable[[], Value]) -> Value:
    """For a step of a job, whose ``progress`` is no part of its key."""
    value: Value = RESULTS.get(key)
    if value is MISSING:
        value = make()
        RESULTS.put(key, value)
    return value
