"""PAGE XML, in the schema of 2019."""

import datetime

from lxml import etree

from ocrtrain.layout.page import Author, Flow, Page, Points, Region, RegionKind, TextLine
from ocrtrain.publishing.page_files.writer import (
    PageFileWriter,
    PageInBook,
    add_element,
    confidence_text,
    glyph_rotation,
    points_text,
    reading_direction,
)
from ocrtrain.version import __version__

_NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15"
_SCHEMA_LOCATION = "{http://www.w3.org/2001/XMLSchema-instance}schemaLocation"
_DIRECTIONS = {
    Flow.RIGHTWARDS: "left-to-right",
    Flow.LEFTWARDS: "right-to-left",
    Flow.DOWNWARDS: "top-to-bottom",
}
_TYPES = {
    RegionKind.TEXT: "paragraph",
    RegionKind.HEADING: "heading",
    RegionKind.NOTE: "marginalia",
}


class PageXmlWriter(PageFileWriter):
    def _describe(self, page: PageInBook) -> None:
        root = etree.Element(
            f"{{{_NAMESPACE}}}PcGts",
            {_SCHEMA_LOCATION: f"{_NAMESPACE} {_NAMESPACE}/pagecontent.xsd"},
            nsmap={None: _NAMESPACE},
        )
        _add_metadata(root, page, self._model_name)
        _add_page(root, page.page)
        self._save(root, f"{page.scan.name}.xml")


def _add_metadata(root: etree._Element, page: PageInBook, model_name: str) -> None:
    metadata = add_element(root, "Metadata")
    add_element(metadata, "Creator", f"ocrtrain {__version__}")
    now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    add_element(metadata, "Created", now)
    add_element(metadata, "LastChange", now)
    if not page.was_read:
        add_element(metadata, "Comments", "This page could not be read.")
    # As OCR-D records a step.
    step = add_element(
        metadata,
        "MetadataItem",
        type="processingStep",
        name="recognition/text-recognition",
        value="ocrtrain",
    )
    add_element(
        add_element(step, "Labels", externalId="parameters"),
        "Label",
        type="model",
        value=model_name,
    )


def _add_page(root: etree._Element, page: Page) -> None:
    element = add_element(
        root,
        "Page",
        imageFilename=page.image_name,
        imageWidth=page.size[0],
        imageHeight=page.size[1],
        imageXResolution=page.resolution,
        imageYResolution=page.resolution,
        imageResolutionUnit="PPI" if page.resolution else None,
    )
    if page.regions:
        order = add_element(add_element(element, "ReadingOrder"), "OrderedGroup", id="order")
        for index in range(len(page.regions)):
            add_element(order, "RegionRefIndexed", index=index, regionRef=f"region_{index + 1}")
    for number, region in enumerate(page.regions, 1):
        _add_region(element, region, number, page)


def _add_region(parent: etree._Element, region: Region, number: int, page: Page) -> None:
    # PAGE gives the clockwise turn that corrects the text, from -179.999 to 180 degrees.
    rotation = glyph_rotation(region.lines[0])
    element = add_element(
        parent,
        "TextRegion",
        id=f"region_{number}",
        type=_TYPES[region.kind],
        orientation=(rotation - 360 if rotation > 180 else rotation) or None,
    )
    _add_outline(element, region.box.corners(), page)
    for line_number, line in enumerate(region.lines, 1):
        _add_line(element, line, f"line_{number}_{line_number}", page)
    text = "\n".join(line.text for line in region.lines)
    add_element(add_element(element, "TextEquiv"), "Unicode", text)


def _add_line(region: etree._Element, line: TextLine, name: str, page: Page) -> None:
    element = add_element(
        region,
        "TextLine",
        id=name,
        readingDirection=_DIRECTIONS[reading_direction(line)],
        custom=f"author {{type:{line.author};}}",
    )
    _add_outline(element, line.outline, page)
    if len(line.baseline) > 1:
        add_element(element, "Baseline", points=points_text(line.baseline, page))
    for number, word in enumerate(line.words, 1):
        word_element = add_element(element, "Word", id=f"{name}_{number}")
        _add_outline(word_element, word.box.corners(), page)
        _add_text(word_element, word.text, word.confidence, line.author)
    _add_text(element, line.text, line.confidence, line.author)


def _add_outline(parent: etree._Element, outline: Points, page: Page) -> None:
    add_element(parent, "Coords", points=points_text(outline, page))


def _add_text(parent: etree._Element, text: str, confidence: float | None, author: Author) -> None:
    """As in LAREX and OCR4all, the truth has index 0 and an engine's reading has index 1."""
    is_reading = author is Author.ENGINE
    stated = confidence_text(confidence) if is_reading and confidence is not None else None
    add_element(
        add_element(parent, "TextEquiv", index=int(is_reading), conf=stated), "Unicode", text
    )
