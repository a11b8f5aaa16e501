"""A matrix product, with its bias and what follows it, as one step."""

from enum import IntEnum
from functools import cache
from typing import Generic, NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from seqgpt.backends.device import CPU, in_huge_pages
from seqgpt.backends.fused.arithmetic import CHANNELS, Arithmetic
from seqgpt.backends.fused.code import F32, I8, I32, I64, Array, Value, Variable, size_of
from seqgpt.backends.fused.functions import gelu
from seqgpt.backends.fused.inputs import Inputs
from seqgpt.backends.fused.steps import LINE_WORDS, Kernel, Step, floats, run
from seqgpt.backends.fused.target import Compiled

T = TypeVar("T")

_LINE_BYTES = 4 * LINE_WORDS
# More rows would not stay in the cache while the weights pass by. Whole blocks, on any CPU.
_TILE_ROWS = 96
_UNROLLED_WORDS = 4


class Then(IntEnum):
    """What becomes of the result."""

    STORE = 0
    STORE_GELU = 1
    ADD = 2


class _Arguments(NamedTuple, Generic[T]):
    weights: T
    starts: T
    scales: T
    bias: T
    words_a_row: T
    panels: T
    words: T
    row_scales: T
    row_count: T
    target: T
    target_width: T
    target_rows: T
    then: T


