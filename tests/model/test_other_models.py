"""Real trained models other than SeqGPT. They are downloaded on first use."""

import pytest
import torch
import transformers

import seqgpt
from seqgpt.loading.loader import load_engine, load_format
from seqgpt.loading.options import DEFAULT_ENCODER, FALLBACK_MODEL, Options
from seqgpt.loading.sources import fetch

pytestmark = pytest.mark.outside

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = [
    "What is the capital of France?",
    "Name a colour.",
    "Say why the sky is blue, in a line.",
]


@pytest.fixture(scope="module")
def flan():
    with seqgpt.load(FALLBACK_MODEL, device="cpu") as model:
        yield model


def test_flan_classifies_english(flan):
    texts = ["The striker scored twice in the final.", "Shares fell as profits missed forecasts."]
    results = flan.classify(texts, ["business", "sports", "health"])
    assert [result.label for result in results] == ["sports", "business"]
    assert flan.classify(texts[0], ["cooking", "sports"], multi_label=True).labels == ["sports"]


def test_flan_extracts_english_with_offsets_after_emoji(flan):
    result = flan.extract("👍🏽🎉 Thanks Maria, see you in Lisbon", ["city", "price"])
    assert [(s.field, s.start, s.end) for s in result.spans] == [("city", 29, 35)]


@pytest.mark.parametrize(
    ("text", "labels"),
    [("苹果公司发布iPhone", ["a", "b"]), ("👍🎉", ["a", "b"]), ("Fine.", ["财经", "科技"])],
)
def test_what_flan_cannot_read_is_refused(flan, text, labels):
    with pytest.raises(seqgpt.InvalidInputError, match="cannot read"):
        flan.extract(text, labels)


def test_the_encoder_classifies_what_flan_cannot_read_and_says_so(flan):
    chinese, english = flan.classify(
        ["苹果公司发布iPhone", "Shares fell."], ["finance", "technology"]
    )
    assert (chinese.label, chinese.model, english.model) == (
        "technology",
        DEFAULT_ENCODER,
        flan.name,
    )
    assert "cannot read this" in chinese.warnings[0]
    assert flan.classify("苹果公司发布iPhone", ["财经", "科技"]).label == "科技"


def test_without_an_encoder_the_refusal_stands():
    with (
        seqgpt.load("google/flan-t5-small", encoder="none") as model,
        pytest.raises(seqgpt.InvalidInputError, match="cannot read"),
    ):
        model.classify("苹果公司发布iPhone", ["财经", "科技"])


def test_many_labels_are_shortlisted(flan):
    labels = [*(f"form {n}" for n in range(60)), "lost card", "weather"]
    result = flan.classify("I cannot find my bank card anywhere.", labels)
    assert (result.label, len(result.scores)) == ("lost card", 62)
    assert sum(result.scores.values()) == pytest.approx(1)
    assert "12 of 62 labels" in result.warnings[0]


def test_a_few_unknown_letters_get_a_warning(flan):
    text = "We had a wonderful dinner at 好 last night, and will surely come back."
    assert "好" in flan.classify(text, ["positive", "negative"]).warnings[0]


def test_a_control_token_in_the_text_stays_text_for_sentencepiece():
    vocabulary = load_format(fetch(FALLBACK_MODEL, "huggingface", print)).vocabulary
    tokens = vocabulary.encode("a </s> b <extra_id_0> <pad>")
    assert {0, 1, vocabulary.special("<extra_id_0>")}.isdisjoint(tokens)


def test_batched_seq2seq_generation_equals_transformers(flan):
    folder = fetch(FALLBACK_MODEL, "huggingface", print)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)
    expected = [
        tokenizer.decode(
            network.generate(**tokenizer(p, return_tensors="pt"), max_new_tokens=12)[0],
            skip_special_tokens=True,
        )
        for p in PROMPTS
    ]
    assert [result.text for result in flan.generate(PROMPTS, max_new_tokens=12)] == expected


@pytest.fixture(scope="module")
def smol():
    with seqgpt.load(CHAT_MODEL, device="cpu") as model:
        assert model._engine.info.backend == "tuned"
        yield model


def test_real_llama_weights_answer_alike_on_both_backends(smol):
    texts = ["Maria flew to Lisbon on Friday.", "Shares fell."]
    with seqgpt.Model(load_engine(Options(CHAT_MODEL, device="cpu", backend="plain"))) as plain:
        labelled, found = (
            zip(*(getattr(m, task)(texts, names) for m in (smol, plain)), strict=True)
            for task, names in (("classify", "travel, trade, sports"), ("extract", "person, city"))
        )
    for ours, theirs in labelled:
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-3)
    spans = [[(s.field, s.start, s.end) for s in result.spans] for pair in found for result in pair]
    assert spans[0]
    assert spans[::2] == spans[1::2]


def test_batched_chat_generation_equals_transformers(smol):
    folder = fetch(CHAT_MODEL, "huggingface", print)
    chat = transformers.pipeline("text-generation", str(folder), dtype=torch.float, device="cpu")
    expected = [
        chat([{"role": "user", "content": p}], max_new_tokens=10, do_sample=False)[0]
        for p in PROMPTS
    ]
    actual = [result.text for result in smol.generate(PROMPTS, max_new_tokens=10)]
    assert actual == [reply["generated_text"][-1]["content"].strip() for reply in expected]


def test_the_encoder_reads_a_long_text_to_its_end_and_says_so(flan):
    result = flan.classify("今天下雨了。" * 30 + "球队赢得了足球比赛。" * 100, ["天气", "足球"])
    assert (result.label, "parts" in result.warnings[1]) == ("足球", True)
