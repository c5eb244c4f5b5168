"""The text that each description of a page gives its lines."""

import logging
import re

import pytest
from PIL import Image

from ocrtrain.data.truth import count_untranscribed, true_lines, true_pages
from ocrtrain.errors import DataError, FormatError
from tests.data import sheets
from tests.data.sheets import (
    BOXES,
    FONT,
    HEIGHT,
    TEXTS,
    assert_upright,
    coords,
    corners,
    load,
    page_xml,
    reading,
    save,
    sheet,
    write,
)
from tests.support import stock


def placed(text, pattern, row=0):
    """Each match in a drawn line, with the box of its ink."""
    for match in re.finditer(pattern, text):
        origin = 20 + FONT.getlength(text[: match.start()]), 40 + 50 * row
        mask, (left, top) = FONT.getmask2(match[0], anchor="ls")
        box = mask.getbbox()
        yield match[0], [round(origin[i % 2] + (left, top)[i % 2] + box[i]) for i in range(4)]


def words_as(form, words):
    if form == "PAGE":
        parts = (f"<Word>{coords(corners(box))}{reading(word)}</Word>" for word, box in words)
        return page_xml([coords(corners(BOXES[0])) + "".join(parts)])
    if form == "hOCR":
        parts = (f"<span class=ocrx_word title='{sheets.bbox(b)}'>{w}</span>" for w, b in words)
        return sheets.hocr_page(["\n ".join(parts)])
    parts = (f'<String CONTENT="{word}" {sheets.alto_place(box)}/>' for word, box in words)
    return sheets.alto_xml(["".join(parts)])


@pytest.fixture
def page(tmp_path):
    save(sheet(), tmp_path / "p.png")
    return tmp_path / "p.xml"


@pytest.mark.parametrize("form", ["PAGE", "ALTO", "hOCR"])
@pytest.mark.parametrize("text", ["No; a [big] “ox” - 5%!", "l'eau ? oui, mi-temps."])
def test_the_gaps_between_words_give_the_spaces(form, text, page):
    assert load(write(page, words_as(form, placed(text, r"\w+|\S")))).texts == [text]


@pytest.mark.parametrize(
    ("words", "text"),
    [("to be ( or not ) , so", "to be (or not), so"), ("中文 没有 空格", "中文没有空格")],
)
def test_boxes_that_all_meet_are_spaced_by_their_words(words, text, page):
    boxes = [(word, (40 * n, 12, 40 * n + 40, 52)) for n, word in enumerate(words.split())]
    assert load(write(page, words_as("ALTO", boxes))).texts == [text]


def test_altos_own_spaces_are_obeyed(page):
    parts = '<String CONTENT="a"/><String CONTENT=";"/><SP/><String CONTENT="b"/><SP/><HYP/>'
    assert load(write(page, sheets.alto_xml([parts]))).texts == ["a; b-"]


def box_rows(texts, pattern):
    return "".join(
        f"{character} {left} {HEIGHT - bottom} {right} {HEIGHT - top} 0\n"
        for row, text in enumerate(texts)
        for character, (left, top, right, bottom) in placed(text, pattern, row)
    )


@pytest.mark.parametrize("texts", [TEXTS, ["a “new”, 11 o'clock", "so_on."], ["x", "I a m"]])
def test_a_legacy_box_file_gets_rows_and_spaces_from_its_geometry(texts, tmp_path, caplog):
    save(sheets.drawn(texts), tmp_path / "p.png")
    assert_upright(load(write(tmp_path / "p.box", box_rows(texts, r"\S"))), texts)
    assert "the gaps between their boxes do" in caplog.text


def test_a_legacy_box_file_in_reading_order_gives_right_to_left_text(page):
    rows = "א 80 90 95 110 0\nב 62 90 78 110 0\nג 30 90 45 110 0\nד 12 90 28 110 0\n"
    assert load(write(page.with_suffix(".box"), rows)).texts == ["אב גד"]


def test_a_pages_text_does_not_hide_its_box_file(page):
    write(page.with_suffix(".gt.txt"), "\n".join(TEXTS))
    write(page.with_suffix(".box"), box_rows(TEXTS, r"\S"))
    assert_upright(load(page.parent))
    assert_upright(load(page.with_suffix(".png")))
    whole_image = "".join(f"WordStr 0 0 300 130 0 #{text}\n" for text in TEXTS)
    write(page.with_suffix(".box"), whole_image)
    assert load(page.parent).reasons == ["several lines of text"]


