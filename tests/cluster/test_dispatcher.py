"""The queue in front of the replicas, on real engines in this process, and their placement."""

import asyncio
from contextlib import closing
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import pytest

from seqgpt.codebook.questions import Choice
from seqgpt.engine.request import Request
from seqgpt.errors import QueueFullError
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.serving.cluster.dispatcher import Dispatcher
from seqgpt.serving.cluster.options import ClusterOptions, Share, choose_share

TASK = Choice(("positive", "negative"))
TEXTS = tuple(f"Great service {n} {'slow ' * 40}" for n in range(200))
JOB = Request.of(TASK, TEXTS, origin="job", use_cache=False)


@pytest.fixture(scope="module")
def engines(tiny_folder):
    options = Options(str(tiny_folder), device="cpu", threads=1)
    with closing(load_engine(options)) as first, closing(load_engine(options)) as second:
        yield first, second


def dispatcher(engines, sent, max_queue=64):
    turns = cycle(engines)

    async def ask(batch):
        sent.append(batch)
        return await asyncio.wrap_future(next(turns).submit(batch))

    return Dispatcher(ask, engines[0].info.name, len(engines), max_queue)


@pytest.mark.long
def test_each_text_is_sent_once_and_a_click_overtakes_a_job(engines):
    sent, request = [], replace(JOB, texts=(*TEXTS, TEXTS[0], " "))

    async def main():
        queue = dispatcher(engines, sent)
        job = queue.submit(request, "job")
        await asyncio.sleep(0.01)
        await asyncio.wrap_future(queue.submit(Request.of(TASK, "I love it"), "click"))
        assert not job.done()
        return (await asyncio.wrap_future(job)).reply

    reply, alone = asyncio.run(main()), engines[0].submit(request).result().reply
    batchs = [batch.texts for batch in sent if batch.origin == "job"]
    assert len(batchs) >= 4
    assert sorted(text for batch in batchs for text in batch) == sorted({*request.texts})
    assert (reply.id, reply.model) == ("job", alone.model)
    for given, expected in zip(reply.answers, alone.answers, strict=True):
        assert given.scores == pytest.approx(expected.scores, abs=1e-4)
        assert given.warnings == expected.warnings


def test_the_queue_is_bounded_and_a_caller_who_left_frees_it(engines):
    sent = []

    async def main():
        queue = dispatcher(engines, sent, max_queue=1)
        first = queue.submit(JOB, "first")
        with pytest.raises(QueueFullError):
            queue.submit(JOB, "second")
        await asyncio.sleep(0.01)
        first.cancel()
        await asyncio.wrap_future(queue.submit(replace(JOB, texts=("a",)), "third"))
        while any(engine.load().running for engine in engines):
            await asyncio.sleep(0.01)

    asyncio.run(main())
    assert sum(len(batch.texts) for batch in sent) < len(TEXTS)


CPUS = [{"CPU": 8}, {"CPU": 8}]
GPUS = [{"CPU": 16, "GPU": 2}, {"CPU": 0}]


@pytest.mark.parametrize(
    ("nodes", "replicas", "gpus", "options", "share", "room"),
    [
        (CPUS, 2, None, {}, Share(8, 0), 2),
        (CPUS, 3, None, {}, Share(4, 0), 4),
        (CPUS, 20, None, {}, Share(1, 0), 16),
        (CPUS, 2, None, {"threads": 3}, Share(3, 0), 4),
        (CPUS, 2, None, {"device": "cuda"}, Share(1, 1), 0),
        (GPUS, 2, None, {}, Share(1, 1), 2),
        (GPUS, 5, None, {}, Share(1, 0.3333), 6),
        (GPUS, 5, 0.4, {}, Share(1, 0.4), 4),
        (GPUS, 2, None, {"device": "cpu"}, Share(8, 0), 2),
    ],
)
def test_what_a_replica_gets(nodes, replicas, gpus, options, share, room):
    cluster = ClusterOptions("app", None, Path(), replicas, gpus, 30)
    assert choose_share(nodes, cluster, Options(**options)) == share
    assert share.fits(nodes) == room
