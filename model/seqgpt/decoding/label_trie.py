"""The probability of each label, from as few token scores as possible."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from seqgpt.decoding.steps import Ask, Scores, Steps, softmax
from seqgpt.decoding.vocabulary import END, Tokens, Vocabulary
from seqgpt.errors import InvalidInputError
from seqgpt.wording import messages

# Stands among the labels for "the list ends here". No real label is blank.
STOP = ""

# Undecided paths that ride in the prompt's own pass. With more, a second pass is cheaper.
_FIRST_PASS_PATHS = 48
# An undecided path less likely than this is not worth a pass.
_MIN_PATH_PROBABILITY = 0.02


class LabelTrie:
    """For any answer so far: the tokens that may follow, and the labels that each leaves open."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        labels: Sequence[str],
        spell: Callable[[str], list[str]],
        separators: Sequence[str],
    ) -> None:
        self._vocabulary = vocabulary
        self._labels = labels
        self._forks: dict[bytes, dict[int, set[str]]] = {}

        def written(text: str) -> bytes:  # as the tokenizer normalises it
            return vocabulary.spell(vocabulary.encode(text)).strip()

        named = [label for label in labels if label != STOP]
        owners: dict[bytes, str] = {}
        for label in named:
            if (other := owners.setdefault(written(label), label)) != label:
                raise InvalidInputError(messages.LABELS_LOOK_ALIKE(first=other, second=label))
        for label in named:
            for spelling in spell(label):
                owners.setdefault(written(spelling), label)

        endings = {END, b"\n", *(mark.encode() for mark in separators)}
        self._spellings = [(END, STOP)] if STOP in labels else []
        for name, label in owners.items():
            # In `food, drink` the comma belongs to a longer label and does not end `food`.
            longer = [other for other in owners if other.startswith(name)]
            for ending in endings:
                if not any(other.startswith(name + ending) for other in longer):
                    self._spellings += [(name + ending, label), (b" " + name + ending, label)]
        self._usual_paths = self._undecided_paths(named)[:_FIRST_PASS_PATHS]

    def weigh(self, prompt: Tokens, answer: Tokens = ()) -> Steps[dict[str, float]]:
        """Each label's probability of coming next, given that one of them does."""
        known: dict[Tokens, Scores] = {}
        wanted = self._usual_paths
        while True:
            scores = yield [Ask(prompt, answer + path, tuple(self._fork(path))) for path in wanted]
            known.update(zip(wanted, scores, strict=True))
            weights, undecided = self._spread(known)
            wanted = [path for path, (_, p) in undecided.items() if p >= _MIN_PATH_PROBABILITY]
            if not wanted:
                break
        # What is left undecided goes to its labels in proportion to what they already have.
        decided = dict(weights)
        for labels, probability in undecided.values():
            total = sum(decided[label] for label in sorted(labels))
            for label in labels:
                weights[label] += probability * (
                    decided[label] / total if total else 1 / len(labels)
                )
        return weights

    def _spread(
        self, known: dict[Tokens, Scores]
    ) -> tuple[dict[str, float], dict[Tokens, tuple[set[str], float]]]:
        """Follow the probability from the root to the labels, as far as there are scores."""
        weights = dict.fromkeys(self._labels, 0.0)
        undecided = {}
        stack: list[tuple[Tokens, float]] = [((), 1.0)]
        while stack:
            path, reach = stack.pop()
            fork = self._fork(path)
            for token, probability in softmax(known[path]).items():
                labels, longer = fork[token], (*path, token)
                if len(labels) == 1:
                    weights[next(iter(labels))] += reach * probability
                elif longer in known:
                    stack.append((longer, reach * probability))
                else:
                    undecided[longer] = (labels, reach * probability)
        return weights, undecided

    def _fork(self, path: Tokens) -> dict[int, set[str]]:
        spelled = self._vocabulary.spell(path)
        if spelled not in self._forks:
            fork = defaultdict(set)
            for spelling, label in self._spellings:
                if spelling.startswith(spelled):
                    for token in self._vocabulary.beginnings(spelling[len(spelled) :]):
                        fork[token].add(label)
            self._forks[spelled] = dict(sorted(fork.items()))
        return self._forks[spelled]

    def _undecided_paths(self, labels: Sequence[str]) -> list[Tokens]:
        """The beginnings of the labels' usual tokens that leave several labels open."""
        paths: dict[Tokens, None] = {(): None}
        for tokens in map(self._vocabulary.encode, labels):
            for size, token in enumerate(tokens):
                if len(self._fork(tokens[:size]).get(token, ())) < 2:
                    break
                paths[tokens[: size + 1]] = None
        return sorted(paths, key=len)
