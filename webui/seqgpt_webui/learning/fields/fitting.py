"""Learning a question's fields, and testing each example on what was learnt without it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from seqgpt.codebook.questions import Records
from seqgpt_webui.evaluation.intervals import Floats
from seqgpt_webui.learning.curve import smaller_sizes
from seqgpt_webui.learning.fields.candidates import (
    Candidate,
    proposed,
)
from seqgpt_webui.learning.fields.document import Fields
from seqgpt_webui.learning.fields.extractor import Extractor
from seqgpt_webui.learning.fields.features import features_of
from seqgpt_webui.learning.fields.known import Known, values_in
from seqgpt_webui.learning.fields.records import leading_fields
from seqgpt_webui.learning.fields.tagger import Basis, Marked, tag, train
from seqgpt_webui.learning.fields.validation import FOLDS, CrossValidation
from seqgpt_webui.store.computed import Gain, Unfound
from seqgpt_webui.store.keys import key_of

_UNFOUND_LISTED = 20
_USUAL_SHARE = 0.8


def fit(question: Fields, examples: Sequence[Known]) -> tuple[Extractor, Gain]:
    """The examples that have the model's answer come first."""
    features = [features_of(known.document, question.locale) for known in examples]
    basis = Basis.fit([known.document for known in examples], features)
    marked, unfound = list[Marked](), list[Unfound]()
    for known, rows in zip(examples, features, strict=True):
        marked.append(_marked(question, known, basis, rows, unfound))
    examples = [
        replace(known, fields=frozenset(question.fields[at] for at in found.runs))
        for known, found in zip(examples, marked, strict=True)
    ]

    count, sizes, folds = len(examples), smaller_sizes(len(examples)), _folds(examples)
    subsets = [[at for at in range(count) if folds[at] != fold] for fold in range(FOLDS)]
    subsets += [list(range(count - size, count)) for size in sizes]
    with threadpool_limits(1), ThreadPoolExecutor(2) as threads:
        taggers = list(
            threads.map(
                lambda some: train([marked[at] for at in some], len(question.fields)), subsets
            )
        )

    def proposals(at: int, tagger: Floats) -> list[Candidate]:
        return proposed(question, examples[at].document, tag(marked[at].words, tagger))

    unseen = [proposals(at, taggers[folds[at]]) for at in range(count)]
    test = CrossValidation(question, [known for known in examples if known.of_model], unseen, folds)
    extractor = Extractor(
        basis,
        np.mean(taggers[:FOLDS], axis=0),  # as good as one more on all of them, and at no cost
        test.weights(with_model=True),
        test.weights(with_model=False),
        _absent(question, examples),
        dict.fromkeys(question.fields, "model"),
        _single(question, examples),
        leading_fields(question, [(k.document, k.data) for k in examples])
        if isinstance(question, Records)
        else [],
        unseen={key_of(k.document.text): found for k, found in zip(examples, unseen, strict=True)},
    )
    extractor, gain = test.decide(extractor)
    curve = []
    for size, tagger in zip(sizes, taggers[FOLDS:], strict=True):
        held_out = range(min(len(test.examples), count - sizes[-1]))
        curve.append(
            (size, test.accuracy_with(extractor, [proposals(at, tagger) for at in held_out]))
        )
    return extractor, replace(
        gain,
        examples=count,
        curve=[
            *curve,
            (count, gain.after if gain.helped else test.accuracy_with(extractor, unseen)),
        ],
        unfound=unfound[:_UNFOUND_LISTED],
        unfound_count=len(unfound),
    )


def _folds(examples: Sequence[Known]) -> list[int]:
    """Texts with the same letters share one, or a copy would be tested on what its twin taught."""
    letters = ["".join(filter(str.isalpha, known.document.text)).casefold() for known in examples]
    groups = {text: at for at, text in enumerate(dict.fromkeys(letters))}
    if len(groups) < FOLDS:  # one form, which differs in its figures alone
        return [at % FOLDS for at in range(len(examples))]
    return [groups[text] % FOLDS for text in letters]


def _marked(
    question: Fields, known: Known, basis: Basis, features: object, unfound: list[Unfound]
) -> Marked:
    """A value that is not in its text goes to `unfound`, and its field counts for nothing there."""
    runs = {}
    for at, (name, values) in enumerate(values_in(question, known.data).items()):
        found = {value: known.document.runs_of(question, name, value) for value in values}
        missing = [value for value, places in found.items() if not places]
        unfound += (Unfound(known.document.text[:60], name, value[:80]) for value in missing)
        if name in known.fields and not missing:
            runs[at] = [run for places in found.values() for run in places]
    return Marked(basis.words(known.document, features), runs)


def _single(question: Fields, examples: Sequence[Known]) -> list[str]:
    """Those that are said to have one value, and those that nearly always have exactly one."""
    if isinstance(question, Records):
        return []
    single = []
    for name in question.fields:
        counts = [len(k.data.values.get(name, ())) for k in examples if name in k.fields]
        is_usual = max(counts, default=0) == 1 and sum(counts) >= _USUAL_SHARE * len(counts)
        if name in question.single_fields or is_usual:
            single.append(name)
    return single


def _absent(question: Fields, examples: Sequence[Known]) -> dict[str, float]:
    """With half an example on either side, since few examples never show a share of 0."""
    given = [(known.fields, values_in(question, known.data)) for known in examples]
    shares = {}
    for name in question.fields:
        has_none = [not values[name] for fields, values in given if name in fields]
        shares[name] = (sum(has_none) + 0.5) / (len(has_none) + 1)
    return shares
