"""Translation on the real t5-small, and the Hunyuan prompts as their model cards give them."""

import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

import seqgpt
from seqgpt.codebook.questions import Translate
from seqgpt.decoding.steps import Written
from seqgpt.formats.translation import choose_translator, language_pair
from seqgpt.loading.sources import fetch
from seqgpt.tasks.translation import passages, plan_translation, unwrapped
from tests.support.families import random_decoder

T5 = "google-t5/t5-small"


@pytest.fixture(scope="module")
def t5():
    with seqgpt.load(T5, device="cpu") as model:
        yield model


def test_a_long_text_equals_its_sentences_through_transformers_with_its_breaks(t5):
    folder = fetch(T5, "huggingface", print)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)

    def alone(sentence):
        tokens = tokenizer(f"translate English to German: {sentence}", return_tensors="pt")
        return tokenizer.decode(
            network.generate(**tokens, max_new_tokens=80)[0], skip_special_tokens=True
        )

    # More than one pass holds, so that answers of different lengths share the later ones.
    sentences = [
        f"The house on the hill has {n} windows{' and a very old door' * (n % 3)}."
        for n in range(12)
    ]

    def laid_out(parts):
        return f"{parts[0]} {parts[1]}\r\n\r\n  {' '.join(parts[2:])}\n---\n"

    result = t5.translate(laid_out(sentences), "German")
    assert (result.text, result.warnings) == (laid_out(list(map(alone, sentences))), [])
    assert "Haus" in result.text


@pytest.mark.parametrize(
    ("source", "target"), [("en", "zh"), ("de", "fr"), ("en", "Klingon"), ("en", "")]
)
def test_an_unsupported_pair_lists_the_supported_ones(t5, source, target):
    with pytest.raises(seqgpt.InvalidInputError, match="from en to de, fr, ro"):
        t5.translate("Hello.", target, source=source)


def test_seqgpt_does_not_translate(tiny):
    with pytest.raises(seqgpt.InvalidInputError, match=r"cannot translate here\. It can: classify"):
        tiny.translate("Hello.", "de")


@pytest.mark.parametrize(
    ("name", "source", "target", "instruction"),
    [
        ("tencent/Hunyuan-MT-7B", "en-US", "中文", "把下面的文本翻译成中文，不要额外解释。"),
        (
            "tencent/HY-MT1.5-1.8B",
            "zh_CN",
            "ja",
            "将以下文本翻译为日语，注意只需要输出翻译后的结果，不要额外解释：",
        ),
        (
            "hy-mt1.5-7b",
            "auto",
            "French",
            "Translate the following segment into French, without additional explanation.",
        ),
        (
            "tencent/Hy-MT2-7B",
            "auto",
            "French",
            "Translate the following text into French. Note that you should only output the "
            "translated result without any additional explanation:",
        ),
    ],
)
def test_hunyuan_prompts(name, source, target, instruction):
    translator = choose_translator("auto", name)
    pair = language_pair(Translate(target, source), translator.sources, translator.targets)
    assert translator.prompt("a {b}", *pair) == f"{instruction}\n\na {{b}}"


@pytest.mark.long
@pytest.mark.parametrize(("name", "opens_turn"), [("HY-MT1.5-1.8B", False), ("Hy-MT2-1.8B", True)])
def test_a_random_network_of_hunyuans_kind_writes_what_its_card_would(tmp_path, name, opens_turn):
    template = "<s>{{ messages[0].content }}{{ '<pad>' if add_generation_prompt else '<s>' }}"
    folder = random_decoder(tmp_path / name, "hunyuan_v1_dense", chat_template=template)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float)

    def alone(text):
        said = [
            {"role": "user", "content": choose_translator("auto", name).prompt(text, "auto", "de")}
        ]
        chat = tokenizer.apply_chat_template(said, add_generation_prompt=opens_turn)["input_ids"]
        written = network.generate(torch.tensor([chat]), max_new_tokens=48 + len(text.encode()))
        # Random weights also write the byte 0xFF. No text has it, and the engine drops it.
        never_text = tokenizer.convert_tokens_to_ids("ÿ")
        answer = [token for token in written[0, len(chat) :].tolist() if token != never_text]
        return tokenizer.decode(answer, skip_special_tokens=True).strip()

    texts = ["Hello.", "你好，世界。", "A rather longer sentence than the others are."]
    with seqgpt.load(folder, device="cpu") as model:
        assert [result.text for result in model.translate(texts, "de")] == list(map(alone, texts))


@given(
    st.lists(
        st.sampled_from(["One. ", "好。", "word ", "\n", "  ", "12", "x" * 700, "好" * 250])
    ).map("".join),
    st.booleans(),
)
def test_pieces_cover_every_letter_once_and_fit(text, joins_sentences):
    found = [text[start:end] for start, end in passages(text, joins_sentences=joins_sentences)]
    assert list(filter(str.isalpha, "".join(found))) == list(filter(str.isalpha, text))
    assert all(len(passage.encode()) <= 600 and "\n" not in passage for passage in found)


def test_an_answer_that_ran_into_the_limit_says_so():
    class Looping:
        def check_readable(self, text):
            return []

        def write(self, prompt, max_new_tokens):
            return (lambda: Written("la la", is_cut=True)), 1

    plan = plan_translation(Looping(), choose_translator("t5", ""), ("en", "de"), "Hello.")
    assert "limit of 54 tokens" in plan.merge([part() for part in plan.parts]).warnings[0]


@pytest.mark.parametrize(
    "sentences",
    [
        ["The shop closes at 5 p.m.", "Please come early."],
        ["We sell pens, paper etc.", "Prices are low."],
        ["It was made by Acme Inc.", "Delivery is free."],
        ["They moved to the U.S.", "We stayed."],
        ["Dr. Weber and J. A. Smith of the U.S. Army met at 5 p.m. on Friday, e.g. Anna too."],
    ],
)
def test_an_abbreviation_may_close_a_sentence(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in passages(text, joins_sentences=False)] == sentences


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        (
            "The parcel that you sent\r\n  has not arrived.\n\nThanks",
            "The parcel that you sent has not arrived.\n\nThanks",
        ),
        (
            "We have been waiting for nearly three weeks to hear from\nAnna.",
            "We have been waiting for nearly three weeks to hear from Anna.",
        ),
        (
            "我们上个月订购的那一批办公用品到现在还没有\n收到。",
            "我们上个月订购的那一批办公用品到现在还没有收到。",
        ),
        ("Anna Weber\n12 Main Street\nOslo", None),
        ("Please bring these things\n- a pen\n- some paper", None),
        ("apples\npears\n", None),
    ],
)
def test_only_breaks_inside_a_sentence_are_taken_out(text, joined):
    assert unwrapped(text) == (joined or text)


def test_t5_loses_no_sentence_and_says_which_letter_it_cannot_write(t5):
    closing, oil = t5.translate(
        ["The shop closes at 5 p.m. Please come early.", "Oil is expensive."], "de"
    )
    assert ("Bitte" in closing.text, closing.warnings) == (True, [])
    assert "A letter is missing" in oil.warnings[0]


def test_a_translation_that_is_much_too_short_says_so():
    class Curt:
        def check_readable(self, text):
            return []

        def write(self, prompt, max_new_tokens):
            return (lambda: Written("Es regnet.", is_cut=False)), 1

    plan = plan_translation(
        Curt(),
        choose_translator("t5", ""),
        ("en", "de"),
        "It rains so please come early and bring a coat",
    )
    assert "much shorter" in plan.merge([part() for part in plan.parts]).warnings[0]
