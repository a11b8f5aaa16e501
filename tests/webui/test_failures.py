"""A job waits out our failures, gives up a text only on proof, and runs failed rows again."""

import asyncio
import csv
from dataclasses import replace

import pytest

from seqgpt.codebook.limits import MAX_TEXT_CHARS
from seqgpt.errors import DeadlineError, ModelFailedError, NotReadyError
from seqgpt.wording import messages
from seqgpt_supervisor.rpc import WEB, WORKER
from seqgpt_webui.errors import ConflictError
from seqgpt_webui.jobs import runner as runner_module
from seqgpt_webui.jobs.summary import Summaries
from seqgpt_webui.store import results
from seqgpt_webui.store.answer_data import AnswerData
from seqgpt_webui.store.answers import Answers
from seqgpt_webui.store.results import begin_retry, next_texts, store_answers
from seqgpt_webui.workspace.review import Review
from tests.support.faults import FakeAssert
from tests.support.jobs import create, downloaded, progress, store_failed_job, wait_for_state
from tests.support.service import wait_for
from tests.support.store import OWNER, answers_of, examples_of, failed_rows, reopened
from tests.support.tables import advance, csv_rows, runner_for

MOODS = ("positive", "negative")
FAILED = ModelFailedError(messages.MODEL_FAILED(cause="KeyError"))
REVIEWS = "id,text\n" + "".join(f"{n},I love it {n}\n" for n in range(12))


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(runner_module, "_RETRY_S", 0)


def fail_when(answerer, error, condition):
    async def ask(request, ask=answerer.ask):
        if condition(request.texts):
            raise error
        return await ask(request)

    answerer.ask = ask


def fail_rows(job, answerer, is_failed, texts=1000):
    """The first texts get the model's answer, or the note of a failure."""
    for text in next_texts(job, texts):
        ask = runner_module.answer_texts(answerer, job.spec.codebook, [text])
        answers = Answers(asyncio.run(ask)[0])
        if is_failed(text):
            answers = Answers.failed(job.spec.codebook, FAILED.message)
        store_answers(job, [answers], answerer.info.name, answerer.info.identity)
    answerer.asked.clear()
    return job


@pytest.mark.parametrize(
    "error",
    [
        FAILED,
        NotReadyError(messages.WORKER_DIED()),
        NotReadyError(messages.REMOTE_DOWN(address="there", cause="HTTP 500")),
        DeadlineError(messages.DEADLINE(seconds=1)),
    ],
)
def test_while_everything_fails_a_job_waits_with_the_cause_and_blames_no_row(make, answerer, error):
    job, shown = make(REVIEWS, labels=MOODS), []
    fail_when(answerer, error, lambda _: shown.append(runner.waiting_for) or len(shown) < 50)
    runner = runner_for(job, answerer)
    while job.progress.state == "running":
        runner.store(*asyncio.run(runner.compute()))
    assert set(shown[1:49]) == {error.message}
    assert (failed_rows(job), runner.waiting_for) == (0, "")
    assert all(row[2] for row in csv_rows(job))


def test_a_slow_server_still_gets_as_many_texts_as_it_runs_at_once(make, answerer, monkeypatch):
    monkeypatch.setattr(runner_module, "_CHUNK_S", 0)
    answerer.info, sizes = replace(answerer.info, calls_at_once=4), []
    fail_when(answerer, FAILED, lambda texts: sizes.append(len(texts)))
    advance(make(REVIEWS, labels=MOODS, column="text"), answerer)
    assert sizes == [4, 4, 4]


def test_a_busy_server_never_costs_a_row(make, answerer):
    refusals = iter(range(20))
    busy = NotReadyError(messages.REMOTE_BUSY(address="there", status=429, seconds=1))
    fail_when(answerer, busy, lambda texts: "long" in texts and next(refusals, None) is not None)
    assert failed_rows(advance(make("text\nlong\n", labels=MOODS), answerer)) == 0


@pytest.mark.parametrize("content", ["id,text\n0,poison\n", f"{REVIEWS}12,poison\n13,Never again"])
def test_the_one_text_that_keeps_failing_is_given_up(make, answerer, content):
    fail_when(answerer, FAILED, lambda texts: "poison" in texts)
    job = advance(make(content, labels=MOODS, column="text"), answerer)
    ((_, text, _, _, note),) = (row for row in csv_rows(job) if not row[2])
    assert (text, failed_rows(job)) == ("poison", 1)
    assert note.startswith("This text failed 4 times, while other texts were answered.")
    begin_retry(job)
    assert (advance(job, answerer).progress.state, failed_rows(job)) == ("done", 1)


