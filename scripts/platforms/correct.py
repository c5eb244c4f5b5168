"""Corrects lines in this machine's Chromium, on a page that another Python serves.

    python scripts/platforms/correct.py scripts/platforms/python.sh windows

The arguments are the command that starts that Python.
"""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

TYPED = "Waſſer 𞤀𞤣"


def correct_one_and_confirm_one(address: str) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        page.goto(address)
        page.wait_for_selector(".row:focus-within img")
        page.keyboard.press("Control+A")
        page.keyboard.insert_text(TYPED)
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        page.locator('.row[data-state="typed"]').nth(1).wait_for()


def main() -> None:
    with TemporaryDirectory(prefix="строки (1) ") as name:
        folder = Path(name)
        for number in range(3):
            Image.effect_noise((400, 40), 50).save(folder / f"{number}.png")
            (folder / f"{number}.draft.txt").write_text("Wasser", "utf-8")
        command = [*sys.argv[1:], "-m", "ocrtrain", "review", name, "--no_browser", "--port", "0"]
        server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, process_group=0)
        try:
            correct_one_and_confirm_one(server.stdout.readline().strip())
        finally:
            os.killpg(server.pid, signal.SIGKILL)
        saved = {path.read_text("utf-8").strip() for path in folder.glob("*.gt.txt")}
    if saved != {TYPED, "Wasser"}:
        sys.exit(f"The folder has {saved}.")
    print("Both lines are on disk.")


if __name__ == "__main__":
    main()
