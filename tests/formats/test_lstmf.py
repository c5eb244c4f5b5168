import struct

from tests.support import pairs, pixels_of, run, stock


def test_a_line_has_the_fields_that_stock_writes(lines, tmp_path):
    (image, *_), (text, *_) = pairs(lines)
    height, width = pixels_of(image).shape
    image.with_suffix(".box").write_text(
        f"WordStr 0 0 {width} {height} 0 #{text}\n\t 0 0 {width} {height} 0\n"
    )
    stock("tesseract", image, tmp_path / "stock", "--psm", 13, "lstm.train")
    run("pack", image, "--output", tmp_path / "ours.lstmf")
    box = struct.pack("<I4h", 1, 0, 0, width, height)
    for name in ("stock", "ours"):
        assert text.encode() + box in (tmp_path / f"{name}.lstmf").read_bytes()
