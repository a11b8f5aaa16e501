"""Our kernels against torch, for every kind of CPU that they are compiled for."""

import json
import re
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn import functional

from seqgpt.backends.bloom_weights import BloomWeights
from seqgpt.backends.fused import inputs, product, steps
from seqgpt.backends.fused.arithmetic import Int8In16Bits, choose_arithmetic
from seqgpt.backends.fused.bloom import FusedBloom
from seqgpt.backends.fused.code import F32, I64, VOID
from seqgpt.backends.fused.product import Product, Then
from seqgpt.backends.fused.target import Compiled, host, optimized
from seqgpt.backends.linear import pack_layers
from seqgpt.backends.tuned import TunedBackend
from seqgpt.decoding.steps import Ask
from tests.support.instructions import TARGETS, emulated
from tests.support.oracle import Oracle, answer_all

AVX2, AVX_VNNI, AVX512, NEWEST = TARGETS.values()
# Each with the instruction that does its work, and the error that it may have.
KINDS = {
    "fp16 on AVX2": (choose_arithmetic("full", torch.half, AVX2), "vfmadd.*ymm", 1e-6),
    "bf16 weights on AVX2": (choose_arithmetic("full", torch.bfloat16, AVX2), "vfmadd.*ymm", 1e-6),
    "fp32 on AVX2": (choose_arithmetic("full", torch.float, AVX2), "vfmadd.*ymm", 1e-6),
    "fp16 on AVX-512": (choose_arithmetic("full", torch.half, AVX512), "vfmadd.*zmm", 1e-6),
    "bf16": (choose_arithmetic("bf16", torch.half, NEWEST), "vdpbf16ps.*zmm", 0.004),
    "int8 on AVX2": (choose_arithmetic("int8", torch.half, AVX2), "vpmaddubsw.*ymm", 0.02),
    "int8 on AVX-512": (choose_arithmetic("int8", torch.half, AVX512), "vpmaddubsw.*zmm", 0.02),
    "int8 on AVX-VNNI": (choose_arithmetic("int8", torch.half, AVX_VNNI), "vpdpbusd.*ymm", 0.012),
    "int8 with VNNI": (choose_arithmetic("int8", torch.half, NEWEST), "vpdpbusd.*zmm", 0.012),
}


def make(arithmetic, weight, bias=None):
    """With the real instructions where this CPU has them."""
    if arithmetic.target.features <= host().features:
        return Product(arithmetic, weight, bias)
    with emulated():
        return Product(arithmetic, weight, bias)


def fused_backend(folder, arithmetic):
    weights = BloomWeights(folder, json.loads((folder / "config.json").read_text()))
    with emulated():
        return TunedBackend(FusedBloom(weights, arithmetic, ""))


def scores_of(backend, asks, beside=(), size=100):
    contexts = [backend.open() for _ in range(1 + len(beside))]
    for context, own in zip(contexts, [*beside, asks], strict=True):
        context.ask(own)
    answer_all(backend, contexts, size)
    return contexts[-1].scores


@pytest.fixture
def two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=12)
@given(st.integers(0, 210), st.integers(1, 300), st.integers(40, 150))
def test_a_product_of_any_shape_is_torchs_and_a_row_ignores_its_neighbours(kind, rows, ins, outs):
    arithmetic, _, tolerance = KINDS[kind]
    torch.manual_seed(0)
    weight = torch.randn(outs, ins).to(getattr(arithmetic, "dtype", torch.half))
    bias, x = torch.randn(outs), torch.randn(rows + 14, ins)
    x[0] *= 1000
    linear = make(arithmetic, weight, bias)
    actual, exact = linear(x), functional.linear(x, weight.float(), bias)
    assert (actual - exact)[1:].norm() < tolerance * exact[1:].norm()
    for count in range(14):
        assert torch.equal(linear(x[1 : 1 + count]), actual[1 : 1 + count])


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_each_kernel_compiles_to_its_cpus_own_instruction(kind):
    arithmetic, instruction, _ = KINDS[kind]
    machine = arithmetic.target.machine()
    assembly = machine.emit_assembly(optimized(product.write_kernel(arithmetic), machine))
    assert re.search(instruction, assembly)
    assembly += machine.emit_assembly(optimized(inputs.write_kernel(arithmetic), machine))
    assert not re.search(r"\bcall", assembly), "no library is there to be called"


