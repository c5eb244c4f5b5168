"""Lines come out upright and whole, however the page lies and whatever its file leaves unsaid."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ocrtrain.errors import DataError
from ocrtrain.images.cutting import cut_line, patch_of
from ocrtrain.images.loading import facts_of
from tests.data import sheets
from tests.data.sheets import (
    BASELINES,
    BOXES,
    TEXTS,
    assert_upright,
    baseline,
    coords,
    corners,
    ink,
    load,
    page_lines,
    page_xml,
    reading,
    save,
    sheet,
    turned,
    write,
)
from tests.support import SANS


def turned_files(quarters):
    size, angle = np.rot90(sheet(), quarters).shape[::-1], (90 * quarters + 179) % 360 - 179
    boxes = [sheets.bounds(turned(corners(box), quarters)) for box in BOXES]
    lines = page_lines(quarters=quarters)
    along = [baseline(turned(points, quarters)) for points in BASELINES]
    against = [baseline(turned(points[::-1], quarters)) for points in BASELINES]
    named = ["RotatedCounterclockwise", "RotatedUpsidedown", "RotatedClockwise"][quarters - 1]
    return {
        "orientation": page_xml(lines, size=size, region=f'orientation="{angle}"'),
        "readingOrientation": page_xml(
            lines, size=size, region=f'orientation="0.0" readingOrientation="{angle}"'
        ),
        "baseline": page_xml(map(str.__add__, lines, along), size=size),
        "baseline alone": page_xml(map(str.__add__, map(reading, TEXTS), along), size=size),
        "orientation against the baseline": page_xml(
            map(str.__add__, lines, against), size=size, region=f'orientation="{angle}"'
        ),
        "ALTO": sheets.alto_xml(boxes=boxes, block=f'ROTATION="{90 * quarters}"'),
        "hOCR": sheets.hocr_page(boxes=boxes, line=f"textangle {90 * quarters}"),
        "ABBYY": sheets.abbyy_xml(
            sheets.abbyy_page(boxes=boxes, size=size, text=f'orientation="{named}"')
        ),
    }


@pytest.mark.parametrize("quarters", [1, 2, 3])
@pytest.mark.parametrize("form", turned_files(1))
def test_turned_lines_come_out_upright(form, quarters, tmp_path):
    save(np.rot90(sheet(), quarters), tmp_path / "p.png")
    write(tmp_path / "p.xml", turned_files(quarters)[form])
    assert_upright(load(tmp_path))


@pytest.mark.parametrize("outlined", [True, False])
def test_a_baseline_drawn_backwards_under_upright_ink_turns_nothing(outlined, tmp_path):
    save(sheet(), tmp_path / "p.png")
    lines = page_lines() if outlined else map(reading, TEXTS)
    backwards = (baseline(points[::-1]) for points in BASELINES)
    assert_upright(load(write(tmp_path / "p.xml", page_xml(map(str.__add__, lines, backwards)))))


def test_a_slight_skew_and_a_misused_reading_direction_change_no_pixel(tmp_path):
    save(sheet(), tmp_path / "p.png")
    region = 'orientation="1.5" readingDirection="top-to-bottom"'
    assert_upright(load(write(tmp_path / "p.xml", page_xml(region=region))))


@pytest.mark.parametrize("form", ["stated", "unstated", "box"])
def test_a_column_is_turned_so_that_its_top_is_on_the_left(form, tmp_path):
    column = np.full((130, 50), 255, np.uint8)
    column[10:40, 10:40], column[50:60, 10:40], column[80:110, 10:20] = 0, 0, 0
    save(column, tmp_path / "p.png")
    if form == "box":
        write(tmp_path / "p.box", "縦 10 90 40 120 0\n書 10 55 40 85 0\nき 10 20 40 50 0\n")
    else:
        region = 'readingDirection="top-to-bottom"' * (form == "stated")
        line = coords(corners((5, 5, 45, 120))) + reading("縦書き")
        write(tmp_path / "p.xml", page_xml([line], size=(50, 130), region=region))
    loaded = load(tmp_path)
    assert loaded.texts == ["縦書き"]
    np.testing.assert_array_equal(ink(loaded.images[0]), np.rot90(ink(column)))


@pytest.mark.parametrize("pitch", [31, 50])
@pytest.mark.parametrize("described", [[1], [0, 1, 2]])
def test_a_baseline_alone_takes_its_own_line_and_none_of_its_neighbours(pitch, described, tmp_path):
    texts = ["happy young pigs", "mini union gap", "THE LAST LINE"]
    save(sheets.drawn(texts, (300, 160), pitch), tmp_path / "p.png")
    lines = [
        baseline([(22, 40 + pitch * row), (18 + sheets.FONT.getlength(text), 40 + pitch * row)])
        + reading(text)
        for row, text in enumerate(texts)
        if row in described
    ]
    write(tmp_path / "p.xml", page_xml(lines, size=(300, 160)))
    assert_upright(load(tmp_path), [texts[row] for row in described])


def with_tag(pixels, orientation, path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return save(pixels, path, exif=exif)


def stored_to_display_upright(orientation):
    image = Image.fromarray(sheet())
    image.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    return np.array(ImageOps.exif_transpose(image))


@pytest.mark.parametrize("orientation", range(2, 9))
@pytest.mark.parametrize("frame", ["stored", "displayed"])
@pytest.mark.parametrize("xml", [page_xml(), sheets.alto_xml()], ids=["sized", "unsized"])
def test_coordinates_mean_the_frame_that_they_fit(orientation, frame, xml, tmp_path):
    pixels = sheet() if frame == "stored" else stored_to_display_upright(orientation)
    with_tag(pixels, orientation, tmp_path / "p.png")
    assert_upright(load(write(tmp_path / "p.xml", xml)))


def test_lines_that_lie_sideways_in_the_stored_pixels_are_turned_by_the_tag(tmp_path):
    with_tag(np.rot90(sheet()), 6, tmp_path / "p.png")
    xml = page_xml(page_lines(quarters=1), size=(130, 300))
    assert_upright(load(write(tmp_path / "p.xml", xml)))


def test_a_page_whose_frame_nothing_decides_is_left_out(tmp_path):
    with_tag(sheets.drawn(["a"]), 3, tmp_path / "p.png")
    xml = page_xml([coords(corners((0, 0, 299, 129))) + reading("a")])
    [rejection] = load(write(tmp_path / "p.xml", xml)).corpus.rejected
    assert "nothing tells whether the coordinates obey that" in rejection.detail


@pytest.mark.parametrize("quarters", [0, 1, 2, 3])
def test_a_page_that_finereader_has_turned_is_turned_too(quarters, tmp_path):
    save(np.rot90(sheet(), quarters), tmp_path / "p.png")
    page = sheets.abbyy_page().replace("<page", '<page rotation="RotatedUpsidedown"')
    assert_upright(load(write(tmp_path / "p.xml", sheets.abbyy_xml(page))))


@pytest.mark.parametrize(
    ("scale", "dpi", "size"),
    [(254 / 150, 150, ""), (1, 150, ""), (1, 72, ""), (254 / 150, 150, 'WIDTH="300" HEIGHT="130"')],
    ids=["tenths", "pixels", "pixels and no resolution", "tenths on a page in pixels"],
)
def test_alto_without_a_unit_means_what_fits_the_ink(scale, dpi, size, tmp_path):
    save(sheet(), tmp_path / "p.tif", dpi=(dpi, dpi))
    xml = sheets.alto_xml(unit="", scale=scale).replace("<Page", f"<Page {size}")
    assert_upright(load(write(tmp_path / "p.xml", xml)))


def test_alto_without_a_unit_or_a_resolution_is_left_out_if_pixels_do_not_fit(tmp_path):
    save(sheet(), tmp_path / "p.png")
    write(tmp_path / "p.xml", sheets.alto_xml(unit="", scale=254 / 300))
    assert load(tmp_path).reasons == ["lines that do not fit their page"]


@pytest.mark.parametrize(("unit", "per_inch"), [("mm10", 254), ("inch1200", 1200)])
def test_alto_without_a_page_size_is_scaled_by_the_resolution(unit, per_inch, tmp_path):
    write(tmp_path / "p.xml", sheets.alto_xml(unit=unit, scale=per_inch / 150))
    save(sheet(), tmp_path / "p.tif", dpi=(150, 150))
    assert_upright(load(tmp_path))
    save(sheet(), tmp_path / "p.tif")
    with pytest.raises(DataError, match="gives no resolution"):
        load(tmp_path)


def test_heavy_type_in_a_tight_outline_lies_on_paper_and_keeps_its_fingerprint(tmp_path):
    page = Image.new("L", (300, 130), 230)
    ImageDraw.Draw(page).text((20, 20), "E8", 10, ImageFont.truetype(SANS, 60), stroke_width=4)
    outline = corners(sheets.bounds(np.argwhere(np.array(page) < 128)[:, ::-1]))
    save(np.array(page), tmp_path / "p.png")
    loaded = load(write(tmp_path / "p.xml", page_xml([coords(outline) + reading("E8")])))
    np.testing.assert_array_equal(ink(loaded.images[0]), ink(np.array(page)))
    assert not loaded.corpus.facts(0).light_on_dark
    patch = patch_of(np.array(page), np.array(outline, float))
    on_median = facts_of(cut_line(patch, np.empty((0, 2)), patch.median))
    assert on_median.light_on_dark
    assert loaded.corpus.facts(0).digest == on_median.digest


@pytest.mark.parametrize("outline", [BOXES[0], (12, 9, 263, 55)])
def test_light_letters_on_a_dark_band_stay_light_on_dark(outline, tmp_path):
    page = sheet().copy()
    page[12:53, 15:261] = 255 - page[12:53, 15:261]
    save(page, tmp_path / "p.png")
    loaded = load(write(tmp_path / "p.xml", page_xml([coords(corners(outline)) + reading("a")])))
    assert loaded.corpus.facts(0).light_on_dark


def test_a_sloping_hocr_baseline_levels_its_line(tmp_path):
    bar = Image.new("L", (300, 130), 255)
    ImageDraw.Draw(bar).line([(20, 40), (220, 60)], fill=0, width=6)
    save(np.array(bar), tmp_path / "p.png")
    hocr = sheets.hocr_page(["a"], [(15, 30, 225, 70)], line="baseline 0.1 -28")
    assert len(ink(load(write(tmp_path / "p.hocr", hocr)).images[0])) <= 8