class Product:
    """A linear layer. Its weights lie in panels, each for two vectors of outputs, word by word."""

    def __init__(self, arithmetic: Arithmetic, weight: Tensor, bias: Tensor | None) -> None:
        self._arithmetic, self._kernel = arithmetic, _kernel(arithmetic)
        self._shape = weight.shape
        stored, starts, scales = arithmetic.store(padded(weight))
        self.outputs, self.inputs = stored.shape
        self._panel_width = 2 * arithmetic.target.lanes
        words = stored.view(torch.int32) if arithmetic.inputs_a_word > 1 else stored
        panels = words.view(-1, self._panel_width, words.shape[1]).transpose(1, 2)
        panels = in_huge_pages(panels)
        shift = floats(self.outputs).zero_()
        if bias is not None:
            shift[: len(weight)] = bias
        self._tensors = (panels, starts, scales, shift)
        self._of_weights = (*(t.data_ptr() for t in self._tensors), words.shape[1], len(panels))
        self._panels = len(panels)

    def __call__(self, x: Tensor) -> Tensor:
        """As `torch.nn.Linear` does, for floats."""
        outputs, inputs = self._shape
        source = x.reshape(x.shape[:-1].numel(), inputs).to(CPU, torch.float).contiguous()
        if inputs != self.inputs:
            source = functional.pad(source, (0, self.inputs - inputs))
        count = source.shape[0]
        rows, room = torch.arange(count, device=CPU), Inputs(self._arithmetic, count, self.inputs)
        target = floats(count, self.outputs)
        run([room.take(source, rows), self.into(target, rows, room)])
        return target[:, :outputs].contiguous().view(*x.shape[:-1], outputs)

    def into(self, target: Tensor, rows: Tensor, inputs: Inputs, then: Then = Then.STORE) -> Step:
        """The step that writes the start of each of `target[rows]`."""
        count = rows.shape[0]
        of_rows = (inputs.words.data_ptr(), inputs.scales.data_ptr(), count)
        of_target = (target.data_ptr(), target.shape[1], rows.data_ptr(), then)
        tiles = self._panels * -(-count // _TILE_ROWS)
        arguments = (*self._of_weights, *of_rows, *of_target)
        return Step(self._kernel, tiles, _TILE_ROWS * self._panel_width, arguments)


def padded(tensor: Tensor) -> Tensor:
    """With zeros at the end of each dimension, up to a width that kernels take."""
    padding = [count for size in reversed(tensor.shape) for count in (0, -size % CHANNELS)]
    return functional.pad(tensor, padding) if any(padding) else tensor.contiguous()


@cache
def _kernel(arithmetic: Arithmetic) -> Compiled:
    return Compiled(write_kernel(arithmetic))


def write_kernel(arithmetic: Arithmetic) -> Kernel:
    """A tile is one panel, for up to `_TILE_ROWS` rows. Its scratch is [rows, panel width]."""
    code = Kernel("product", len(_Arguments._fields))
    given, width = _Arguments(*code.arguments), 2 * arithmetic.target.lanes
    first_output = code.tile % given.panels * width
    first_row = code.tile // given.panels * _TILE_ROWS
    rows = (given.row_count - first_row).min(_TILE_ROWS)
    _multiply(arithmetic, given, first_output, first_row, rows, code.scratch)

    scales, bias = (code.array(at, F32) + first_output for at in (given.scales, given.bias))
    for row in code.loop(rows):
        sums = code.scratch.of(arithmetic.sum_type).vector(row * width, width).to(F32)
        scale = scales.vector(0, width) * code.array(given.row_scales, F32)[first_row + row]
        code.scratch[row * width] = sums.times_plus(scale, bias.vector(0, width))
    with code.when(given.then.equals(int(Then.STORE_GELU))):
        for at in code.loop(rows * width, width):
            code.scratch[at] = gelu(code.scratch.vector(at, width))

    target, target_rows = code.array(given.target, F32), code.array(given.target_rows, I64)
    with code.writing():
        for row in code.loop(rows):
            at = target_rows[first_row + row] * given.target_width + first_output
            result = Variable(code.scratch.vector(row * width, width))
            with code.when(given.then.equals(int(Then.ADD))):
                result.value += target.vector(at, width)
            target[at] = result.value
    return code


def _multiply(
    arithmetic: Arithmetic,
    given: _Arguments[Value],
    first_output: Value,
    first_row: Value,
    rows: Value,
    scratch: Array,
) -> None:
    """Leaves a tile's sums in `scratch`. Each number of rows in a block gets a loop of its own."""
    code, lanes, block_rows = scratch.code, arithmetic.target.lanes, arithmetic.block_rows
    width, length = 2 * lanes, given.words_a_row
    panel = code.array(given.weights, arithmetic.weight_type) + first_output * length
    starts = code.array(given.starts, arithmetic.sum_type) + first_output

    # The first block would wait for memory, and no other. So each fetches part of the next panel.
    bytes_a_word = width * size_of(arithmetic.weight_type)
    blocks = (rows + block_rows - 1) // block_rows
    share = (blocks + bytes_a_word * LINE_WORDS // _LINE_BYTES - 1) // blocks
    fetched = Variable(length * bytes_a_word)

    for row in code.loop(rows, block_rows):
        words = code.array(given.words, I32) + (first_row + row) * length
        for count in range(1, block_rows + 1):
            with code.when((rows - row).min(block_rows).equals(count)):
                sums = [Variable(starts.vector(at, lanes)) for at in (0, lanes) * count]
                for word in code.loop(length, LINE_WORDS):
                    for _ in code.loop(share):
                        panel.of(I8).prefetch(fetched.value)
                        fetched.value += _LINE_BYTES
                    _add_line(arithmetic, sums, words + word * block_rows, panel + word * width)
                for number, total in enumerate(sums):
                    scratch[row * width + number * lanes] = total.value


def _add_line(arithmetic: Arithmetic, sums: list[Variable], words: Array, panel: Array) -> None:
    """The innermost loop: adds the products of one line of each row to that row's two sums."""
    code, lanes, at_once = words.code, arithmetic.target.lanes, arithmetic.words_at_once
    for first in code.loop(LINE_WORDS, _UNROLLED_WORDS):
        of_rows, of_panel = words + first, panel + first * 2 * lanes
        for start in range(0, _UNROLLED_WORDS, at_once):
            places = range(start, start + at_once)
            weights = [
                [arithmetic.decode(of_panel.vector((2 * n + half) * lanes, lanes)) for n in places]
                for half in (0, 1)
            ]
            for row in range(len(sums) // 2):
                inputs = [of_rows[row * LINE_WORDS + n].spread(lanes) for n in places]
                for total, half in zip(sums[2 * row : 2 * row + 2], weights, strict=True):
                    total.value = arithmetic.add_products(total.value, inputs, half)
                code.keep_order()