def test_gelu_is_right_far_from_zero_too():
    arithmetic = KINDS["fp32 on AVX2"][0]
    x = torch.cat([torch.linspace(-12, 12, 64 * 7), torch.logspace(-20, 20, 32).repeat(2)])
    x[-32:] *= -1
    x, rows, actual = x.view(8, 64), torch.arange(8), torch.empty(8, 64)
    room, identity = inputs.Inputs(arithmetic, 8, 64), make(arithmetic, torch.eye(64))
    steps.run([room.take(x, rows), identity.into(actual, rows, room, Then.STORE_GELU)])
    exact = functional.gelu(x.double(), approximate="tanh").float()
    assert torch.allclose(actual, exact, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize("sizes", [(1e-9, 1e-6), (1.0, 3e6), (1e-20, 1e10)])
def test_bf16_weights_beyond_the_range_of_fp16_stay_exact(sizes):
    torch.manual_seed(0)
    weight = ((1 + torch.rand(32, 2)) * torch.tensor(sizes)).bfloat16()
    linear = make(KINDS["bf16 weights on AVX2"][0], weight)
    assert torch.equal(linear(torch.eye(2)), weight.float().T)


def test_one_huge_channel_does_not_drown_the_others_in_int8():
    torch.manual_seed(0)
    weight, x = torch.randn(32, 64), torch.randn(16, 64)
    weight[:, 5], x[:, 5] = 0, 60
    exact = x @ weight.T
    assert (make(Int8In16Bits(AVX2), weight)(x) - exact).norm() < 0.12 * exact.norm()


@pytest.mark.parametrize("sign", [1, -1])
def test_sums_in_16_bits_hold_the_largest_weights_times_the_largest_inputs(sign):
    """The rotation turns a first channel into 64 equal ones."""
    weight, x = torch.zeros(1, 64), torch.zeros(1, 64)
    weight[0, 0], x[0, 0] = 3 * sign, 5
    assert make(Int8In16Bits(AVX2), weight)(x).item() == pytest.approx(15 * sign, rel=0.03)


@pytest.mark.parametrize("kind", ["fp16 on AVX2", "int8 on AVX2", "bf16"])
@pytest.mark.parametrize("bad", [torch.nan, -torch.nan, torch.inf])
def test_an_input_that_is_no_number_spoils_its_own_row_and_visibly(kind, bad):
    x = torch.ones(2, 128)
    x[0, 9] = bad
    result = make(KINDS[kind][0], torch.ones(4, 128))(x)
    assert (result[0].isfinite().any(), result[1].isfinite().all()) == (False, True)


@pytest.mark.parametrize("bits", [0x7FFFFFFF, 0x7FFFE000, -1, 0x7F800001])
def test_rounding_to_bf16_keeps_a_nan_of_any_bits(bits):
    """The first two are CUDA's, in fp32 and from fp16, which a checkpoint may hold."""
    x = torch.ones(1, 64)
    x.view(torch.int32)[0, 9] = bits
    assert make(KINDS["bf16"][0], torch.ones(4, 64))(x).isnan().all()


def test_bf16_is_not_compiled_for_a_cpu_that_lacks_it():
    with pytest.raises(RuntimeError, match="no AVX-512 BF16"):
        choose_arithmetic("bf16", torch.half, AVX512)


def test_a_result_of_any_width_can_be_viewed_as_torchs_can():
    x = torch.randn(2, 3, 40)
    assert torch.equal(make(KINDS["fp32 on AVX2"][0], torch.eye(40))(x).view(-1), x.view(-1))


def test_kernels_get_no_short_bias_and_no_memory_of_another_device():
    arithmetic = KINDS["fp32 on AVX2"][0]
    with pytest.raises(RuntimeError, match="size"):
        make(arithmetic, torch.eye(128), torch.ones(64))
    with pytest.raises(NotImplementedError, match="meta"):
        make(arithmetic, torch.eye(64))(torch.ones(64, device="meta"))


def test_a_packed_layer_lets_go_of_its_weights():
    layer = torch.nn.Linear(64, 64)
    weights = [weakref.ref(tensor.untyped_storage()) for tensor in layer.parameters()]
    pack_layers(layer, lambda *parameters: make(KINDS["fp32 on AVX2"][0], *parameters))
    assert [storage() for storage in weights] == [None, None]


def test_torchs_default_type_does_not_change_the_size_of_our_memory():
    linear, x = make(KINDS["fp32 on AVX2"][0], torch.eye(64)), torch.randn(5, 64)
    torch.set_default_dtype(torch.half)
    try:
        assert torch.equal(linear(x), x)
    finally:
        torch.set_default_dtype(torch.float)


@pytest.mark.long
@pytest.mark.parametrize(
    ("kind", "least", "most"),
    [("fp16 on AVX-512", 0, 1e-4), ("bf16", 1e-4, 0.2), ("int8 on AVX2", 1e-4, 0.5)],
)
def test_scores_are_near_transformers_and_the_same_in_any_company(random_folder, kind, least, most):
    backend = fused_backend(random_folder, KINDS[kind][0])
    asks = [Ask(tuple(range(10, 50)), answer, (5, 6, 7)) for answer in [(), (8,), (8, 9), (9,)]]
    alone = scores_of(backend, asks)
    assert least < Oracle(random_folder).largest_gap(asks, alone) < most
    others = [[Ask(tuple(range(60, 60 + length)), (), (5,))] for length in (3, 29)]
    # The output layer's few rows go through torch, whose last digit depends on the shape.
    for size in (7, 100):
        beside = scores_of(backend, asks, others, size)
        assert beside == [pytest.approx(scores, abs=1e-5) for scores in alone]


def test_a_tile_whose_thread_stalls_is_done_by_another_and_written_once(two_threads):
    """Whoever first begins the first tile stands still until the next step has run."""
    first = steps.Kernel("first", 2)
    counts, flags = first.array(first.arguments[0], F32), first.array(first.arguments[1], I64)
    with first.when(first.tile.equals(0)):
        one = first.constant(I64, 1)
        begun = type(one)(first, first.builder.atomic_rmw("add", flags.pointer, one.raw, "seq_cst"))
        with first.when(begun.equals(0)), first.repeated() as go_on_if:
            go_on_if(flags[1].equals(0))
            first.call("llvm.x86.sse2.pause", VOID)
            first.keep_order()
    with first.writing():
        counts[first.tile] += 1.0
    second = steps.Kernel("second", 1)
    with second.writing():
        second.array(second.arguments[0], I64)[1] = second.constant(I64, 1)

    written, seen = torch.zeros(8), torch.zeros(2, dtype=torch.long)
    program = [
        steps.Step(Compiled(first), 8, 0, (written.data_ptr(), seen.data_ptr())),
        steps.Step(Compiled(second), 1, 0, (seen.data_ptr(),)),
    ]
    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(steps.run, program).result(timeout=30)
        finally:
            seen[1] = 1
    assert (written.tolist(), seen[0].item()) == ([1] * 8, 2)


def test_the_runner_outlives_its_run_though_another_thread_replaces_it(monkeypatch):
    class Runner:
        address = 1

    alive, counts = weakref.WeakSet(), []

    def not_cached():
        alive.add(runner := Runner())
        return runner

    linear = make(KINDS["fp32 on AVX2"][0], torch.eye(64))
    monkeypatch.setattr(steps, "_runner", not_cached)
    monkeypatch.setattr(steps._TORCH, "GOMP_parallel", lambda *_: counts.append(len(alive)))
    linear(torch.ones(64))
    assert counts == [1]


def test_more_threads_than_cores_give_the_scores_of_one(random_folder):
    backend = fused_backend(random_folder, KINDS["fp16 on AVX2"][0])
    asks, before = [Ask(tuple(range(10, 210)), (), (5, 6, 7))], torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        (alone,) = scores_of(backend, asks)
        torch.set_num_threads(12)
        for _ in range(10):
            assert scores_of(backend, asks) == [pytest.approx(alone, abs=1e-5)]
    finally:
        torch.set_num_threads(before)