def test_questions_that_kill_the_worker_stop_their_job_and_cost_no_row(make, answerer):
    deaths, usual = [], answerer.ask

    async def ask(request):
        if request.codebook == job.spec.codebook:
            deaths.append(request)
            raise NotReadyError(messages.WORKER_BROKE_DOWN(cause="CUDA error"))
        return await usual(request)

    job, answerer.ask = make(REVIEWS, labels=MOODS), ask
    with pytest.raises(ConflictError, match="died 4 times on this job's questions"):
        advance(job, answerer)
    assert (len(deaths), job.progress.rows_done) == (5, 0)


def test_one_jobs_text_does_not_take_another_jobs_with_it(make, answerer):
    deaths, usual = [], answerer.ask

    async def ask(request):
        """All that is in flight dies with the poison."""
        before = len(deaths)
        await asyncio.sleep(0.05 if "poison" in request.texts else 0.15 * (len(request.texts) == 1))
        deaths.extend(text for text in request.texts if text == "poison")
        if len(deaths) > before:
            raise NotReadyError(messages.WORKER_DIED())
        return await usual(request)

    async def both():
        turn = asyncio.Lock()
        runners = [runner_for(job, answerer, suspects_turn=turn) for job in jobs]
        for runner, computed in zip(
            runners, await asyncio.gather(*(own.compute() for own in runners)), strict=True
        ):
            runner.store(*computed)

    answerer.ask = ask
    jobs = [make(f"text\n{text}\n", labels=MOODS) for text in ("poison", "I love it")]
    asyncio.run(both())
    assert [failed_rows(job) for job in jobs] == [1, 0]


def test_a_runner_without_patience_stops_and_has_stored_nothing(make, answerer):
    fail_when(answerer, FAILED, lambda _: True)
    job = make(REVIEWS, labels=MOODS)
    with pytest.raises(ModelFailedError):
        asyncio.run(runner_for(job, answerer, patience_s=0.2).compute())
    assert reopened(job).progress.rows_done == 0


def test_rows_are_counted_with_their_repeats_and_without_blanks(make, answerer):
    long = "a" * (MAX_TEXT_CHARS + 1)
    content = f'id,text\n1,\n2,"\u2003\f"\n3,{long}\n4,{long}\n5,"""answered"":false"\n'
    assert failed_rows(advance(make(content, labels=MOODS, column="text"), answerer)) == 2


def test_a_retry_changes_the_failed_rows_and_nothing_else(make, answerer):
    job = make(f"{REVIEWS}12,I love it 3\n13,\n", labels=MOODS, fields="city")
    fail_rows(job, answerer, lambda text: text.endswith((" 3", " 7")))
    for row in (2, 9):  # one that the model answered, and one that failed
        Review(job, OWNER).record(row, {"label": AnswerData(["negative"]), "fields": AnswerData()})
    summaries, before = Summaries(), csv_rows(job)
    corrections = examples_of(job.project)
    assert (failed_rows(job), dict(*summaries.of(job).labels.values())[""]) == (3, 3)

    begin_retry(job)
    begin_retry(job)
    after = csv_rows(advance(job, answerer))
    assert sorted(answerer.asked) == ["I love it 3", "I love it 7"]
    changed = [new for old, new in zip(before, after, strict=True) if old != new]
    assert [(row[0], row[2], row[-1]) for row in changed] == [
        ("3", "positive", ""),
        ("7", "negative", ""),
        ("12", "positive", ""),
    ]
    assert examples_of(job.project) == corrections
    assert dict(*summaries.of(job).labels.values())[""] == 1
    assert (job.progress.state, job.progress.rows_done, failed_rows(job)) == ("done", 14, 0)
    ended = job.progress
    begin_retry(job)
    assert reopened(job).progress == ended


def test_a_retry_gets_the_models_answer_under_a_correction(make, answerer):
    job = fail_rows(make("text\nI love it\nNever again\n", labels=MOODS), answerer, bool)
    Review(job, OWNER).record(2, {"label": AnswerData(["negative"])})
    begin_retry(job)
    corrected, other = answers_of(advance(job, answerer))
    assert (corrected.model["label"].label, corrected.learned) == ("positive", {})
    assert corrected.person["label"].labels == ["negative"]
    assert (other.model["label"].label, failed_rows(job)) == ("negative", 0)


