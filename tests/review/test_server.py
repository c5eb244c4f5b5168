"""The command and the server, without a browser."""

import http.client
import io
import json
import runpy
import socket
import subprocess
from urllib.parse import urlsplit

import pytest
from PIL import Image

from tests.book.line_folders import add_page, line_png
from tests.scans.making import TEXTS, printed
from tests.support import COMMAND, ROOT, refusal, run


def ask(address, path="", body=None, **headers):
    """The path is sent as it is written."""
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    connection.request(
        "GET" if body is None else "POST",
        path if path.startswith("/") else parts.path + path,
        None if body is None else json.dumps(body),
        {"Content-Type": "application/json"} | headers,
    )
    with connection.getresponse() as response:
        response.body = response.read()
    connection.close()
    return response


def call(address, name, /, **body):
    return json.loads(ask(address, f"api/{name}", body).body)


def saving(name, text):
    entry, seen = {"status": "typed", "text": text}, {"status": "draft", "text": None}
    return {"changes": [{"name": name, "entry": entry, "seen": seen}]}


def test_the_command_prints_its_address_first_and_a_kill_loses_no_saved_line(folder):
    add_page(folder, ["one"])
    command = [*COMMAND, "review", folder, "--no_browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            assert call(address, "view", view="todo") == ["p1_001"]
            call(address, "save", **saving("p1_001", "mine"))
        finally:
            server.kill()
    assert (folder / "p1_001.gt.txt").read_text() == "mine\n"


def test_only_the_token_with_our_host_and_origin_gets_in(folder, serve):
    add_page(folder, ["one"])
    address, other = serve(), urlsplit(serve()).path
    call(address, "folder")
    change = saving("p1_001", "intruder")
    refused = [
        *(ask(address, path) for path in ("/", "/%C3%A9/", other)),
        ask(address, "/static/main.js"),
        ask(address, f"{other}api/save", change),
        ask(address, "api/save", change, Host="example.invalid"),
        ask(address, "api/save", change, Host="127.0.0.1.example.invalid"),
        ask(address, "api/save", change, Origin="http://127.0.0.1:1"),
        ask(address, "api/save", change, Origin="null"),
    ]
    assert {response.status for response in refused} == {403}
    assert not (folder / "p1_001.gt.txt").exists()
    tunnelled = ask(address, Host="localhost:9000", Origin="http://localhost:9000")
    assert tunnelled.status == 200
    assert "default-src 'none'" in tunnelled.headers["Content-Security-Policy"]
    assert "unsafe" not in tunnelled.headers["Content-Security-Policy"]


def test_nothing_outside_the_folder_is_served_or_written(folder, serve, tmp_path):
    add_page(folder, ["one", "two"])
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "x.png").write_bytes(line_png("x"))
    (outside / "x.gt.txt").write_text("private")
    try:
        (folder / "image.png").symlink_to(outside / "x.png")
    except OSError:
        pytest.skip("needs the right to make links")
    (folder / "linked").symlink_to(outside)
    (folder / "p1_001.gt.txt").symlink_to(outside / "x.gt.txt")
    address = serve()
    assert call(address, "view", view="done") == []
    assert call(address, "state")["left_out"] == 3
    (folder / "p1_002.gt.txt").symlink_to(outside / "x.gt.txt")
    names = ["image", "linked/x", "p1_001", "p1_002", "../outside/x", str(outside / "x")]
    assert call(address, "lines", names=names, read=False) == []
    for name in names:
        assert ask(address, f"line.png?name={name}").status == 400
        assert "error" in call(address, "save", **saving(name, "spoilt"))["results"][0]
    assert ask(address, "static/..%2Froutes.py").status == 404
    assert (outside / "x.gt.txt").read_text() == "private"


def test_a_senseless_request_gets_a_reason_and_changes_nothing(folder, serve):
    add_page(folder, ["one"])
    address = serve()
    call(address, "folder")
    for name in (
        "view",
        "search",
        "lines",
        "place",
        "save",
        "hints",
        "preview",
        "characters",
        "pin",
        "train",
    ):
        for body in ([], {"changes": [{"name": 1}]}):
            assert "Reload the page" in json.loads(ask(address, f"api/{name}", body).body)["error"]
    for text, reason in (("x" * 2001, "2,000 characters"), ("\u200b", "no visible character")):
        assert reason in call(address, "save", **saving("p1_001", text))["results"][0]["error"]
    assert ask(address, "api/_save", {}).status == 404
    assert not (folder / "p1_001.gt.txt").exists()


def test_a_taken_port_a_missing_folder_and_a_missing_model_are_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port}: another program" in refusal("review", folder, "--port", port)
    assert "gone: no such folder" in refusal("review", folder / "gone")
    assert "m.traineddata" in refusal("review", folder, "--model", folder / "m.traineddata")


def test_a_folder_of_scans_is_refused_with_the_command_that_cuts_them(folder):
    page = printed(TEXTS * 5)
    page.save(folder / "book.pdf")
    assert f"ocrtrain draft {folder / 'book.pdf'} --model frk" in refusal(
        "review", folder, "--model", "frk"
    )
    page.save(folder / "small.png")
    Image.new("1", (2000, 3000), 1).save(folder / "blank.tif")
    assert f"ocrtrain draft {folder} --output" in refusal("review", folder, "--next", 1)


def test_a_large_word_a_column_and_a_tall_line_are_no_pages(folder):
    word, line = (Image.open(io.BytesIO(line_png(text))) for text in ("EBB", TEXTS[0]))
    shapes = [
        word.resize((900, 500)),
        line.transpose(Image.Transpose.ROTATE_90),
        line.resize((9000, 900)),
    ]
    for number, image in enumerate(shapes):
        image.save(folder / f"{number}.png")
    assert len(run("review", folder, "--next", 9).stdout.splitlines()) == 3


def test_the_pages_types_are_those_of_the_server():
    script = runpy.run_path(ROOT / "scripts/review_types.py")
    stored = script["TYPES_FILE"].read_text("utf-8")
    assert stored == script["declarations"](), "Run `python scripts/review_types.py`."


def test_next_prints_the_images_that_are_left_and_names_what_it_cannot_read(folder):
    add_page(folder, ["short", "a line with more to learn", "done", "spoilt"])
    (folder / "p1_003.gt.txt").write_text("done")
    (folder / "p1_004.draft.txt").write_bytes(b"\xff")
    done = run("review", folder, "--next", 5)
    assert done.stdout.splitlines() == [str(folder / f"p1_00{n}.png") for n in (2, 1)]
    assert "p1_004.draft.txt" in done.stderr
