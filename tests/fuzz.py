"""Coverage-guided fuzzing of what reads outside input. It needs `pip install atheris`.

python -m tests.fuzz labels|answers|tables -max_total_time=120
"""

import contextlib
import io
import json
import sys
import tempfile
import zipfile
from pathlib import Path
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["seqgpt", "seqgpt_webui"]):
    from seqgpt.codebook.names import split_labels
    from seqgpt.codebook.questions import Choice, Values
    from seqgpt.errors import InvalidInputError
    from seqgpt.formats.instruction import InstructionFormat
    from seqgpt.formats.seqgpt import SeqGPTFormat
    from seqgpt.tasks.reference import parse_labels
    from seqgpt_webui.files.table import Table
    from seqgpt_webui.files.xlsx_writer import write_plain

# Parsing never looks at the vocabulary.
_VOCABULARY = SimpleNamespace(frame=lambda: ((), ()))
_FORMATS = (SeqGPTFormat(_VOCABULARY, 0), InstructionFormat(_VOCABULARY, ((), ())))
_SUFFIXES = (".csv", ".txt", ".jsonl", ".tsv")
_FOLDER = tempfile.TemporaryDirectory()
_FILE = Path(_FOLDER.name) / "file"


def labels(data):
    found = split_labels(data.decode(errors="surrogateescape"))
    assert all(label and label == label.strip() for label in found)
    assert split_labels(json.dumps(found)) == found
    with contextlib.suppress(InvalidInputError):
        assert list(Choice(tuple(found)).labels) == found


def answers(data):
    typed, _, answer = data.decode(errors="replace").partition("\0")
    with contextlib.suppress(InvalidInputError):
        names = Values(tuple(typed.split(","))).fields
        for prompts in _FORMATS:
            assert set(parse_labels(SimpleNamespace(format=prompts), answer, names)) <= set(names)
            for group in prompts.group_fields(names):
                for field, start, end in prompts.parse(answer, group):
                    assert field in group
                    assert 0 <= start < end <= len(answer)
                    assert answer[start:end] == answer[start:end].strip()


def tables(data):
    """The first byte picks the file's name, or a part of a workbook that the rest replaces."""
    choice, content = (data[0] if data else 0) % (len(_SUFFIXES) + len(_PARTS)), data[1:]
    if choice < len(_SUFFIXES):
        _FILE.write_bytes(content)
    else:
        with zipfile.ZipFile(_FILE, "w") as archive:
            for number, (name, part) in enumerate(_PARTS.items(), len(_SUFFIXES)):
                archive.writestr(name, content if number == choice else part)
    with contextlib.suppress(InvalidInputError):
        table = Table.open(_FILE, "file" + _SUFFIXES[choice % len(_SUFFIXES)])
        sheet = table.sheet()
        rows = [row for _, row in table.records(sheet.layout)]
        assert {len(row) for row in rows} == {len(sheet.layout.columns)}
        assert sum(bool("".join(row).strip().encode()) for row in rows) == sheet.rows
        assert 0 <= sheet.text_column < len(sheet.layout.columns)


write_plain(_FILE, {"Sheet1": [["id", "text"], ["007", "很好"]]})
_WORKBOOK = _FILE.read_bytes()
with zipfile.ZipFile(io.BytesIO(_WORKBOOK)) as _archive:
    _PARTS = {name: _archive.read(name) for name in _archive.namelist()}
_TABLE = '报表\n\nid,text\n007,"很好,\n谢谢"\n8,no\n'
SEEDS = {
    labels: ['a, "b, c"；“d”|e'.encode(), b'["a", "b"]', b"a\nb,\n"],
    answers: ["city,人物\0city: Oslo\tLima\n人物：None\n".encode()],
    tables: [
        *(b"\0" + _TABLE.encode(name) for name in ("utf-8", "gb18030", "utf-16")),
        b"\1one line\nanother, with a comma\n",
        b'\2{"text": "a", "n": [1, {"b": 2.0}]}\n"b"\n',
        b'\3sep=\t\r\na\tb"\r\n1\t2\r\n',
        b"\0" + _WORKBOOK,
        *(bytes([n]) + part for n, part in enumerate(_PARTS.values(), len(_SUFFIXES))),
    ],
}

if __name__ == "__main__":
    target = {check.__name__: check for check in SEEDS}[sys.argv[1]]
    (corpus := Path(_FOLDER.name) / "corpus").mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), *sys.argv[2:]], target)
    atheris.Fuzz()
