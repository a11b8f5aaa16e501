"""A workbook's zip, whose names some programs write with backslashes or in another case."""

from pathlib import Path
from typing import IO, Self
from zipfile import ZipFile


def part_key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


class Archive:
    def __init__(self, file: Path | IO[bytes]) -> None:
        self._zip = ZipFile(file)
        self._members = {part_key(m.filename): m for m in self._zip.infolist() if not m.is_dir()}
        self.names = [m.filename.replace("\\", "/").lstrip("/") for m in self._members.values()]
        self.unpacked_bytes = sum(member.file_size for member in self._zip.infolist())

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._members

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self._members[part_key(name)])

    def read(self, name: str) -> bytes:
        return self._zip.read(self._members[part_key(name)])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()
