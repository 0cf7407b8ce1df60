"""`heapq`. A heap is a list that the user can look into, so each item must land where Python puts it."""

from __future__ import annotations

import heapq
from typing import Any

from plyforge.jit.runtime.support import implements


def _rise(heap: Any, top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[(place - 1) // 2]:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = item


def _sink(heap: Any, top: int) -> None:
    """All the way down along the lesser children, and then up again as far as need be."""
    item = heap[top]
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place] = heap[child]
        place = child
    heap[place] = item
    _rise(heap, top, place)


@implements(heapq.heappush)
def _heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@implements(heapq.heappop)
def _heappop(heap: Any) -> Any:
    last = heap.pop()
    return heapq.heapreplace(heap, last) if heap else last


@implements(heapq.heapreplace)
def _heapreplace(heap: Any, item: Any) -> Any:
    least = heap[0]
    heap[0] = item
    _sink(heap, 0)
    return least


@implements(heapq.heappushpop)
def _heappushpop(heap: Any, item: Any) -> Any:
    return heapq.heapreplace(heap, item) if heap and heap[0] < item else item


@implements(heapq.heapify)
def _heapify(heap: Any) -> None:
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)


@implements(heapq.nsmallest)
def _nsmallest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key)[: max(n, 0)]


@implements(heapq.nlargest)
def _nlargest(n: int, iterable: Any, key: Any = None) -> Any:
    return sorted(iterable, key=key, reverse=True)[: max(n, 0)]
