"""Places on a PDF's page. They are in points, and y grows upwards."""

import math
from typing import NamedTuple


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def area(self) -> float:
        return max(0, self.right - self.left) * max(0, self.top - self.bottom)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def within(self, other: "Rect") -> "Rect":
        return Rect(
            max(self.left, other.left),
            max(self.bottom, other.bottom),
            min(self.right, other.right),
            min(self.top, other.top),
        )

    def upright(self, direction: int) -> "Rect":
        if direction == 0:
            return self
        corners = [(x, y) for x in (self.left, self.right) for y in (self.bottom, self.top)]
        xs, ys = zip(*(upright(x, y, direction) for x, y in corners), strict=True)
        return Rect(min(xs), min(ys), max(xs), max(ys))


def upright(x: float, y: float, direction: int) -> tuple[float, float]:
    """The point, once the page is turned so that text in this direction runs to the right.

    A direction is in degrees, counterclockwise.
    """
    if direction == 0:
        return x, y
    cos, sin = math.cos(math.radians(direction)), math.sin(math.radians(direction))
    return x * cos + y * sin, y * cos - x * sin
