"""The queue and the scheduler, on the real backend with a gate in front of each pass."""

import json
import threading
import time
from contextlib import closing
from dataclasses import asdict
from types import SimpleNamespace

import pytest

from seqgpt.backends.base import OutOfMemoryError
from seqgpt.backends.device import inference, trace
from seqgpt.codebook.questions import Choice, Embed, Generate, Values
from seqgpt.decoding import label_trie
from seqgpt.engine.request import STAGES, Request
from seqgpt.engine.turns import Turns
from seqgpt.errors import (
    BreakdownError,
    ModelFailedError,
    NotReadyError,
    QueueFullError,
    SeqGPTError,
)
from seqgpt.loading.loader import load_engine, load_format
from seqgpt.loading.options import Options
from seqgpt.model import Model
from tests.support.service import wait_for

MOOD = Choice(("positive", "negative"))
ASSERT = "CUDA error: device-side assert triggered"


class Passes:
    """Notes the size of every pass, can hold the next one back, and can make one fail."""

    def __init__(self, engine):
        self.engine, self.sizes, self.fault = engine, [], lambda work: None
        self.gate = threading.Event()
        self.gate.set()
        self.is_holding = False
        self._run, engine.backend.run = engine.backend.run, self._watched

    def _watched(self, work):
        self.is_holding = True
        self.gate.wait(60)
        self.fault(work)
        self.sizes.append([tokens for _, tokens in work])
        self._run(work)

    def hold(self, request):
        self.gate.clear()
        self.is_holding = False
        future = self.engine.submit(request)
        wait_for(lambda: self.is_holding)
        return future

    def release_when_queued(self, count):
        wait_for(lambda: self.engine._planned.qsize() == count)
        self.gate.set()


@pytest.fixture
def passes(tiny_folder):
    options = Options(model=str(tiny_folder), device="cpu", batch_tokens=64, max_queue=40)
    with closing(load_engine(options)) as engine:
        watched = Passes(engine)
        yield watched
        watched.gate.set()


def click(text, task=MOOD):
    return Request.of(task, text)


def job(rows):
    texts = tuple(f"Great service {n}" for n in range(rows))
    return Request.of(MOOD, texts, origin="job")


def results(future):
    return future.result(60).reply.answers


def finishing_order(futures):
    order = []
    for future in futures:
        future.add_done_callback(order.append)
    return order


def test_waiting_requests_are_packed_up_to_the_budget(passes):
    futures = [passes.hold(click("I love it"))]
    futures += [passes.engine.submit(click(f"Never again {n}")) for n in range(12)]
    passes.release_when_queued(12)
    assert [results(future)[0].answered for future in futures] == [True] * 13
    assert sum(passes.sizes[1]) == max(map(sum, passes.sizes)) == 64
    assert len(passes.sizes[1]) > 2


@pytest.mark.long
def test_a_click_waits_for_one_pass_of_a_job_or_a_long_text(passes):
    slow = [passes.hold(job(200)), passes.engine.submit(click("I love it. " * 2000))]
    quick = passes.engine.submit(click("Never again"))
    seen = []
    quick.add_done_callback(lambda _: seen.append(len(passes.sizes)))
    passes.release_when_queued(2)
    assert [len(results(future)) for future in slow] == [200, 1]
    assert seen == [2]


def test_a_click_does_not_wait_for_free_prompts(passes):
    writing = [passes.hold(click("好 " * 80, Generate(50)))]
    writing += [passes.engine.submit(click(f"{n}好 " * 60, Generate(50))) for n in range(5)]
    seen = []
    passes.engine.submit(click("Never again")).add_done_callback(
        lambda _: seen.append(len(passes.sizes))
    )
    passes.release_when_queued(6)
    assert all(results(future) for future in writing)
    assert seen == [2]


def test_a_job_is_not_starved_by_clicks(passes):
    clicks = [passes.hold(click("I love it"))]
    clicks += [passes.engine.submit(click(f"{n} I love it. " * 8)) for n in range(39)]
    futures = [passes.engine.submit(job(1)), *clicks]
    order = finishing_order(futures)
    passes.release_when_queued(40)
    wait_for(lambda: len(order) == len(futures))
    assert order.index(futures[0]) < 20


def test_identical_requests_are_computed_once(passes):
    first = passes.hold(click("I love it"))
    second = passes.engine.submit(click("I love it"))
    passes.gate.set()
    answers = [results(first)[0], results(second)[0]]
    answers += results(passes.engine.submit(click(["I love it", "I love it"])))
    assert [answer.cached for answer in answers] == [False, True, True, True]
    assert len(passes.sizes) == 1
    assert not results(passes.engine.submit(Request.of(MOOD, "I love it", use_cache=False)))[
        0
    ].cached
    assert len(passes.sizes) == 2


