"""Running kernels on torch's threads, so that no thread waits for one that has lost its core.

A step is one kernel over a number of tiles, which threads take as they come. A kernel works in its
thread's scratch memory, and writes its result only once it has won the tile. So when a tile stays
unfinished, a thread that waits for it does it again. Whoever comes second has perhaps read inputs
that were overwritten meanwhile, and throws its result away.
"""

import ctypes
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from seqgpt.backends.device import CPU
from seqgpt.backends.fused.code import F32, I32, I64, VOID, Array, Code, Value, Variable
from seqgpt.backends.fused.target import Compiled, address_of

_FREE, _TAKEN, _WRITING, _DONE = range(4)
# 40 to 100 µs, in which a thread that has its core finishes most tiles.
_PATIENCE_PAUSES = 2000
# Of 32 bits, in a cache line.
LINE_WORDS = 16

# torch's own OpenMP. A second team of threads would take cores from the first while that spins.
_TORCH = ctypes.CDLL(torch._C.__file__)


class Step(NamedTuple):
    kernel: Compiled
    tiles: int
    scratch_floats: int
    # Numbers and addresses. The caller keeps the memory alive, and its indices within bounds.
    arguments: Sequence[int]


class Kernel(Code):
    """A function that computes one tile. Only floats may differ between two runs of a tile."""

    def __init__(self, name: str, arguments: int) -> None:
        super().__init__(name, 4)
        table, self.tile, scratch, state = self.parameters
        self.arguments = [self.array(table, I64)[number] for number in range(arguments)]
        self.scratch, self._state = self.array(scratch, F32), self.array(state, I32)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Around all that is written outside `scratch`. Others wait for it, so keep it short."""
        with self.when(_change(self._state, _TAKEN, _WRITING)):
            yield
            self.builder.atomic_rmw("xchg", self._state.pointer, I32(_DONE), "release")


def floats(*shape: int) -> Tensor:
    """Unset memory. torch's default type and device can be changed by anyone, at any time."""
    return torch.empty(shape, dtype=torch.float, device=CPU)


def run(steps: Sequence[Step]) -> None:
    """Each step sees all that the earlier ones wrote."""
    threads = torch.get_num_threads()
    scratch_floats = -(-max(step.scratch_floats for step in steps) // LINE_WORDS) * LINE_WORDS
    scratch = floats(threads, scratch_floats)
    states = np.zeros(sum(step.tiles for step in steps), np.int32)
    table = [len(steps), threads, states.ctypes.data, scratch.data_ptr(), 4 * scratch_floats]
    for step in steps:
        table += (step.kernel.address, step.tiles, len(step.arguments), *step.arguments)
    words = np.array(table, np.int64)
    # Held here: two threads may each compile one, and the cache keeps only the later.
    runner, data = _runner(), ctypes.c_void_p(words.ctypes.data)
    _TORCH.GOMP_parallel(ctypes.c_void_p(runner.address), data, threads, 0)


@cache
def _runner() -> Compiled:
    """What each thread runs, given the address of the table that `run` makes."""
    code = Code("runner", 1)
    (address,) = code.parameters
    count, threads, first_state, scratches, scratch_bytes = (
        code.array(address, I64)[number] for number in range(5)
    )
    thread = _call(code, "omp_get_thread_num").to(I64)
    scratch = scratches + thread * scratch_bytes
    next_step, next_states = Variable(address + 5 * 8), Variable(first_state)

    for _ in code.loop(count):
        kernel, tiles, length = (code.array(next_step.value, I64)[number] for number in range(3))
        arguments, states = next_step.value + 3 * 8, next_states.value
        next_step.value, next_states.value = arguments + length * 8, states + tiles * 4

        # Each thread begins at a share of its own, so that it reads the weights in order.
        for number in code.loop(tiles):
            tile = (number + thread * tiles // threads) % tiles
            state = code.array(states + tile * 4, I32)
            with code.when(_read(state).equals(_FREE)), code.when(_change(state, _FREE, _TAKEN)):
                code.call(kernel, VOID, arguments, tile, scratch, states + tile * 4)

        for tile in code.loop(tiles):
            state, pauses = code.array(states + tile * 4, I32), Variable(code.constant(I64, 0))
            with code.repeated() as go_on_if:
                seen = _read(state)
                go_on_if(seen.differs(_DONE))
                code.call("llvm.x86.sse2.pause", VOID)
                pauses.value += 1
                with code.when((pauses.value % _PATIENCE_PAUSES).equals(0)):
                    with code.when(seen.equals(_TAKEN)):
                        code.call(kernel, VOID, arguments, tile, scratch, states + tile * 4)
                    with code.when(seen.equals(_WRITING)):
                        _call(code, "sched_yield")
    return Compiled(code)


def _call(code: Code, function: str) -> Value:
    return code.call(code.constant(I64, address_of(_TORCH, function)), I32)


def _read(state: Array) -> Value:
    return Value(state.code, state.code.builder.load_atomic(state.pointer, "acquire", 4, typ=I32))


def _change(state: Array, before: int, after: int) -> Value:
    """True for the one thread that made the change."""
    builder = state.code.builder
    outcome = builder.cmpxchg(state.pointer, I32(before), I32(after), "acq_rel", "acquire")
    return Value(state.code, builder.extract_value(outcome, 1))
