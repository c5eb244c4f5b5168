import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from ocrtrain.errors import DataError, FileAccessError, UsageError
from ocrtrain.scans.pages import list_pages
from ocrtrain.scans.ranges import parse_page_range
from tests.scans.making import noise


def save(path, count=1, **options):
    path.parent.mkdir(exist_ok=True)
    first, *more = (Image.fromarray(noise(seed=seed)) for seed in range(count))
    first.save(path, **options, **({"save_all": True, "append_images": more} if more else {}))
    return path


def test_a_folder_gives_its_pages_in_the_order_of_their_numbers(tmp_path):
    for name in ("p10.PNG", "p9.jpg", "._p9.jpg", "thumbnails/p1.png"):
        save(tmp_path / name)
    save(tmp_path / "q.tif", 2)
    save(tmp_path / "r.pdf", 2)
    (tmp_path / "p9.xml").touch()
    pages = list_pages([tmp_path])
    assert [page.name for page in pages] == ["p9", "p10", "q_p001", "q_p002", "r_p001", "r_p002"]
    assert pages[3].source == f"{tmp_path / 'q.tif'}, page 2"
    assert pages[3].text_layer() == ""
    np.testing.assert_array_equal(pages[3].load().pixels, noise(seed=1))
    assert list_pages([tmp_path], "4-5") == pages[3:5]


def test_names_differ_in_more_than_case_and_do_not_depend_on_the_range(tmp_path):
    files = [save(tmp_path / name) for name in ("a/p.png", "b/P.png", "b/p-2.png", "c/p.tif")]
    assert [page.name for page in list_pages(files)] == ["p", "P-3", "p-2", "p-4"]
    assert [page.name for page in list_pages(files, "4")] == ["p-4"]


def test_a_file_that_is_named_twice_counts_once(tmp_path):
    assert len(list_pages([save(tmp_path / "p.png"), tmp_path])) == 1


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("p.png", {"dpi": (400, 400)}, 400),
        ("p.jpg", {"dpi": (72, 72)}, 72),
        ("p.tif", {"dpi": (204, 196)}, 196),
        ("p.png", {}, None),
        ("p.tif", {}, None),
        ("p.jpg", {"dpi": (1, 1)}, None),
        ("p.jpg", {"exif": Image.Exif()}, None),
        ("p.png", {"dpi": (9600, 9600)}, None),
    ],
)
def test_the_resolution_is_the_one_that_tesseract_would_take(name, options, expected, tmp_path):
    [page] = list_pages(save(tmp_path / name, **options))
    assert page.load().resolution == expected


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    [page] = list_pages(save(tmp_path / "p.png", exif=exif))
    np.testing.assert_array_equal(page.load().pixels, np.rot90(noise(), -1))


def test_a_bad_file_fails_at_once_if_alone_and_otherwise_in_its_turn(tmp_path):
    (tmp_path / "a.png").touch()
    with pytest.raises(DataError, match=r"a\.png.*the file is empty"):
        list_pages(tmp_path)
    save(tmp_path / "b.png")
    bad, good = list_pages(tmp_path)
    with pytest.raises(DataError, match=r"a\.png.*the file is empty"):
        bad.load()
    assert good.load().pixels.shape == (61, 43)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_a_tiff_that_is_cut_short_keeps_its_first_pages_and_reports_the_loss(tmp_path):
    path = save(tmp_path / "p.tif", 4)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 5 // 8])
    first, second, *lost = list_pages(path)
    np.testing.assert_array_equal([first.load().pixels, second.load().pixels][1], noise(seed=1))
    with pytest.raises(DataError, match="page 3: the image cannot be decoded"):
        lost[0].load()


def test_a_wrong_path_stops_the_work_before_it_starts(tmp_path):
    with pytest.raises(DataError, match="holds no images"):
        list_pages(tmp_path)
    with pytest.raises(FileAccessError, match=r"gone\.pdf: cannot be read"):
        list_pages([save(tmp_path / "p.png"), tmp_path / "gone.pdf"])


@pytest.mark.parametrize(
    ("text", "pages"),
    [
        ("3", [3]),
        ("8-,-2", [1, 2, 8, 9]),
        (" 2 – 4; 3, 7 ", [2, 3, 4, 7]),
        ("1 3,", [1, 3]),
    ],
)
def test_page_ranges(text, pages):
    assert [number + 1 for number in parse_page_range(text, 9)] == pages


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((text, "is no range") for text in ("", "-", "1-2-3", "iv", "1..3", "1" * 12)),
        *((text, "which are 1 to 9") for text in ("0", "10", "5-10", "10-")),
        ("5-3", "Write 3-5"),
    ],
)
def test_bad_page_ranges(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_page_range(text, 9)


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(0, 9)), min_size=1))
def test_a_range_is_the_union_of_its_parts(parts):
    text = ",".join(f"{first}-{first + more}" for first, more in parts)
    expected = {page for first, more in parts for page in range(first - 1, first + more)}
    assert parse_page_range(text, 40) == sorted(expected)


def test_a_side_that_tesseract_cannot_take_is_refused_with_its_limit(tmp_path):
    Image.new("1", (32_768, 8)).save(tmp_path / "a.png")
    with pytest.raises(DataError, match="32768 x 8 is over Tesseract's limit of 32,767"):
        list_pages(tmp_path / "a.png")[0].load()


def test_a_page_too_large_even_to_open_is_refused_with_the_limit(tmp_path):
    (tmp_path / "a.pbm").write_bytes(b"P4 20000 20000 ")
    with pytest.raises(DataError, match=r"over the limit of 150,000,000 pixels\. Crop it"):
        list_pages(tmp_path / "a.pbm")
