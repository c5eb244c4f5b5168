"""The JSON that the page and the server exchange.

static/types.d.ts is generated from these types and from the methods of `api.Api`. After a change,
run `python scripts/review_types.py`.
"""

from typing import Literal, NotRequired, TypedDict

from ocrtrain.adapting.events import RoundDone
from ocrtrain.book.folder import Status
from ocrtrain.runtime.progress import Stage

View = Literal["todo", "done", "aside", "aligned", "slips"]
Phase = Literal["idle", "running", "stopping", "stopped", "finished", "failed"]
# Two texts, cut into pairs of pieces that correspond. The two are equal where the texts agree.
Pieces = list[tuple[str, str]]


class EntryData(TypedDict):
    """A line's status and text. For a draft, no text means whatever the model last read."""

    status: Status
    text: str | None
    # A person has dismissed the line from the Slips view.
    checked: NotRequired[bool]


class ReplacedFrom(TypedDict):
    """What is needed to undo a replacement in one line."""

    # The same for all lines that one use of Replace has changed.
    id: str
    sought: str
    new: str
    before: EntryData


class Decision(EntryData):
    """What a person wants saved for a line."""

    replaced: NotRequired[ReplacedFrom]


class SaveRequest(TypedDict):
    name: str
    entry: Decision
    # What the person saw on disk. If the disk has something else by now, nothing is saved.
    seen: EntryData


class Hint(TypedDict):
    """A remark on a part of a line's text."""

    kind: Literal["look-alike", "spelling", "new"]
    found: str
    # What to write in place of `found`. Empty if there is no suggestion.
    instead: str
    message: str


class LineData(TypedDict):
    name: str
    status: Status
    # The status that it had before it was set aside.
    was: Status
    checked: bool
    # The text on disk.
    saved: str
    # The text to show: the same, or the model's reading if the disk has none.
    text: str
    page: str
    # The doubtful characters of `text`, counted in code points.
    doubts: list[int]
    hints: list[Hint]
    # `text`, compared with a reading that contradicts it.
    other: Pieces | None


class SaveResult(TypedDict, total=False):
    """It has exactly one of these fields."""

    # The line as it was saved.
    line: LineData
    # The line as someone else has changed it meanwhile.
    theirs: LineData
    error: str


class PlaceData(TypedDict):
    # The scan's file and page number.
    source: str
    # Left, top, width and height of the line, as fractions of the page's size.
    box: tuple[float, float, float, float]


class SearchQuery(TypedDict):
    """The text is matched literally, with its letter case."""

    text: str
    whole_words: bool


class PreviewedChange(TypedDict):
    line: LineData
    # What would be saved, and how that differs from the line's text.
    entry: EntryData
    pieces: Pieces


class Reversal(TypedDict):
    """The changes that would undo a replacement."""

    sought: str
    new: str
    changes: list[PreviewedChange]
    # How many of its lines have been changed again since, and so would stay as they are.
    changed_since: int


class PaletteEntry(TypedDict):
    text: str
    # Its name in Unicode, and what transcribers call it, which may be empty.
    name: str
    plain_name: str
    pinned: bool
    # The model's alphabet lacks it.
    new: bool


class JobData(TypedDict):
    """Where a job stands that runs in the background."""

    phase: Phase
    stage: Stage | None
    # Sentences on the result, or on why there is none.
    summary: list[str]


class TrainingData(JobData):
    # Of this training and of earlier ones.
    rounds: list[RoundDone]


class BookFile(TypedDict):
    # It is served as book.FORMAT, and saved under `name`.
    format: str
    name: str


class BookData(JobData):
    # Empty until the book is written.
    files: list[BookFile]
    # A line or the model has changed since then.
    outdated: bool
    # What writes the book in a terminal. The user puts the scans in place of the word PAGES.
    command: str


class ViewCounts(TypedDict):
    todo: int
    done: int
    aligned: int
    aside: int


class FolderState(TypedDict):
    """What can change while the page is open. The page asks for it every second."""

    counts: ViewCounts
    # All lines have been read, so the counts are final.
    complete: bool
    # How many lines cannot be shown, and the first few reasons.
    left_out: int
    problems: list[str]
    # File names of the model that marks doubts, and of the one that can be downloaded.
    model: str | None
    trained: str | None
    training: TrainingData
    book: BookData


class SaveAnswer(TypedDict):
    results: list[SaveResult]
    state: FolderState


class FolderData(TypedDict):
    name: str
    # Tells this folder's unsaved text from that of other folders in the browser's storage.
    id: str
    # Most lines run down the page.
    vertical: bool
    # For the commands that the page suggests: the folder and --model, quoted for a shell.
    path: str
    model_argument: str | None
    has_tesseract: bool
    # The installed models that could be given as --model. Empty if one was given.
    languages: list[str]
    state: FolderState
