"""Label tables and lists. They are only parsed, since a row may name any file on the machine."""

from pathlib import Path

from fuzz_targets import Target
from ocrtrain.data.listed_paths import find_root
from ocrtrain.data.readers import file_list, label_table
from ocrtrain.data.readers.interface import Candidate


def parse_table(path: Path) -> None:
    if label_table.recognises(Candidate(path)):
        list(label_table.read(path))


def parse_list(path: Path) -> None:
    names = [entry.name for entry in file_list.read(path)]
    find_root(names, path, lambda places: next((p for p in places if len(p.parts) == 6), None))


def list_seeds(_: Path) -> list[bytes]:
    return [b"My lines\n\n```\nC:\\a\\b.png\n/a/c.tif\n```\n", b"path;note\nfile://a/b.png;x\n"]


def table_seeds(_: Path) -> list[bytes]:
    return [
        b'a.png\t"a" b\n["b.png", "c.png"]\t[{"a": 1}]\n',
        b'Title,,\nid,filename,words\r\n1,a.png,"a, ""b""\nc"\r\n,,\n',
        "text;image;score\na;a.jpg;1\n".encode("utf-16"),
        b'{"file_name": "a.png", "text": "a\\u00e4", "n": [1.5]}\n',
    ]


TARGETS = [
    Target("table", "a.csv", parse_table, table_seeds),
    Target("list", "list.txt", parse_list, list_seeds),
]
