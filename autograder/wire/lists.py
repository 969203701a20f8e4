"""Lists that stand for other things. They equal the list of the same items."""

from collections import deque
from typing import Any


class Drained(list[Any]):
    """All that a generator gave. `next` takes the first item."""

    def __next__(self) -> Any:
        if not self:
            raise StopIteration
        return self.pop(0)

    def __reduce__(self) -> Any:
        return list, (list(self),)


class FromDeque(list[Any]):
    """A deque's items. Passed back to the student, it is a deque again."""

    maxlen: int | None = None

    def __reduce__(self) -> Any:
        return deque, (list(self), self.maxlen)
