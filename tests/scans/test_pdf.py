import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from ocrtrain.errors import DataError, FormatError
from ocrtrain.scans.pages import list_pages
from tests.scans.making import (
    TEXTS,
    encoded,
    group_4,
    image_object,
    jbig2,
    noise,
    placed,
    stream,
    typeset,
    write_pdf,
)

GREY, COLOUR = noise(), noise(61, 43, 3)
INK = GREY > 128
BILEVEL = np.where(INK, 0, 255)
JPEG = encoded(GREY, "JPEG")
# Of those pixels at 300 dpi.
SIZE = 10.32, 14.64
WHOLE = placed(0, *SIZE)
FAX = "/DecodeParms <</K -1 /Columns 43>>"


def only_page(path):
    [page] = list_pages(path)
    return page.load()


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        (image_object(GREY), GREY),
        (image_object(COLOUR), COLOUR),
        (image_object(GREY, "DCTDecode", JPEG), np.asarray(Image.open(io.BytesIO(JPEG)))),
        (image_object(COLOUR, "JPXDecode", encoded(COLOUR, "JPEG2000")), COLOUR),
        (image_object(INK, f"CCITTFaxDecode {FAX}", group_4(INK)), BILEVEL),
        (image_object(INK, "JBIG2Decode", jbig2(INK)), BILEVEL),
        (image_object(INK, "JBIG2Decode", jbig2(INK), "/ImageMask true"), BILEVEL),
    ],
    ids=["grey", "colour", "jpeg", "jpeg 2000", "ccitt", "jbig2", "stencil"],
)
def test_a_scan_gives_its_own_pixels_in_every_compression(image, expected, tmp_path):
    page = only_page(write_pdf(tmp_path / "a.pdf", SIZE, [WHOLE], [image]))
    np.testing.assert_array_equal(page.pixels, expected)
    assert page.resolution == 300


@settings(max_examples=60)
@given(
    height=st.integers(20, 300),
    width=st.integers(20, 300),
    dpi=st.sampled_from([1, 72, 96, 100, 137, 300, 600]),
    turns=st.integers(0, 3),
)
def test_any_size_resolution_and_turn(height, width, dpi, turns, tmp_path):
    pixels, size = noise(height, width), (round(width * 72 / dpi, 4), round(height * 72 / dpi, 4))
    contents, objects = [placed(0, *size)], [image_object(pixels)]
    page = only_page(
        write_pdf(tmp_path / "a.pdf", size, contents, objects, f"/Rotate {90 * turns}")
    )
    np.testing.assert_array_equal(page.pixels, np.rot90(pixels, -turns))
    assert page.resolution == (dpi if dpi > 100 else None)


@pytest.mark.parametrize(
    ("size", "content", "objects", "entries", "expected"),
    [
        (SIZE[::-1], "0 10.32 -14.64 0 14.64 0 cm /X0 Do", [], "", np.rot90(GREY)),
        (
            SIZE,
            placed(1, 10.32, 4.8, 0, 9.84) + placed(2, 10.32, 9.84),
            [image_object(GREY[:20]), image_object(GREY[20:])],
            "",
            GREY,
        ),
        (
            SIZE,
            "2 0 0 2 0 0 cm /X1 Do",
            [stream("/Subtype /Form /BBox [0 0 99 99] /Matrix [.5 0 0 .5 0 0]", WHOLE.encode())],
            "",
            GREY,
        ),
        (SIZE, WHOLE, [], "/CropBox [2.4 2.4 10.32 14.64]", GREY[:-10, 10:]),
        (
            (12.77, 17.01),
            placed(0, *SIZE, 1.25, 1.13),
            [],
            "",
            np.pad(GREY, 5, constant_values=255),
        ),
        (SIZE, WHOLE + "BT /F 4 Tf 3 Tr 1 1 Td (OCR) Tj ET", [], "", GREY),
        (
            SIZE,
            placed(1, *SIZE) + placed(2, *SIZE),
            [
                image_object(np.full((20, 14), 255, np.uint8)),
                image_object(INK, "JBIG2Decode", jbig2(INK), "/ImageMask true"),
            ],
            "",
            BILEVEL,
        ),
        (
            SIZE,
            placed(1, *SIZE) + placed(2, *SIZE),
            [
                image_object(np.full((20, 14), 255, np.uint8)),
                image_object(
                    np.zeros((20, 14), np.uint8),
                    entries="/ColorSpace /DeviceGray /BitsPerComponent 8 /Mask 6 0 R",
                ),
                image_object(INK, "JBIG2Decode", jbig2(INK), "/ImageMask true"),
            ],
            "",
            None,
        ),
    ],
    ids=["on its side", "strips", "form", "cropped", "margins", "hidden text", "layers", "mask"],
)
def test_images_however_they_are_placed(size, content, objects, entries, expected, tmp_path):
    path = write_pdf(tmp_path / "a.pdf", size, [content], [image_object(GREY), *objects], entries)
    page = only_page(path)
    assert page.resolution == pytest.approx(300, abs=6)
    if expected is None:  # The mask's own size is not known, but its detail is kept.
        assert page.pixels.std() > 60
    else:
        np.testing.assert_array_equal(page.pixels, expected)


