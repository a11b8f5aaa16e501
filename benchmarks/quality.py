"""Accuracy on a folder of labelled sets, beside the same model left free and a zero-shot pipeline.

    python -m benchmarks.quality FOLDER [--only ag_news] [--limit 100] [--pipeline-rows 200]

It uses the running service if there is one, and loads the default model otherwise.
"""

import argparse
import time
from itertools import groupby
from pathlib import Path

import torch
import transformers

from benchmarks.report import table
from seqgpt.codebook.questions import Choice, Values
from seqgpt.errors import InvalidInputError
from seqgpt.loading.loader import load_format
from seqgpt.loading.sources import fetch
from seqgpt.tasks.plan import Reader
from seqgpt.tasks.reference import parse_labels
from seqgpt.text.spans import spans_of
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.evaluate import run_examples
from seqgpt_webui.cli.sidecars import read_sidecars
from seqgpt_webui.evaluation.dataset import read_examples
from seqgpt_webui.evaluation.known import Comparison, judge, places

PIPELINE = "facebook/bart-large-mnli"


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.quality")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", help="a set's name")
    parser.add_argument("--limit", type=int, help="rows of each set")
    parser.add_argument("--pipeline-rows", type=int, default=200, help="0 leaves the pipeline out")
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.jsonl")):
        if not arguments.only or path.stem in arguments.only:
            try:
                _measure(path, arguments)
            except InvalidInputError as error:
                print(f"\n{path.stem}: {error}")


def _measure(path, arguments):
    def read(**form):
        return read_examples(path, form, *read_sidecars(path))[1][: arguments.limit]

    settings, examples = Settings.read(), read()
    is_choice = isinstance(examples[0].question, Choice)
    ours = run_examples(settings, examples)
    rows = [(", ".join(ours.models), _score(ours.cases), f"{ours.seconds_a_row:.2f}")]
    if ours.served in ours.models:
        others = {"left free": lambda: _left_free(ours.served, examples)}
        if is_choice and examples[0].question.is_shortlisted:
            others["every label"] = lambda: run_examples(settings, read(shortlist=False)).cases
        if is_choice and arguments.pipeline_rows:
            others[PIPELINE] = lambda: _pipeline(examples[: arguments.pipeline_rows])
        for title, answer in others.items():
            started_s = time.monotonic()
            cases = answer()
            seconds = f"{(time.monotonic() - started_s) / len(cases):.2f}"
            rows.append((f"{title}, {len(cases)} rows", _score(cases), seconds))
    table(f"{path.stem}, {len(examples)} rows", ("Answered by", "Score", "Seconds a row"), rows)


def _score(cases):
    if (accuracy := judge(cases)).labels:
        return accuracy.labels.accuracy
    report = accuracy.spans
    return f"F1 {report.f1}, P {report.precision.value:.0%}, R {report.recall.value:.0%}"


def _left_free(model, examples):
    """The same prompts through transformers' greedy `generate`, and then parsed."""
    folder = fetch(model, "huggingface", lambda _: None)
    prompts = load_format(folder)
    is_seq2seq = transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder
    kind = transformers.AutoModelForSeq2SeqLM if is_seq2seq else transformers.AutoModelForCausalLM
    network = kind.from_pretrained(folder, dtype=torch.float)

    def write(batch):
        width = max(map(len, batch))
        tokens = torch.tensor([(-1,) * (width - len(prompt)) + prompt for prompt in batch])
        output = network.generate(
            tokens.clamp(min=0), attention_mask=(tokens >= 0).long(), max_new_tokens=64
        )
        return [
            prompts.vocabulary.decode(row).strip()
            for row in output[:, 0 if is_seq2seq else width :].tolist()
        ]

    given = []
    for example in examples:
        if isinstance(example.question, Values):
            groups = prompts.group_fields(example.question.fields)
            answers = write([prompts.extract(example.text, group) for group in groups])
            found = sorted(
                (field, answer[start:end])
                for group, answer in zip(groups, answers, strict=True)
                for field, start, end in prompts.parse(answer, group)
            )
            values = {
                field: [v for _, v in pairs]
                for field, pairs in groupby(found, lambda pair: pair[0])
            }
            given.append(places(spans_of(example.text, values)))
        else:
            (answer,) = write([prompts.classify(example.text, example.question.labels)])
            given.append(
                next(
                    iter(parse_labels(Reader(model, prompts, 0), answer, example.question.labels)),
                    "",
                )
            )
    return [Comparison(example.known, own) for example, own in zip(examples, given, strict=True)]


def _pipeline(examples):
    classify = transformers.pipeline(
        "zero-shot-classification", str(fetch(PIPELINE, "huggingface", print))
    )
    return [
        Comparison(e.known, classify(e.text, list(e.question.labels), batch_size=16)["labels"][0])
        for e in examples
    ]


if __name__ == "__main__":
    main()