def test_a_retry_that_is_killed_goes_on_and_asks_no_stored_row_twice(make, answerer, monkeypatch):
    job = fail_rows(make(REVIEWS, labels=MOODS), answerer, bool)
    begin_retry(job)
    advance(job, answerer, chunks=1)
    with monkeypatch.context() as patch:
        patch.setattr(results, "store_progress", lambda *_: 1 / 0)  # before its commit
        with pytest.raises(ZeroDivisionError):
            advance(job, answerer)
    job = reopened(job)
    assert (job.progress.state, failed_rows(job)) == ("running", 8)
    assert [bool(row[2]) for row in csv_rows(job)[1:]] == [True] * 4 + [False] * 8
    answerer.asked.clear()
    assert (failed_rows(advance(job, answerer)), len(answerer.asked)) == (0, 8)


def test_a_retry_leaves_a_cancelled_job_cancelled_and_can_be_called_off(make, answerer):
    job = fail_rows(make(REVIEWS, labels=MOODS), answerer, bool, texts=3)
    with pytest.raises(ConflictError, match="once the job has ended"):
        begin_retry(job)
    job.set_state("cancelled")
    begin_retry(job)
    now = advance(job, answerer).progress
    assert (now.state, now.rows_done, failed_rows(job)) == ("cancelled", 3, 0)

    job = fail_rows(make(REVIEWS, labels=MOODS), answerer, bool)
    begin_retry(job)
    advance(job, answerer, chunks=1).set_state("cancelled")
    assert (job.progress.state, failed_rows(job)) == ("done", 8)


@pytest.mark.slow
def test_a_retry_over_http_outlasts_a_stopped_worker_and_a_kill(own_service, tiny):
    job = store_failed_job(own_service, tiny, rows=40)
    service = own_service.up()
    service.http.headers["X-Visitor-Key"] = job["visitor_key"]
    assert progress(service, job)["rows_failed"] == 40
    service.run("stop", WORKER, program="supervisorctl")
    for _ in range(2):
        begun = service.post(f"/v1/jobs/{job['id']}/retry")
        assert (begun.status_code, begun.json()["state"]) == (200, "running")
    service.process(WEB).kill()
    service.run("start", WORKER, program="supervisorctl")
    assert wait_for_state(service, job, "done")["rows_failed"] == 0
    assert [bool(row["label"]) for row in downloaded(service, job)] == [True] * 41 + [False]
    assert service.post(f"/v1/jobs/{job['id']}/retry").json()["state"] == "done"


def test_a_poisoned_worker_is_restarted_and_the_job_loses_no_row(
    own_service, tiny_folder, tmp_path
):
    fault = FakeAssert(tmp_path, tiny_folder)
    own_service.env |= fault.env
    service = own_service.up()
    first = service.process(WORKER)
    job = create(service, f"{REVIEWS}12,I love it ~\n13,Never again".encode()).json()
    wait_for(lambda: "device-side assert" in progress(service, job)["message"])
    fault.mend()
    assert wait_for_state(service, job, "done")["rows_failed"] == 0
    assert all(row["label"] for row in downloaded(service, job))
    assert service.process(WORKER) != first


@pytest.mark.slow
def test_a_run_stops_at_a_breakdown_gets_past_its_cause_and_then_retries_it(
    own_service, tiny_folder, tmp_path
):
    fault, out = FakeAssert(tmp_path, tiny_folder), tmp_path / "out.csv"
    own_service.env |= fault.env
    (source := tmp_path / "in.csv").write_text(f"{REVIEWS}12,I love it ~\n13,Never again")

    def run():
        return own_service.run("run", source, "--labels", "positive,negative", "--out", out)

    def unlabelled():
        rows = csv.DictReader(out.read_text("utf-8-sig").splitlines())
        return [row["id"] for row in rows if not row["label"]]

    for _ in range(3):  # among others, and then twice alone
        stopped = run()
        assert (stopped.returncode, out.exists()) == (1, False)
        assert "broke down (CUDA error: device-side assert" in stopped.stderr.splitlines()[-1]
    assert "Going on after 12 rows" in stopped.stderr
    assert "Rows that failed: 1." in run().stderr
    assert unlabelled() == ["12"]
    fault.mend()
    assert "Failed rows to run again: 1." in run().stderr
    assert unlabelled() == []
    assert list((own_service.home.path / "runs").iterdir()) == []
