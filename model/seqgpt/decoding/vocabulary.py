"""A tokenizer seen as bytes: which tokens can spell what."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from tokenizers import Encoding, Tokenizer

Tokens = tuple[int, ...]

# How an end-of-sequence token is spelled. No UTF-8 text holds this byte.
END = b"\xff"
# Bytes are searched for a number several times as fast as for other bytes.
_END_BYTE = END[0]

_BYTE_TOKEN = re.compile(r"<0x([0-9A-F]{2})>")
# It ends where the text does, or else between a word and a space if there is such a place.
_PIECE = re.compile(r"(?s).{1,4000}\Z|.{2000,4000}(?<=\S)(?= \S)|.{1,4000}")


class Vocabulary:
    """Encodes users' text as text only, and finds tokens by their bytes."""

    def __init__(self, tokenizer: Tokenizer, end_tokens: Iterable[int]) -> None:
        # A tokenizer saved after fine-tuning may remember its truncation, which would cut silently.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self._added = tokenizer.get_added_tokens_decoder()
        self.end_tokens = frozenset(end_tokens)
        names = {token.content: number for number, token in self._added.items()}
        self.unknown = names.get("<unk>", names.get("[UNK]"))
        self._control = self.end_tokens | {
            number
            for number, token in self._added.items()
            if token.special or token.content == "[GEN]"
        }

        spell = _speller(tokenizer)
        self.is_byte_level = spell is not _spell_sentencepiece
        size = max([tokenizer.get_vocab_size(), *(number + 1 for number in self._added)])
        spellings = (spell(entry or "") for entry in map(tokenizer.id_to_token, range(size)))
        self._bytes = [b"" if _END_BYTE in data else data for data in spellings]
        for number, token in self._added.items():
            self._bytes[number] = token.content.encode()
        for number in (number for number in self._control if number < size):
            self._bytes[number] = END if number in self.end_tokens else b""
        self._sorted_tokens = sorted(
            (number for number in range(size) if self._bytes[number]), key=self._bytes.__getitem__
        )
        self._sorted_bytes = [self._bytes[number] for number in self._sorted_tokens]

    def encode(self, text: str) -> Tokens:
        """Tokens for `text`, in which a literal `[GEN]` or `</s>` stays text."""
        tokens = self._encode(unicodedata.normalize("NFC", text)).ids
        if self._control.isdisjoint(tokens):
            return tuple(tokens)
        return tuple(plain for token in tokens for plain in self._as_text(token))

    def token_starts(self, text: str) -> list[int]:
        """The offset in `text` of each token that `encode` gives."""
        return [start for token, start, _ in self._placed(text) for _ in self._as_text(token)]

    def unknown_characters(self, text: str) -> str:
        """The characters of `text` that the model would see as `<unk>`."""
        if self.is_byte_level:
            return ""
        return "".join(text[a:b] for token, a, b in self._placed(text) if token == self.unknown)

    def _placed(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each token with its offsets. In pieces, since no other thread runs during one."""
        for piece in _PIECE.finditer(text):
            encoding, at = self._encode(piece[0]), piece.start()
            for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
                yield token, at + start, at + end

    def special(self, content: str) -> int | None:
        """The id of an added token such as `[GEN]`."""
        return next((n for n, token in self._added.items() if token.content == content), None)

    def swallows_space(self, token: int) -> bool:
        """Whether the tokenizer drops white space before this added token."""
        return bool(self._added[token].lstrip)

    def frame(self) -> tuple[Tokens, Tokens]:
        """The control tokens that the tokenizer puts before and after any input."""
        encoding = self._tokenizer.encode("a")
        marks = encoding.special_tokens_mask
        after = len(marks) - marks[::-1].index(0)
        return tuple(encoding.ids[: marks.index(0)]), tuple(encoding.ids[after:])

    def spell(self, tokens: Iterable[int]) -> bytes:
        # A model's output layer is often padded beyond its tokenizer.
        return b"".join(self._bytes[token] for token in tokens if token < len(self._bytes))

    def decode(self, tokens: Iterable[int]) -> str:
        return self.spell(tokens).replace(END, b"").decode(errors="replace")

    def lookup(self, data: bytes) -> list[int] | None:
        """The tokens spelled exactly `data`, or None when no token even begins with it."""
        first = last = bisect_left(self._sorted_bytes, data)
        if first == len(self._sorted_bytes) or not self._sorted_bytes[first].startswith(data):
            return None
        while last < len(self._sorted_bytes) and self._sorted_bytes[last] == data:
            last += 1
        return self._sorted_tokens[first:last]

    def beginnings(self, data: bytes) -> list[int]:
        """Every token that `data` begins with, shortest first."""
        tokens: list[int] = []
        for size in range(1, len(data) + 1):
            if (exact := self.lookup(data[:size])) is None:
                break
            tokens += exact
        return tokens

    def likely_tokens(self, data: bytes) -> Tokens:
        """How the model will probably write `data`, which may start or stop inside a character."""
        usual = self.encode(data.decode(errors="ignore"))
        if usual and data.startswith(self.spell(usual)):
            return usual
        longest = []
        while options := self.beginnings(data):
            longest.append(options[-1])
            data = data[len(self._bytes[options[-1]]) :]
        return tuple(longest)

    def _encode(self, text: str) -> Encoding:
        # Unlike encode, encode_batch releases the GIL, so a long text does not stall the model.
        return self._tokenizer.encode_batch([text], add_special_tokens=False)[0]

    def _as_text(self, token: int) -> Tokens:
        """Some vocabularies match a control token's name even in plain text; spell it out."""
        if token not in self._control or token == self.unknown:
            return (token,)
        name = self._tokenizer.id_to_token(token) or ""
        return tuple(plain for char in name for plain in self._encode(char).ids)


def _speller(tokenizer: Tokenizer) -> Callable[[str], bytes]:
    """Turns a vocabulary entry into its bytes, for byte-level BPE or for SentencePiece."""
    decoder = json.loads(tokenizer.decoder.__getstate__()) if tokenizer.decoder else {}
    if "ByteLevel" not in {step.get("type") for step in decoder.get("decoders", [decoder])}:
        return _spell_sentencepiece
    # Byte-level BPE shows printable bytes as themselves and the others as U+0100 onwards.
    hidden = [byte for byte in range(256) if byte <= 32 or 127 <= byte <= 160 or byte == 173]
    table = [*range(256), *hidden]
    return lambda entry: entry.translate(table).encode("latin-1", errors="ignore")


def _spell_sentencepiece(entry: str) -> bytes:
    if match := _BYTE_TOKEN.fullmatch(entry):
        return bytes.fromhex(match[1])
    return entry.replace("▁", " ").encode()
