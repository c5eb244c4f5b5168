"""ALTO 4.3."""

from lxml import etree

from ocrtrain.layout.page import Author, Box, Flow, Page, RegionKind, TextLine
from ocrtrain.publishing.broken_words import ends_in_hyphen
from ocrtrain.publishing.page_files.hyphenation import BrokenWordFinder, WholeWords
from ocrtrain.publishing.page_files.writer import (
    PageFileWriter,
    PageInBook,
    add_element,
    confidence_text,
    glyph_rotation,
    points_text,
    reading_direction,
)
from ocrtrain.publishing.writer import follows
from ocrtrain.version import __version__

_NAMESPACE = "http://www.loc.gov/standards/alto/ns-v4#"
_SCHEMA = "http://www.loc.gov/standards/alto/v4/alto-4-3.xsd"
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
_DIRECTIONS = {Flow.RIGHTWARDS: "ltr", Flow.LEFTWARDS: "rtl", Flow.DOWNWARDS: "ttb"}
# The labels of SegmOnto, which eScriptorium knows.
_ZONES = {
    RegionKind.TEXT: "MainZone",
    RegionKind.HEADING: "MainZone:heading",
    RegionKind.NOTE: "MarginTextZone",
}


class AltoWriter(PageFileWriter):
    def _begin(self) -> None:
        super()._begin()
        self._broken_words = BrokenWordFinder()
        # A page waits for the next, which may have the rest of its last word.
        self._waiting: tuple[PageInBook, WholeWords] | None = None

    def _describe(self, page: PageInBook) -> None:
        last = self._waiting[0].scan if self._waiting else None
        whole_words = self._broken_words.add(page.page, follows_last=follows(page.scan, last))
        self._write_waiting_page()
        self._waiting = page, whole_words

    def _finish(self) -> None:
        self._broken_words.add(Page(size=(0, 0)), follows_last=False)
        self._write_waiting_page()

    def _write_waiting_page(self) -> None:
        if self._waiting:
            page, whole_words = self._waiting
            self._save(_document(page, whole_words, self._model_name), f"{page.scan.name}.xml")


def _document(page: PageInBook, whole_words: WholeWords, model_name: str) -> etree._Element:
    root = etree.Element(
        f"{{{_NAMESPACE}}}alto",
        {_SCHEMA_LOCATION: f"{_NAMESPACE} {_SCHEMA}", "SCHEMAVERSION": "4.3"},
        nsmap={None: _NAMESPACE},
    )
    _add_description(root, page.page, model_name)
    tags = add_element(root, "Tags")
    for kind, label in _ZONES.items():
        add_element(tags, "OtherTag", ID=f"zone_{kind}", LABEL=label)
    for author in Author:
        add_element(tags, "RoleTag", ID=f"author_{author}", TYPE="author", LABEL=author)
    if regions := page.page.regions:
        order = add_element(add_element(root, "ReadingOrder"), "OrderedGroup", ID="order")
        for number in range(1, len(regions) + 1):
            add_element(order, "ElementRef", ID=f"order_{number}", REF=f"block_{number}")
    width, height = page.page.size
    element = add_element(
        add_element(root, "Layout"),
        "Page",
        ID=f"page_{page.number}",
        PHYSICAL_IMG_NR=page.number,
        WIDTH=width,
        HEIGHT=height,
        QUALITY=None if page.was_read else "Damaged",
    )
    space = add_element(element, "PrintSpace", **_place(Box(0, 0, width, height)))
    _add_blocks(space, page.page, whole_words)
    return root


def _add_description(root: etree._Element, page: Page, model_name: str) -> None:
    description = add_element(root, "Description")
    add_element(description, "MeasurementUnit", "pixel")
    add_element(add_element(description, "sourceImageInformation"), "fileName", page.image_name)
    step = add_element(description, "Processing", ID="recognition")
    add_element(step, "processingCategory", "contentGeneration")
    add_element(step, "processingStepSettings", f"model: {model_name}")
    software = add_element(step, "processingSoftware")
    add_element(software, "softwareName", "ocrtrain")
    add_element(software, "softwareVersion", __version__)


def _add_blocks(space: etree._Element, page: Page, whole_words: WholeWords) -> None:
    for number, region in enumerate(page.regions, 1):
        block = add_element(
            space,
            "TextBlock",
            ID=f"block_{number}",
            **_place(region.box),
            ROTATION=glyph_rotation(region.lines[0]) or None,
            TAGREFS=f"zone_{region.kind}",
        )
        for line_number, line in enumerate(region.lines, 1):
            element = add_element(
                block,
                "TextLine",
                ID=f"line_{number}_{line_number}",
                **_place(line.box),
                BASELINE=points_text(line.baseline, page) or None,
                BASEDIRECTION=_DIRECTIONS[reading_direction(line)],
                # The correction status.
                CS="false" if line.author is Author.ENGINE else "true",
                TAGREFS=f"author_{line.author}",
            )
            outline = points_text(line.outline, page)
            add_element(add_element(element, "Shape"), "Polygon", POINTS=outline)
            _add_words(element, line, whole_words)


def _add_words(element: etree._Element, line: TextLine, whole_words: WholeWords) -> None:
    strings = []
    for number, word in enumerate(line.words, 1):
        string = add_element(
            element,
            "String",
            ID=f"{element.get('ID')}_{number}",
            **_place(word.box),
            CONTENT=word.text,
            WC=confidence_text(word.confidence) if line.author is Author.ENGINE else None,
        )
        strings.append(string)
        if word.space_after and number < len(line.words):
            add_element(element, "SP")
    if whole := whole_words.at_start.get(line):
        strings[0].attrib.update({"SUBS_TYPE": "HypPart2", "SUBS_CONTENT": whole})
    if whole := whole_words.at_end.get(line):
        strings[-1].attrib.update({"SUBS_TYPE": "HypPart1", "SUBS_CONTENT": whole})
    if ends_in_hyphen(last := line.words[-1].text):
        strings[-1].set("CONTENT", last[:-1])
        add_element(element, "HYP", CONTENT=last[-1])


def _place(box: Box) -> dict[str, int]:
    return {"HPOS": box.left, "VPOS": box.top, "WIDTH": box.width, "HEIGHT": box.height}
