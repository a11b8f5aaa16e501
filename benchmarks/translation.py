"""Thirty sentences as one text, beside one by one through plain transformers."""

import time
from statistics import median

import transformers

import seqgpt
from benchmarks.report import spread, table
from benchmarks.workload import EN, cases
from seqgpt.loading.sources import fetch

MODEL = "google-t5/t5-small"


def run():
    openings = {
        case.text: 0 for case in cases("classify", 200, fillers=(0, 0)) if case.text.isascii()
    }
    sentences = [*list(openings)[:24], *map(str.strip, EN["fillers"])]
    folder = fetch(MODEL, "huggingface", lambda _: None)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    network = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder)

    def one_by_one(_):
        prompts = (
            tokenizer(f"translate English to German: {s}", return_tensors="pt") for s in sentences
        )
        outputs = (network.generate(**prompt, max_new_tokens=256)[0] for prompt in prompts)
        return [tokenizer.decode(output, skip_special_tokens=True) for output in outputs]

    def ours(turn):  # the line breaks at the end keep the cache out of it
        return model.translate("\n".join(sentences) + "\n" * turn, "de").text.split("\n")[:30]

    times, texts = {ours: [], one_by_one: []}, {}
    with seqgpt.load(MODEL, device="cpu") as model:
        for turn in range(3):
            for translate, taken in times.items():
                started_s = time.perf_counter()
                texts[translate] = translate(turn)
                taken.append((time.perf_counter() - started_s) * 1000)
    same = sum(a == b for a, b in zip(*texts.values(), strict=True))
    rows = [
        (f.__name__, spread(ms), f"{median(ms) / median(times[ours]):.2f}")
        for f, ms in times.items()
    ]
    table(f"30 sentences on {MODEL}; {same} came out the same", ("Way", "ms", "Times ours"), rows)