def test_one_visitor_neither_joins_nor_finds_what_another_has_sent(passes):
    ann, bob, eve = (Request.of(MOOD, "I love it", visitor=name) for name in ("ann", "bob", "eve"))
    futures = [passes.hold(ann), passes.engine.submit(bob)]
    passes.gate.set()
    replies = [future.result(60).reply for future in futures]
    replies.append(passes.engine.submit(eve).result(60).reply)
    assert not any(reply.answers[0].cached for reply in replies)
    assert all(reply.timing_ms.generate > 0 for reply in replies)
    assert len(passes.sizes) == 3
    assert results(passes.engine.submit(bob))[0].cached


def test_a_shared_request_survives_its_first_caller(passes):
    first = passes.hold(job(30))
    second = passes.engine.submit(job(30))
    first.cancel()
    passes.gate.set()
    assert all(result.answered and not result.cached for result in results(second))
    timing = second.result().reply.timing_ms
    assert timing.generate > 0
    stages = timing.queue + timing.tokenize + timing.generate + timing.decode
    assert stages == pytest.approx(timing.total, abs=0.05)


def test_a_caller_who_left_costs_nothing_more(passes):
    passes.hold(job(500)).cancel()
    passes.gate.set()
    wait_for(lambda: passes.engine.load().running == 0)
    wait_for(lambda: passes.engine.backend.slots.in_use == 0)
    assert len(passes.sizes) == 1


def test_a_full_queue_refuses_clicks_and_still_takes_a_job(passes):
    passes.hold(click("I love it"))
    for n in range(39):
        passes.engine.submit(click(f"text {n}"))
    with pytest.raises(QueueFullError):
        passes.engine.submit(click("one more"))
    accepted = passes.engine.submit(job(1))
    passes.gate.set()
    assert results(accepted)[0].answered


def test_out_of_memory_halves_the_batch_and_loses_nothing(passes, tiny):
    def small_memory(work):
        if sum(tokens for _, tokens in work) > 20:
            raise OutOfMemoryError

    passes.fault = small_memory
    texts = ["Tom met Anna in Oslo at noon.", "Ship it to Lima", "Priya smiled."]
    found = results(passes.engine.submit(click(texts, Values(("person", "city")))))
    assert [r.values("city") for r in found] == [["Oslo"], ["Lima"], []]
    assert passes.engine.load().batch_tokens <= 20
    assert passes.engine.load().out_of_memory == 2


def test_a_real_failed_allocation_counts_as_out_of_memory():
    import torch

    with pytest.raises(OutOfMemoryError), inference():
        torch.empty(2**60, dtype=torch.uint8)


def test_no_memory_at_all_is_an_error_and_no_endless_loop(passes):
    def no_memory(_):
        raise OutOfMemoryError

    passes.fault = no_memory
    with pytest.raises(SeqGPTError, match="out of memory"):
        results(passes.engine.submit(click("I love it")))


def test_one_bad_request_does_not_fail_its_neighbours(passes, tiny_folder):
    (poison,) = load_format(tiny_folder).vocabulary.encode("~")

    def chokes(work):
        if any(poison in tree.peek(tokens).tokens for tree, tokens in work):
            raise RuntimeError("a secret from the text")

    passes.fault = chokes
    passes.hold(click("Great service"))
    good, bad, listed = (
        passes.engine.submit(click(t)) for t in ("I love it", "~", ["~", "Never again"])
    )
    passes.release_when_queued(3)
    assert results(good)[0].label == "positive"
    assert [result.label for result in results(listed)] == [None, "negative"]
    with pytest.raises(SeqGPTError, match=r"The model failed \(RuntimeError\)"):
        results(bad)
    assert "failed on this text (RuntimeError)" in results(listed)[0].warnings[0]
    for request in (click(["~"]), Request.of(MOOD, ["~", "Never"], origin="job")):
        with pytest.raises(ModelFailedError):  # too little shows that the text is at fault
            results(passes.engine.submit(request))


def failing(error, times=10**6):
    """A fault for so many passes."""
    left = iter(range(times))

    def fault(*_):
        if next(left, None) is not None:
            raise error

    return fault