@pytest.mark.parametrize("background", ["", placed(0, 220, 80), placed(0, 4, 6, 200, 5)])
def test_a_born_digital_page_is_drawn_at_300_dpi_and_has_its_text(background, tmp_path):
    pale = image_object(np.full((60, 40), 240, np.uint8))
    path = write_pdf(tmp_path / "a.pdf", (220, 80), [background + typeset(TEXTS)], [pale])
    [page] = list_pages(path)
    pixels, resolution = page.load()
    assert (pixels.shape, resolution, pixels.min()) == ((333, 917), 300, 0)
    assert page.text_layer().splitlines() == TEXTS


def test_a_text_layer_keeps_its_line_end_hyphens(tmp_path):
    texts = ["a word that is bro-", "ken in two"]
    [page] = list_pages(write_pdf(tmp_path / "a.pdf", (220, 80), [typeset(texts, mode=3)]))
    assert page.text_layer().splitlines() == texts


def test_a_fax_gets_square_pixels(tmp_path):
    size = 43 * 72 / 204, 61 * 72 / 102
    page = only_page(write_pdf(tmp_path / "a.pdf", size, [placed(0, *size)], [image_object(GREY)]))
    assert (page.pixels.shape, page.resolution) == ((122, 43), 204)


def test_pages_load_from_many_threads(tmp_path):
    images = [noise(seed=seed) for seed in range(24)]
    contents = [placed(number, *SIZE) for number in range(24)]
    path = write_pdf(tmp_path / "a.pdf", SIZE, contents, list(map(image_object, images)))
    with ThreadPoolExecutor(8) as pool:
        loaded = list(pool.map(lambda page: page.load().pixels, list_pages(path)))
    np.testing.assert_array_equal(loaded, images)


def test_an_encrypted_pdf_is_named_as_such(tmp_path):
    lock = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <{'12' * 32}> /U <{'34' * 32}>>>"
    with pytest.raises(FormatError, match=r"a\.pdf: this PDF is encrypted.*password"):
        list_pages(write_pdf(tmp_path / "a.pdf", SIZE, [""], trailer=lock))


@pytest.mark.parametrize("data", [b"", b"%PDF-1.5\n1 0 obj\n<<", b"<html>Not found</html>"])
def test_a_damaged_pdf_is_named_as_such(data, tmp_path):
    (tmp_path / "a.pdf").write_bytes(data)
    with pytest.raises(FormatError, match=r"a\.pdf: this PDF is damaged"):
        list_pages(tmp_path / "a.pdf")


def test_a_bad_page_fails_alone(tmp_path):
    huge = image_object(np.broadcast_to(np.uint8(0), (40_000, 40_000)), data=b"")
    objects = [image_object(GREY), image_object(GREY, "DCTDecode", b"no JPEG"), huge]
    contents = [placed(number, *SIZE) for number in (1, 2, 0)]
    damaged, oversized, sound = list_pages(write_pdf(tmp_path / "a.pdf", SIZE, contents, objects))
    with pytest.raises(FormatError, match=r"a\.pdf, page 1: this page is damaged"):
        damaged.load()
    with pytest.raises(DataError, match="page 2: 40000 x 40000 is over the limit"):
        oversized.load()
    np.testing.assert_array_equal(sound.load().pixels, GREY)


def test_a_page_that_is_cropped_to_nothing(tmp_path):
    crop = "/CropBox [50 50 60 60]"
    with pytest.raises(FormatError, match="it has no area"):
        only_page(write_pdf(tmp_path / "a.pdf", SIZE, [WHOLE], [image_object(GREY)], crop))


def test_a_poster_is_refused_before_it_is_drawn(tmp_path):
    with pytest.raises(DataError, match="60000 x 60000 is over the limit"):
        only_page(write_pdf(tmp_path / "a.pdf", (14400, 14400), [typeset(TEXTS)]))


def test_a_blank_scan_is_a_page_like_any_other(tmp_path, caplog):
    blank = np.full_like(GREY, 255)
    page = only_page(write_pdf(tmp_path / "a.pdf", SIZE, [WHOLE], [image_object(blank)]))
    np.testing.assert_array_equal(page.pixels, blank)
    assert not caplog.records
