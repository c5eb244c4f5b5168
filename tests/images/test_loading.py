import io
import struct

import numpy as np
import pytest
from PIL import Image

from ocrtrain.errors import DataError
from ocrtrain.images.loading import as_png, decode
from tests.data.sheets import load, save, sheet, write
from tests.support import pixels_of


def in_alpha(grey, ink):
    return Image.fromarray(np.dstack([np.full_like(grey, ink)] * 3 + [255 - grey]))


def turned_with_tag(grey):
    image = Image.fromarray(np.rot90(grey))
    image.getexif()[0x0112] = 6
    return image


FORMS = {
    "black ink in alpha.png": lambda grey: in_alpha(grey, 0),
    "white ink in alpha.png": lambda grey: in_alpha(grey, 255),
    "16-bit.png": lambda grey: Image.fromarray(grey.astype(np.uint16) * 257),
    "16-bit.tif": lambda grey: Image.fromarray(grey.astype(np.uint16) * 257),
    "12-bit.tif": lambda grey: Image.fromarray(grey.astype(np.uint16) * 16),
    "palette.png": lambda grey: Image.fromarray(grey).convert("P"),
    "rgb.bmp": lambda grey: Image.fromarray(grey).convert("RGB"),
    "cmyk.tif": lambda grey: Image.fromarray(grey).convert("CMYK"),
    "plain.pgm": Image.fromarray,
    "turned.png": turned_with_tag,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_way_of_saving_gives_the_same_pixels(name, eval_lines, tmp_path):
    grey = pixels_of(eval_lines / "0000001.png")
    image = FORMS[name](grey)
    image.save(tmp_path / name, exif=image.getexif())
    assert np.array_equal(decode((tmp_path / name).read_bytes(), name), grey)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_one_bit_becomes_black_and_white(name, eval_lines, tmp_path):
    paper = pixels_of(eval_lines / "0000001.png") > 128
    Image.fromarray(paper).save(tmp_path / name)
    assert np.array_equal(decode((tmp_path / name).read_bytes(), name), paper * 255)


def test_an_oversized_image_is_refused_with_the_limit(tmp_path):
    Image.new("1", (9000, 9000)).save(tmp_path / "a.png")
    with pytest.raises(DataError, match=r"a\.png: 9000 x 9000 is over the limit"):
        decode((tmp_path / "a.png").read_bytes(), "a.png")


@pytest.mark.parametrize("signed", [False, True])
def test_32_bit_grey_keeps_its_paper(signed, tmp_path):
    grey = np.arange(256, dtype=np.uint8).reshape(8, 32)
    deep = (grey * np.uint32(0x01010101) - np.uint32(signed << 31)).view(np.int32)
    Image.fromarray(deep).save(tmp_path / "a.tif")
    sample_format = struct.Struct("<HHII")
    data = (tmp_path / "a.tif").read_bytes()
    data = data.replace(sample_format.pack(339, 3, 1, 2), sample_format.pack(339, 3, 1, 1 + signed))
    assert np.array_equal(decode(data, "a.tif"), grey)


@pytest.mark.parametrize("suffix", [".jpx", ".j2k"])
def test_jpeg_2000_pairs_under_its_other_endings(suffix, tmp_path):
    save(line := sheet()[:55], tmp_path / f"a{suffix}")
    write(tmp_path / "a.gt.txt", "text")
    assert np.array_equal(load(tmp_path).images, [line])


@pytest.mark.parametrize(("kind", "white"), [("<u2", 65535), (">u2", 65535), ("<u2", 4095)])
@pytest.mark.parametrize("darkest", [0, 140])
def test_a_deep_tiff_in_which_white_is_zero(kind, white, darkest, tmp_path):
    grey = np.arange(darkest, 256, dtype=np.uint8)[None]
    Image.fromarray((white - grey * np.uint16(white // 255)).astype(kind)).save(tmp_path / "a.tif")
    photometric = struct.Struct(f"{kind[0]}HHIH")
    data = (tmp_path / "a.tif").read_bytes()
    data = data.replace(photometric.pack(262, 3, 1, 1), photometric.pack(262, 3, 1, 0))
    assert np.array_equal(decode(data, "a.tif"), grey)


@pytest.mark.parametrize("extra", [None, "transparency", "exif"])
def test_only_a_plain_png_is_kept_byte_for_byte(extra):
    file, image = io.BytesIO(), turned_with_tag(np.arange(12, dtype=np.uint8).reshape(3, 4))
    settings = {"transparency": 7, "exif": image.getexif()}
    image.save(file, "PNG", **{extra: settings[extra]} if extra else {})
    png = as_png(file.getvalue(), "line")
    assert (png == file.getvalue()) == (not extra)
    assert np.array_equal(Image.open(io.BytesIO(png)), decode(file.getvalue(), "line"))
