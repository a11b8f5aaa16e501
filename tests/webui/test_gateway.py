"""Which text is blamed when the worker dies."""

import asyncio
from types import SimpleNamespace

import pytest

from seqgpt.codebook.questions import Embed
from seqgpt.engine.probes import USUAL_TEXT
from seqgpt.engine.request import Reply, Request, Timing
from seqgpt.errors import InvalidInputError, NotReadyError
from seqgpt.wording.messages import WORKER_DIED
from seqgpt_supervisor.settings import Settings
from seqgpt_webui import gateway


@pytest.mark.parametrize(
    ("deaths", "sent", "is_blamed"),
    [
        ({1}, ["mine", USUAL_TEXT, "mine"], False),
        ({1, 2}, ["mine", USUAL_TEXT, USUAL_TEXT, "mine"], False),
        ({1, 3}, ["mine", USUAL_TEXT, "mine"], True),
        ({1, 2, 3}, ["mine", USUAL_TEXT, USUAL_TEXT], True),
    ],
)
def test_a_kill_while_a_new_worker_loads_is_not_the_texts(
    tmp_path, monkeypatch, deaths, sent, is_blamed
):
    seen = []

    async def infer(request, *_):
        seen.extend(request.texts)
        if len(seen) in deaths:
            raise NotReadyError(WORKER_DIED())
        return Reply("id", "model", [], Timing.of(1, 0, 0, 0))

    monkeypatch.setattr(gateway, "_DYING_S", 0)
    door = gateway.Gateway(Settings.read(home=tmp_path))
    door.worker = SimpleNamespace(infer=infer)
    asking = door.infer(Request.of(Embed(), "mine"))
    if is_blamed:
        with pytest.raises(InvalidInputError, match="died 2 times"):
            asyncio.run(asking)
    else:
        assert asyncio.run(asking).id == "id"
    assert seen == sent
