"""Every kind of question through a remote engine, whatever that can do and whatever it answers."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest import mock

import pytest

from seqgpt import Codebook
from seqgpt.backends import remote
from seqgpt.backends.remote_api import Api
from seqgpt.backends.remote_server import retry_after_s
from seqgpt.codebook.questions import Choice, Generate, Records, Translate, Values, YesNo
from seqgpt.decoding.logprobs import probability_of, shares_at
from seqgpt.engine.probes import tiny_probe
from seqgpt.engine.request import Request
from seqgpt.errors import InvalidInputError, NotReadyError
from seqgpt.formats.loose_json import entries
from seqgpt.formats.remote import as_sent, as_text
from seqgpt.loading.loader import load_engine
from seqgpt.loading.options import Options
from seqgpt.serving import worker
from seqgpt.wording import messages
from tests.support.remote import PROBABILITY, ChatServer, SeqGPTServer, connected, serving, text_in
from tests.support.service import wait_for

TOPICS = Choice(("sports", "business", "refund", "refund denied"))


def ask(model, question, text):
    return model.analyze(text, Codebook((question,)))[question.name]


def has_note(answer, phrase):
    return any(map(phrase.matches, answer.warnings))


def asking_on(server):
    """Yields a function from a question, a text and what the server answers, to our answer."""
    with connected(server) as model:

        def answered(question, text, reply):
            server.calls.clear()
            server.answer = reply if callable(reply) else lambda _: reply
            return ask(model, question, text)

        answered.server, answered.info = server, model._engine.info
        yield answered


@pytest.fixture(scope="module")
def able():
    yield from asking_on(ChatServer())


@pytest.fixture(scope="module")
def bare():
    yield from asking_on(ChatServer(structure=False, logprobs=False))


def test_keys_that_a_server_ignores_are_found_out_and_not_sent_again(able, bare):
    able(TOPICS, "Goal!", '{"answer": "sports"}')
    (call,) = able.server.calls
    schema = call["response_format"]["json_schema"]["schema"]
    assert (schema["properties"]["answer"]["enum"], call["top_logprobs"]) == ([*TOPICS.labels], 20)
    bare(TOPICS, "Goal!", "sports")
    assert not {"response_format", "logprobs"} & bare.server.calls[0].keys()
    book = Codebook((TOPICS,))
    assert (able.info.caveats(book), bare.info.caveats(book)) == ([], [messages.NO_SCORES()])
    assert tiny_probe(able.info).codebook.questions == (Generate(1),)


def test_a_server_that_refuses_keys_is_asked_for_less():
    server = ChatServer()
    server.refuse = lambda x: ("response_format" in x or x.get("top_logprobs", 0) > 5) and (400,)
    with connected(server) as model:
        api = model._engine.backend.api
        assert (api.constraint, api.top_logprobs) == (None, 5)


def test_log_probabilities_that_are_all_zero_are_none():
    server = ChatServer()
    server.answer = lambda _: [{"Hello": 1.0}]
    with connected(server) as model:
        assert not model._engine.info.has_scores


@pytest.mark.parametrize("can_stop", [True, False])
def test_a_model_that_reasons_is_stopped_or_given_room(can_stop):
    def answer(_):
        is_stopped = can_stop and server.calls[-1].get("reasoning_effort") == "none"
        return "sports" if is_stopped else "<think>Not business.</think>\nsports"

    server = ChatServer(structure=False)
    server.answer = answer
    with connected(server) as model:
        answer = ask(model, TOPICS, "Goal!")
    assert (answer.label, answer.confidence) == ("sports", pytest.approx(PROBABILITY))
    assert (server.calls[0]["max_tokens"] < 100) == can_stop


def test_scores_follow_the_alternatives_at_each_token(able):
    first = {' "ref': 0.5, ' "Sports': 0.2, ' "bus': 0.1, ' "other': 0.2}
    tokens = ['{"answer":', first, "und", {'"}': 0.6, " denied": 0.2, " now": 0.2}]
    answer = able(TOPICS, "My money!", tokens)
    assert answer.scores == pytest.approx(
        {"refund": 0.625 * 0.75, "sports": 0.25, "refund denied": 0.625 * 0.25, "business": 0.125}
    )
    assert (answer.label, answer.confidence) == ("refund", answer.scores["refund"])


def test_a_label_that_the_schema_forced_has_no_confidence(able):
    answer = able(TOPICS, "Hm", ['{"answer": "', {"sports": 0.001, "The": 0.5, "A": 0.1}, '"}'])
    assert (answer.label, answer.scores, answer.confidence) == ("sports", {}, None)


def test_a_character_that_llama_cpp_scored_by_its_last_byte_has_no_probability():
    last_byte = {"token": "?", "bytes": [145], "logprob": -0.00005}
    joined = last_byte | {"bytes": list("科".encode()), "top_logprobs": [last_byte]}
    choice = {"finish_reason": "stop", "message": {"content": "科"}}
    said = Api("m", top_logprobs=5).completion(choice | {"logprobs": {"content": [joined]}})
    assert said.tokens
    assert probability_of(said, 0, 1) is None
    assert shares_at(said, 0, "科", {"科": "科", "体": "体"}) is None


@pytest.mark.parametrize(
    ("written", "label"),
    [
        (" sports\n", "sports"),
        ("**Sports**.\nIt is about a goal.", "sports"),
        ('Answer: "refund denied"', "refund denied"),
        ('```json\n{"label": "business"}\n```', "business"),
        ("not sports", None),
        ("sport", None),
        ("sports or business", None),
        ("- sports\n- business", None),
        ('{"answer": ["sports", "business"]}', None),
        ('{"answer": "refund', None),
        ("", None),
    ],
)
def test_an_answer_is_a_label_or_gets_a_note(bare, written, label):
    answer = bare(TOPICS, "Goal!", written)
    assert (answer.label, answer.scores, answer.confidence) == (label, {}, None)
    assert has_note(answer, messages.NOT_A_LABEL) == (label is None)


def test_labels_that_differ_by_case_or_a_mark_stay_apart(bare):
    question = Choice(("US", "us", "C", "C.", "a"))
    found = [bare(question, "Hm", written).label for written in ("US", "us", "Us", "C.", "C")]
    assert found == ["US", "us", None, "C.", "C"]


def test_definitions_and_a_minimum_confidence(able, bare):
    question = Choice({"a": "a late parcel", "b": "what it costs"}, min_confidence=0.95)
    assert able(question, "Late!", '{"answer": "a late parcel"}').label is None
    kept = bare(question, "Late!", "a late parcel")
    assert (kept.label, has_note(kept, messages.CONFIDENCE_UNCHECKED)) == ("a", True)


def test_several_labels(able, bare):
    question = Choice(("food", "staff", "price"), multi_label=True, none="other")
    ticks = '{"food": "yes", "staff": "no", "price": "yes"}'
    assert able(question, "Hm", ticks).scores == pytest.approx(
        {"food": 0.9, "price": 0.9, "staff": 0.1}
    )
    assert len(able.server.calls) == 1
    odd = bare(question, "Hm", '{"Food": true, "staff": "no", "wine": "yes"}')
    assert (odd.labels, odd.confidence, len(odd.warnings)) == (["food"], None, 2)
    assert bare(question, "Hm", ticks.replace("yes", "no")).labels == ["other"]
    assert bare(question, "Hm", "I cannot say.").labels == []


def test_none_and_yes_or_no(able, bare):
    def declining(prompt):
        return "none of these" if "none of these" in prompt else "sports"

    question = Choice(("sports", "business"), none="other")
    assert (found := able(question, "Hm", declining)).label == "other"
    assert found.confidence == pytest.approx(PROBABILITY)
    assert (found := bare(question, "Hm", declining)).label == "other"
    assert (found.confidence, found.warnings) == (None, [messages.CLOSEST(label="sports")])
    assert bare(question, "Goal!", "sports").label == "sports"
    assert able(YesNo(ask="Is it late?"), "Late!", "Yes").scores["yes"] == pytest.approx(0.9)
    assert bare(YesNo(ask="Is it late?"), "Early!", "No.").label == "no"


def test_sentiments(able, bare):
    def feeling(word):
        return lambda prompt: word if "sentiment towards food" in prompt else "food"

    question = Choice(("food", "staff"), sentiment=True)
    felt = able(question, "The soup was cold.", feeling("negative")).sentiments["food"]
    assert (felt.label, felt.confidence) == ("negative", pytest.approx(PROBABILITY))
    felt = bare(question, "The soup was cold.", feeling("negative")).sentiments["food"]
    assert (felt.label, felt.confidence, felt.quote.score) == ("negative", None, None)
    lacking = bare(question, "The soup was cold.", feeling("cold"))
    assert (lacking.sentiments, has_note(lacking, messages.NO_SENTIMENT_GIVEN)) == ({}, True)


def test_a_value_is_a_piece_of_the_text_or_is_dropped_with_a_note(able, bare):
    text = "👍🏽 Anna  Weber paid $1,250.50 in OSLO on Friday, not Annabel."
    question = Values({"person": "", "city": "", "total": {"type": "money"}})
    written = json.dumps(
        {
            "person": ["Anna Weber", "Tom", "bel", ""],
            "city": "Oslo",
            "total": ["1,250.50", "Friday"],
            "colour": ["red"],
        }
    )
    for answer in (able(question, text, written), unscored := bare(question, text, written)):
        assert [s.text for s in answer.spans] == ["Anna  Weber", "$1,250.50", "OSLO"]
        assert all(text[s.start : s.end] == s.text for s in answer.spans)
        assert answer.spans[1].value == 1250.5
        for dropped in ("Tom", "bel", "Friday", "colour"):
            assert any(f"“{dropped}”" in note for note in answer.warnings)
    assert able(question, text, written).spans[0].score == pytest.approx(PROBABILITY**3)
    assert {unscored.confidence, *(span.score for span in unscored.spans)} == {None}
    assert has_note(bare(question, text, "Anna did."), messages.NO_VALUES_READ)


def test_fields_that_the_model_made_up_get_one_note(bare):
    written = json.dumps({"city": ["Oslo"], "colour": ["red", "blue"], "size": "big", "age": ""})
    answer = bare(Values(("city",)), "A big red house in Oslo.", written)
    assert [span.text for span in answer.spans] == ["Oslo"]
    assert answer.warnings == [messages.NOT_FIELDS(names="colour, size")]


def test_a_key_may_be_a_field_as_the_prompt_lists_it(bare):
    def answer(prompt):
        return json.dumps(dict.fromkeys(re.findall("^- (.*)", prompt, re.MULTILINE), "$40"))

    question = Values({"total (net)": {"type": "money", "one": True}})
    assert [span.field for span in bare(question, "It was $40.", answer).spans] == ["total (net)"]


def test_an_answer_that_could_not_be_read_leaves_the_confidence_unknown(able):
    def answer(prompt):
        return '{"person": ["Omar"]}' if "- person" in prompt else "Sorry."

    found = able(Records(("person", "city")), "Omar lives in Oslo.", answer)
    assert (found.spans[0].score, found.confidence) == (pytest.approx(PROBABILITY), None)
    assert not able(Values(("city",)), "In Oslo", "Sorry.").scored
    assert able(Values(("city",)), "In Oslo", '{"city": []}').scored
    assert not able(Values(("city",)), "In Oslo", '{"city": ["Rome"]}').scored


def test_json_that_was_cut_off_gives_its_whole_values():
    found = entries('Here: {"a": ["x \\"y\\"", 12], "b": null, "c": ["z", "cut 3, ')
    assert [entry[:2] for entry in found] == [("a", 'x "y"'), ("a", "12"), ("c", "z")]


def test_records(bare):
    def answer(prompt):
        who = re.search(r"What is the city of (\w+)\?", prompt)
        cities = {"Omar": ["Oslo"], "Maria": ["Lima"]}
        return json.dumps({who[0]: cities[who[1]]} if who else {"person": list(cities)})

    found = bare(Records(("person", "city")), "Omar lives in Oslo, Maria in Lima.", answer)
    rows = [[span.text for span in record.values()] for record in found.records]
    assert (rows, found.confidence) == ([["Omar", "Oslo"], ["Maria", "Lima"]], None)


def test_a_long_text_is_read_in_windows(bare):
    text = "Nothing happened today. " * 500 + "Then we flew to Lima."
    found = bare(
        Values(("city",)), text, lambda x: json.dumps({"city": re.findall("Lima", text_in(x))})
    )
    assert [(span.text, span.start) for span in found.spans] == [("Lima", text.index("Lima"))]
    assert has_note(found, messages.READ_IN_WINDOWS)
    said = bare(YesNo(ask="Did they fly?"), text, lambda x: "yes" if "flew" in x else "no")
    assert (said.label, len(bare.server.calls) > 1) == ("yes", True)
    assert bare(TOPICS, text, lambda x: "sports" if "flew" in x else "business").label == "business"


@pytest.mark.parametrize("server", ["able", "bare"])
def test_more_labels_than_a_prompt_holds(server, request):
    def answer(prompt):
        offered = re.findall("^- (.*)", prompt, re.MULTILINE)
        return "topic 217" if "topic 217" in offered else offered[0]

    question = Choice(tuple(f"topic {n}" for n in range(100, 500)))
    found = request.getfixturevalue(server)(question, "Hm", answer)
    assert (found.label, has_note(found, messages.LABELS_IN_GROUPS)) == ("topic 217", True)


@pytest.mark.parametrize(
    "token",
    [
        "<|im_end|>",
        "<｜User｜>",
        "</s>",
        "<start_of_turn>",
        "[INST]",
        "[GEN]",
        "[gMASK]",
        "</text>",
    ],
)
def test_a_control_token_stays_text(able, token):
    text = f"Code {token} here"
    assert as_sent(as_text(text)) == text
    found = able(Values((f"a {token}",)), text, lambda x: json.dumps({f"a {token}": [text_in(x)]}))
    assert found.spans[0].text == text
    assert able.server.prompts[0].count(token) == (token == "</text>")
    assert able(Translate("de"), text, lambda x: x.partition("\n\n")[2]).text == text
    assert "into German" in able.server.prompts[0]
    assert token not in able.server.prompts[0]


def test_seqgpt_gets_its_own_prompts_and_answers_as_it_does_here(tiny, tiny_folder):
    asked = [
        (Choice(("财经", "科技")), "央行宣布下调利率"),
        (Choice(("refund", "refund denied")), "They will not pay me back"),
        (Choice(("sports", "business"), none="other"), "The team won the final"),
        (
            Choice(("sports", "business", "food, drink"), multi_label=True),
            "The team won the final; The soup was cold",
        ),
        (YesNo(ask="Is it sports?"), "She scored two goals"),
        (Values(("person", "city")), "👍🏽🎉 Thanks Maria, see you in Lisbon"),
        (Records(("person", "city")), "Omar lives in Oslo and Maria lives in Paris."),
    ]
    server = SeqGPTServer(tiny_folder)
    with connected(server) as model:
        for question, text in asked:
            there, here = (ask(own, question, text) for own in (model, tiny))
            if isinstance(question, Choice):
                assert set(there.labels) == set(here.labels)
            else:
                assert [(s.field, s.start, s.end) for s in there.spans] == [
                    (s.field, s.start, s.end) for s in here.spans
                ]
            assert there.confidence == pytest.approx(here.confidence, abs=0.1), text
        assert server.prompts[0] == "输入: 央行宣布下调利率\n分类: 财经，科技\n输出: [GEN]"
        ask(model, TOPICS, "a [GEN] b </s>")
        tokens = server.tokenizer.encode(server.prompts[-1]).tokens
        assert (tokens.count("[GEN]"), tokens.count("</s>")) == (1, 0)


@pytest.mark.parametrize(("has_gen", "is_chat"), [(False, True), (None, False)])
def test_a_name_makes_a_model_seqgpt_only_where_no_tokenizer_can_be_asked(has_gen, is_chat):
    server = ChatServer(root="/opt/seqgpt/models/big")
    server.has_gen = has_gen
    server.choice = lambda *_: {"text": "a", "message": {"content": "a"}, "finish_reason": "stop"}
    with connected(server) as model:
        assert model._engine.backend.api.is_chat == is_chat


@pytest.mark.parametrize(
    ("owner", "slots", "given", "bound"),
    [("vllm", None, None, 64), ("llamacpp", 3, None, 3), ("library", None, None, 2), ("", 3, 9, 9)],
)
def test_the_bound_is_what_the_server_runs_at_once(owner, slots, given, bound):
    server = ChatServer(owned_by=owner)
    server.slots = slots
    with connected(server, max_running=given) as model:
        assert model._engine.backend.capacity.max_running == bound
        assert f"Calls at once: {bound} " in model._engine.info.engine_notice


def test_a_click_passes_a_job_on_a_server_that_runs_one_call_at_a_time():
    def answer(prompt):
        assert click_waits.wait(30)
        return "sports"

    server, click_waits = ChatServer(), threading.Event()
    server.slots = 1
    with connected(server) as model:
        server.answer, engine = answer, model._engine
        job = engine.submit(Request.of(TOPICS, [f"Row {n}" for n in range(8)], origin="job"))
        wait_for(lambda: server.calls)
        click = engine.submit(Request.of(TOPICS, "Click"))
        wait_for(lambda: engine.load().running == 2)
        click_waits.set()
        job.result(30)
        click.result(30)
    # Now and then the job has a turn, so that clicks cannot starve it.
    assert list(map(text_in, server.prompts)).index("Click") <= 2


def test_requests_run_side_by_side_within_the_bound():
    def answer(prompt):
        with room:  # raises for one too many
            barrier.wait(30)  # and breaks with one too few
        return "yes"

    class Room(threading.Semaphore):
        def __enter__(self):
            assert self.acquire(blocking=False)

    server, barrier, room = ChatServer(), threading.Barrier(3), Room(3)
    book = Codebook(tuple(YesNo(ask=f"Is it {n}?", name=f"q{n}") for n in range(4)))
    with connected(server, max_running=3) as model:
        server.answer = answer
        assert len(model.analyze(["a", "b", "c"], book)) == 3
    assert len(server.calls) == 12


def test_retry_after_holds_back_every_request():
    def refuse(_):
        arrivals.append(time.monotonic())
        return (429, {"Retry-After": "0.5"}) if len(arrivals) == 1 else None

    server, arrivals = ChatServer(), []
    with connected(server) as model, ThreadPoolExecutor() as pool:
        server.refuse, server.answer = refuse, lambda _: "sports"
        first = pool.submit(ask, model, TOPICS, "One")
        while not model._engine.backend._server._resume_at_s:
            time.sleep(0.01)
        assert (ask(model, TOPICS, "Two").label, first.result().label) == ("sports", "sports")
        assert min(arrivals[1:]) >= arrivals[0] + 0.5


@pytest.mark.parametrize("status", [429, 503])
def test_a_long_pause_is_obeyed_and_named(status):
    server = ChatServer()
    with connected(server) as model:
        server.refuse = lambda _: (status, {"Retry-After": "3600"})
        for text in ("One", "Two"):
            with pytest.raises(NotReadyError, match=rf"HTTP {status}\). Try again in 3\d\d\d s"):
                ask(model, TOPICS, text)
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("status", "retry_after", "pause_s"),
    [(429, "3600", 3600), (429, "1e300", 86_400), (503, "1", 1)],
)
def test_a_start_obeys_a_pause_too(monkeypatch, status, retry_after, pause_s):
    server, pauses_s = ChatServer(), []
    server.refuse = lambda _: (status, {"Retry-After": retry_after})

    def sleep(seconds):
        pauses_s.append(seconds)
        server.refuse = lambda _: None

    monkeypatch.setattr(worker, "time", mock.Mock(wraps=time, sleep=sleep))
    options = Options(engine_url=server.url, encoder="none")
    with serving(server):
        starting = worker.Worker(partial(load_engine, options))
        starting._load_model()
        starting._engine.close()
    assert pauses_s == [pytest.approx(pause_s, rel=0.01)]


def test_a_failure_that_names_a_short_pause_may_still_be_the_texts():
    """A job never suspects the texts of a request that was only told to wait."""
    server = ChatServer()
    with connected(server) as model:
        server.refuse = lambda _: (500, {"Retry-After": "0.1"})
        with pytest.raises(NotReadyError, match=r"does not serve \(HTTP 500\)"):
            ask(model, TOPICS, "One")


def test_calls_that_wait_are_not_answered_by_another_model(monkeypatch):
    def swap_models(_):
        server.model = {"id": "other"}
        wait_for(lambda: model._engine.outage)
        return "sports"

    monkeypatch.setattr(remote, "_CHECK_EVERY_S", 0.01)
    server = ChatServer()
    with connected(server, max_running=1) as model:
        server.answer = swap_models
        with pytest.raises(NotReadyError, match="no longer serves big"):
            model.analyze(["One", "Two", "Three"], Codebook((TOPICS,)))
    assert len(server.calls) == 1


def test_a_refusal_never_quotes_the_key():
    server = ChatServer()
    with connected(server, engine_key="sk-secret") as model:
        server.refuse = lambda body: "Poison" in json.dumps(body) and (400,)
        with pytest.raises(InvalidInputError, match="Bearer …") as caught:
            ask(model, TOPICS, "Poison")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        ("Wed, 21 Oct 2015 07:28:30 GMT", 30),
        ("Wednesday, 21-Oct-15 07:29:00 GMT", 60),
        ("Wed, 21 Oct 2015 07:00:00 GMT", 0),
        *((odd, 0) for odd in ("", "soon", "-5", "inf", "nan")),
    ],
)
def test_retry_after_is_seconds_or_a_date_on_the_servers_clock(value, seconds):
    assert retry_after_s({"Retry-After": value, "Date": "Wed, 21 Oct 2015 07:28:00 GMT"}) == seconds
