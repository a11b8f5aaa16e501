"""Accuracy on a folder of labelled sets, beside the same model left free and a zero-shot pipeline.

    python -m benchmarks.quality FOLDER [--only ag_news] [--limit 100] [--pipeline-rows 200]

It uses the running service if there is one, and loads the default model otherwise.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import torch
import transformers

from benchmarks.report import table
from seqgpt.errors import InvalidInputError
from seqgpt.loader import load_format
from seqgpt.sources import fetch
from seqgpt.tasks.reference import parse_labels
from seqgpt.tasks.steps import Reader
from seqgpt.text.spans import spans_of
from seqgpt_supervisor.settings import Settings
from seqgpt_webui.cli.answerer import open_answerer
from seqgpt_webui.cli.evaluate import Setup, run_setup
from seqgpt_webui.jobs.answer import Correction
from seqgpt_webui.jobs.job import Job
from seqgpt_webui.jobs.runner import Runner
from seqgpt_webui.jobs.spec import Choices, Spec
from seqgpt_webui.quality import metrics
from seqgpt_webui.quality.dataset import read_dataset
from seqgpt_webui.quality.intervals import proportion
from seqgpt_webui.quality.known import places
from seqgpt_webui.quality.learning import forget, learn
from seqgpt_webui.quality.review import Review

PIPELINE = "facebook/bart-large-mnli"
CORRECTIONS, DRAWS = 100, 5


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.quality")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", help="a set's name")
    parser.add_argument("--limit", type=int, help="rows of each set")
    parser.add_argument("--pipeline-rows", type=int, default=200, help="0 leaves the pipeline out")
    arguments = parser.parse_args()
    for path in sorted(arguments.folder.glob("*.jsonl")):
        if not arguments.only or path.stem in arguments.only:
            data = read_dataset(path)
            try:
                _measure(
                    path.stem, replace(data, examples=data.examples[: arguments.limit]), arguments
                )
            except InvalidInputError as error:
                print(f"\n{path.stem}: {error}")


def _measure(name, data, arguments):
    settings = Settings.read()
    ours = run_setup(Setup("ours", settings), data)
    rows = [(", ".join(ours.models), _score(data, ours.given), f"{ours.seconds_a_row:.2f}")]
    if ours.served in ours.models:
        others = {"left free": lambda: _left_free(ours.served, data)}
        if not data.is_extraction and len(data.names) > 32:
            others["every label"] = lambda: (
                run_setup(Setup("", settings, shortlist=False), data).given
            )
        if not data.is_extraction and arguments.pipeline_rows:
            others[PIPELINE] = lambda: _pipeline(data.examples[: arguments.pipeline_rows])
        for title, answer in others.items():
            started_s = time.monotonic()
            given = answer()
            seconds = f"{(time.monotonic() - started_s) / len(given):.2f}"
            rows.append((f"{title}, {len(given)} rows", _score(data, given), seconds))
    table(f"{name}, {len(data.examples)} rows", ("Answered by", "Score", "Seconds a row"), rows)
    if not data.is_extraction and len(data.examples) > CORRECTIONS:
        with tempfile.TemporaryDirectory() as folder, open_answerer(settings) as answerer:
            asyncio.run(_learning(name, data, Path(folder), answerer))


def _score(data, given):
    examples = data.examples[: len(given)]
    if not data.is_extraction:
        return proportion(
            sum(e.label == label for e, label in zip(examples, given, strict=True)), len(given)
        )
    report = metrics.span_report([set(example.places) for example in examples], given)
    return f"F1 {report.f1}, P {report.precision.value:.0%}, R {report.recall.value:.0%}"


def _left_free(model, data):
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
    for example in data.examples:
        if data.is_extraction:
            groups = prompts.group_fields(example.names)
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
            (answer,) = write([prompts.classify(example.text, example.names)])
            given.append(
                next(iter(parse_labels(Reader(model, prompts, 0), answer, example.names)), "")
            )
    return given


def _pipeline(examples):
    classify = transformers.pipeline(
        "zero-shot-classification", str(fetch(PIPELINE, "huggingface", print))
    )
    return [classify(e.text, list(e.names), batch_size=16)["labels"][0] for e in examples]


async def _learning(name, data, folder, answerer):
    """A real job is reviewed with the known answers. Accuracy is of the unchecked rows."""
    source = folder / "rows.jsonl"
    source.write_text("\n".join(json.dumps({"text": example.text}) for example in data.examples))
    job = Job.create(
        folder / "job", source, Spec.resolve(source, source.name, Choices(data.names)), ""
    )
    runner = Runner(job, answerer)
    while job.progress.state == "running":
        runner.store(*await runner.compute())
    review, known = Review(job), [example.label for example in data.examples]
    doubtful = [item.row for item in review.waiting("doubtful", CORRECTIONS)]
    drawn = [
        random.Random(seed).sample(range(1, len(known) + 1), CORRECTIONS) for seed in range(DRAWS)
    ]

    def errors():
        pairs = zip(job.answers(), known, strict=True)
        return [answer.labels != [label] for answer, label in pairs if not answer.correction]

    rows = []
    for title, choices in (
        (f"random rows, {DRAWS} draws", drawn),
        ("the least sure rows", [doubtful]),
    ):
        before, after, applied = [], [], 0
        for chosen in choices:
            for row in chosen:
                review.record(row, Correction([known[row - 1]]))
            before += errors()
            started_s = time.monotonic()
            applied += (await learn(job, answerer)).helped
            seconds = time.monotonic() - started_s
            after += errors()
            forget(job)
            for row in chosen:
                review.record(row, None)
        accuracies = " → ".join(f"{1 - sum(wrong) / len(wrong):.1%}" for wrong in (before, after))
        removed = f"{1 - sum(after) / sum(before):.0%}" if any(before) else "no errors"
        rows.append((title, accuracies, removed, f"{applied} of {len(choices)}", f"{seconds:.1f}"))
    table(
        f"{name}: learning from {CORRECTIONS}",
        ("Checked", "The rest", "Errors removed", "Applied", "Seconds"),
        rows,
    )


if __name__ == "__main__":
    main()
