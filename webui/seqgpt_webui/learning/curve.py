"""The numbers of examples at which accuracy is measured, to show whether more would pay."""

_FEWEST, _POINTS = 5, 3


def smaller_sizes(count: int) -> list[int]:
    """An eighth, a quarter and a half of them."""
    sizes = (count // 2**halvings for halvings in range(_POINTS, 0, -1))
    return [size for size in sizes if size >= _FEWEST]