@pytest.mark.parametrize(
    "draft",
    [reading("bv eigbt", 1), reading("", 0) + reading("bv eigbt", 1), reading("bv eigbt", 2)],
)
def test_a_reading_without_truth_at_index_0_is_a_draft(draft, page):
    first, second = (coords(corners(box)) for box in BOXES)
    write(page, page_xml([first + reading("Jurnpy", 1) + reading(TEXTS[0], 0), second + draft]))
    assert_upright(load(page), TEXTS[:1], reasons=["uncorrected draft"])
    (truth,) = true_pages(page).pages
    assert (true_lines(truth), count_untranscribed(truth)) == (TEXTS[:1], 1)


def test_index_1_throughout_is_used_with_a_warning(page, caplog):
    lines = [coords(corners(box)) + reading(t, 1) for box, t in zip(BOXES, TEXTS, strict=True)]
    assert_upright(load(write(page, page_xml(lines))))
    assert [(r.levelno, "index 0" in r.message) for r in caplog.records] == [
        (logging.WARNING, True)
    ]


def test_true_lines_follow_the_reading_order(page):
    order = '<RegionRefIndexed index="1" regionRef="a"/><RegionRefIndexed index="0" regionRef="b"/>'
    regions = (
        f'<TextRegion id="{name}"><TextLine>{reading(name)}</TextLine></TextRegion>'
        for name in "cab"
    )
    order = f"<ReadingOrder><OrderedGroup>{order}</OrderedGroup></ReadingOrder>"
    write(page, f"<PcGts><Page>{order}{''.join(regions)}</Page></PcGts>")
    (truth,) = true_pages(page.parent).pages
    assert (truth.image, true_lines(truth)) == (page.with_suffix(".png"), ["b", "a", "c"])


@pytest.mark.parametrize(
    "flags", ["-c hocr_char_boxes=1 hocr", "-c lstm_choice_mode=2 hocr", "alto"]
)
def test_tesseracts_output_for_a_multi_page_tiff(flags, tmp_path):
    texts = ["seven boats", "at anchor", "green kettle", "on a shelf"]
    first, second = (Image.fromarray(sheets.drawn(two)) for two in (texts[:2], texts[2:]))
    first.save(tmp_path / "p.tif", save_all=True, append_images=[second], dpi=(150, 150))
    stock("tesseract", tmp_path / "p.tif", tmp_path / "book", "--psm", 6, *flags.split())
    assert load(tmp_path).reasons == ["uncorrected engine output"] * 2
    loaded = load(tmp_path, accept_engine_output=True)
    assert loaded.texts == texts
    widths = [sheets.ink(sheets.drawn([text])).shape[1] for text in texts]
    assert [sheets.ink(image).shape[1] for image in loaded.images] == pytest.approx(widths, abs=1)
    assert len(set(loaded.corpus.table["page_hash"])) == 2


@pytest.mark.parametrize("second", ["scan2.png", "other.png"])
def test_alto_of_several_images_names_only_the_first(second, tmp_path):
    texts = ["on a shelf", "green"]
    save(sheet(), tmp_path / "scan1.png")
    save(sheets.drawn(texts), tmp_path / second)
    other = sheets.alto_xml([f'<String CONTENT="{text}"/>' for text in texts])
    named = "<sourceImageInformation><fileName>scan1.png</fileName></sourceImageInformation>"
    xml = sheets.alto_xml().replace("</Description>", f"{named}</Description>")
    xml = xml.replace("</Layout></alto>", other.partition("<Layout>")[2])
    write(tmp_path / "book.xml", xml)
    if second == "scan2.png":
        assert_upright(load(tmp_path), TEXTS + texts)
    else:
        assert load(tmp_path).reasons[:2] == ["image not found"] * 2


def test_one_page_of_a_multi_page_tiff_must_say_which_it_is(tmp_path):
    rest = [Image.fromarray(sheet())]
    save(sheets.drawn(["other words"]), tmp_path / "book.tif", save_all=True, append_images=rest)
    with pytest.raises(DataError, match="does not say which of the 2 pages"):
        load(write(tmp_path / "two.xml", page_xml(image="book.tif")))
    xml = sheets.alto_xml().replace("<Page", '<Page PHYSICAL_IMG_NR="2"')
    assert_upright(load(write(tmp_path / "book.xml", xml)))