@pytest.mark.parametrize("backend", ["tuned", "plain"])
def test_a_pass_that_fails_once_costs_no_answer(tiny_folder, backend):
    options = Options(model=str(tiny_folder), device="cpu", backend=backend)
    with closing(load_engine(options)) as engine:
        Passes(engine).fault = failing(RuntimeError("a hiccup"), times=1)
        found = results(engine.submit(click(["I love it", "Never again"])))
    assert [answer.label for answer in found] == ["positive", "negative"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (failing(RuntimeError(f"{ASSERT}\nFor debugging"), times=1), ASSERT),
        (failing(RuntimeError("CUBLAS_STATUS_EXECUTION_FAILED"), times=1), "CUBLAS_STATUS_EXE"),
        (failing(ValueError("a secret from the text")), "ValueError"),
    ],
)
def test_a_breakdown_fails_every_request_whole_and_at_once(passes, fault, cause):
    futures = [passes.hold(click(["I love it", "Never again"]))]
    futures += [passes.engine.submit(request) for request in (job(30), click("Great"))]
    passes.fault = fault
    passes.release_when_queued(2)
    for future in futures:
        with pytest.raises(BreakdownError, match=cause):
            results(future)
    assert "secret" not in passes.engine.breakdown.result(0)
    with pytest.raises(BreakdownError, match="cannot answer again in this process"):
        Model(passes.engine).classify(["I love it"], "positive,negative")


@pytest.mark.parametrize(
    ("error", "raised"), [(RuntimeError(ASSERT), BreakdownError), (KeyError(), ModelFailedError)]
)
def test_a_failure_of_the_encoder_is_ours_too(passes, error, raised):
    network = SimpleNamespace(windows=lambda text: [(text, 300)], embed=failing(error))
    passes.engine._planner.encoder._network = network
    with pytest.raises(raised):
        results(passes.engine.submit(click(["I love it", "Never again"], Embed())))
    assert passes.engine.breakdown.done() == (raised is BreakdownError)


def test_no_text_of_a_list_is_blamed_for_memory_or_for_scores_that_are_not_finite(
    passes, monkeypatch
):
    monkeypatch.setattr(label_trie, "softmax", failing(FloatingPointError(), times=1))
    with pytest.raises(ModelFailedError, match="FloatingPointError"):
        results(passes.engine.submit(click(["I love it", "Never again"])))
    passes.fault = failing(OutOfMemoryError())
    with pytest.raises(ModelFailedError, match="out of memory"):
        results(passes.engine.submit(click(["Great", "Awful"])))
    assert not passes.engine.breakdown.done()


def test_field_groups_share_the_texts_cache(passes, tiny_folder):
    text = "Nothing happened today. " * 40
    size = len(load_format(tiny_folder).vocabulary.encode(text))
    passes.hold(click(text, Values(tuple("abcdefghijklmnopqr"))))
    assert size < passes.engine.backend.slots.in_use < 2 * size


@pytest.mark.parametrize("stage", STAGES)
def test_a_delay_lands_in_its_own_stage(passes, monkeypatch, stage):
    """The clock jumps by an hour, so that no real time is compared."""
    clock, jumped_s = time.perf_counter, []
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + sum(jumped_s[:1]))
    engine = passes.engine
    owner, name = {
        "queue": (engine._scheduler, "add"),
        "tokenize": (type(engine._planner), "prepare"),
        "generate": (passes, "fault"),
        "decode": (label_trie, "softmax"),
    }[stage]
    usual = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: jumped_s.append(3600) or usual(*given))
    timing = asdict(engine.submit(click("I love it")).result(60).reply.timing_ms)
    hours = {name: round(ms / 3_600_000) for name, ms in timing.items()}
    assert hours == dict.fromkeys(STAGES, 0) | {stage: 1, "total": 1}


def test_a_trace_names_the_stages(passes, tmp_path):
    with trace(tmp_path / "trace.json"):
        results(passes.engine.submit(click("I love it")))
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert {"seqgpt.tokenize", "seqgpt.generate", "seqgpt.decode"} <= {
        e.get("name") for e in events
    }


def test_a_closed_engine_refuses(passes):
    passes.engine.close()
    with pytest.raises(NotReadyError):
        passes.engine.submit(click("I love it"))


def test_a_polite_caller_is_admitted_to_a_full_queue_and_goes_before_a_greedy_one(passes):
    def send(caller, text):
        return passes.engine.submit(Request.of(MOOD, text, caller=caller))

    greedy = [passes.hold(Request.of(MOOD, "I love it", caller="greedy"))]
    greedy += [send("greedy", f"{n} I love it. " * 8) for n in range(39)]
    with pytest.raises(QueueFullError):
        send("greedy", "one more")
    order = finishing_order([*greedy, polite := send("polite", "Never again")])
    passes.release_when_queued(40)
    wait_for(lambda: len(order) == 41)
    assert order.index(polite) < 4


def test_callers_take_turns_at_tokenizing():
    turns, gate, done = Turns("test"), threading.Event(), []

    def steps(name):
        for _ in range(2):
            gate.wait(60)
            done.append(name)
            yield

    for caller, name in ("aa", "aA", "bb"):
        turns.add(caller, steps(name))
    gate.set()
    wait_for(lambda: len(done) == 6)
    turns.close()
    assert "".join(done) == "ababAA"