@pytest.mark.parametrize(
    "end",
    [
        '"har"/><HYP CONTENT=""/>',
        '"har"/><HYP CONTENT="&#173;"/>',
        '"har"/><HYP CONTENT="175"/>',
        '"har-"/><HYP CONTENT="-"/>',
        '"har&#173;"/>',
        '"har" SUBS_TYPE="HypPart1" SUBS_CONTENT="harbour"/>',
    ],
)
def test_a_broken_word_ends_in_one_hyphen(end, page):
    parts = f'<String CONTENT="the"/><SP/><String CONTENT={end}'
    assert load(write(page, sheets.alto_xml([parts]))).texts == ["the har-"]


def with_region_text(lines, text=f"{TEXTS[0]}\n{TEXTS[1]}"):
    return page_xml(lines).replace("</TextRegion>", f"{reading(text)}</TextRegion>")


OUTLINES = [coords(corners(box)) for box in BOXES]


@pytest.mark.parametrize(
    ("lines", "order"),
    [(OUTLINES, 1), (OUTLINES[::-1], -1), ([OUTLINES[0] + reading(TEXTS[0]), OUTLINES[1]], 1)],
    ids=["no line has text", "stored bottom up", "one line has text"],
)
def test_a_regions_rows_go_to_its_lines(lines, order, page):
    assert_upright(load(write(page, with_region_text(lines))), TEXTS[::order])
    assert sorted(true_lines(true_pages(page).pages[0])) == TEXTS


@pytest.mark.parametrize(
    ("lines", "rows"),
    [([], TEXTS), (OUTLINES, [" ".join(TEXTS)]), (OUTLINES, ["Jumpy", "fog lifts by eight"])],
    ids=["no lines", "fewer rows", "other breaks"],
)
def test_a_regions_text_that_fits_no_lines_is_truth_for_the_page_only(lines, rows, page):
    write(page, with_region_text(lines, "\n".join(rows)))
    assert_upright(load(page), [], ["text on a region only"])
    (truth,) = true_pages(page).pages
    assert (true_lines(truth), count_untranscribed(truth)) == (rows, 0)


def test_a_regions_older_text_does_not_override_its_lines(page):
    lines = [OUTLINES[0] + reading(TEXTS[0]), OUTLINES[1]]
    write(page, with_region_text(lines, "Jurnpy fog lifts\nbv eigbt"))
    assert_upright(load(page), TEXTS[:1], ["empty text"])


@pytest.mark.parametrize(
    "name", ["p.pxml", "p.alto", "p.alto.xml", "p_abbyy.xml", "p.png.xml", "p.gt.page.XML"]
)
def test_a_layout_file_finds_its_image_under_the_names_that_programs_give(name, page):
    write(page.with_name(name), page_xml(image=""))
    assert_upright(load(page.parent))


def test_hocr_as_an_editor_leaves_it(page):
    edited = "<span class=ocrx_word>Jumpy</span> fog <b>li</b><ins>f</ins><del>t</del>ts"
    html = f"<!doctype html><HTML><meta charset=utf-8>{sheets.hocr_page([edited, 'by&nbsp;eight'])}"
    assert_upright(load(write(page.with_suffix(".html"), html).parent))
    with pytest.raises(FormatError, match="ends in the middle of a page"):
        load(write(page.with_suffix(".hocr"), html[:-30]))


def test_abbyy_characters_without_their_variants(page):
    variants = "<charRecVariants><charRecVariant>x</charRecVariant></charRecVariants>"
    characters = "\n".join(f"<charParams>{variants}{c}</charParams>" for c in "by eig¬")
    word = (
        "<wordRecVariants><variantText><charParams>x</charParams></variantText></wordRecVariants>"
    )
    write(page, sheets.abbyy_xml(sheets.abbyy_page([word + characters])))
    assert load(page).texts == ["by eig-"]


@pytest.mark.parametrize("images", ["frames", "numbered"])
def test_abbyy_pages_go_with_frames_or_numbered_images(images, tmp_path):
    second, pages = ["on a shelf", "green"], [sheet()]
    pages.append(sheets.drawn(second))
    if images == "frames":
        rest = [Image.fromarray(pages[1])]
        save(pages[0], tmp_path / "book.tif", save_all=True, append_images=rest)
    else:
        for number, pixels in zip((9, 10), pages, strict=True):
            save(pixels, tmp_path / "scans" / f"book_{number}.png")
    write(tmp_path / "book.xml", sheets.abbyy_xml(sheets.abbyy_page(), sheets.abbyy_page(second)))
    assert_upright(load(tmp_path), TEXTS + second)
