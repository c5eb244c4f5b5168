"""Goes a user's way in a folder with an awkward name: demo, fine-tune, kill and resume, shims.

Its argument is the number of lines for the demo.
"""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ocrtrain.rendering.fonts import bundled_fonts

COMMAND = [sys.executable, "-m", "ocrtrain"]
SPEC = "[1,24,0,1 Ct3,3,16 Mp3,3 Lfys32 Lbx48 O1c1]"


def run(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    require(done.returncode == 0, f"{command}\n{done.stderr}")
    return done.stderr + done.stdout


def ocrtrain(*words: str) -> str:
    return run(*COMMAND, *words)


def require(condition: bool, failure: str) -> None:
    if not condition:
        sys.exit(f"Failed: {failure}")


def demo(lines: str) -> None:
    said = ocrtrain("demo", "--output", "проба 1", "--max_iterations", lines)
    cer = float(re.search(r"eval CER ([\d.]+) %\.", said)[1])
    require(cer < 20, said)
    print(f"Demo: CER {cer} %.", re.search("The model reads: .*", said)[0])


def fine_tune() -> None:
    italic = next(font for font in bundled_fonts() if font.name == "STIXGeneral Italic")
    shutil.copy(italic.path, "мой шрифт.ttf")
    ocrtrain(
        "render", "--lang", "eng", "--font", "мой шрифт.ttf", "--lines", "60", "--output", "строки"
    )  # fmt: skip
    said = ocrtrain(
        "train", "--continue_from", "проба 1/demo.traineddata", "--train_listfile", "строки",
        "--max_iterations", "400", "--model_output", "модели/курсив",
    )  # fmt: skip
    before, after = map(float, re.search(r"([\d.]+) % before, ([\d.]+) % after", said).groups())
    require(after < before, said)
    print(f"Fine-tuning: CER {before} % before, {after} % after.")


def kill_and_resume() -> None:
    train = ["train", "--train_listfile", "строки", "--net_spec", SPEC, "--threads", "2"]
    train += ["--max_iterations", "800", "--eval_interval", "100", "--model_output"]
    ocrtrain(*train, "модели/целая")
    with subprocess.Popen([*COMMAND, *train, "модели/битая"], stderr=subprocess.DEVNULL) as victim:
        while victim.poll() is None and not Path("модели/битая_checkpoint").exists():
            time.sleep(0.02)
        require(victim.poll() is None, "the run ended before it could be killed")
        victim.kill()
    # As a viewer or a backup program would.
    with contextlib.ExitStack() as readers:
        held = [readers.enter_context(path.open("rb")) for path in Path("модели").glob("битая*")]
        said = ocrtrain(*train, "модели/битая")
    models = {Path(f"модели/{name}.traineddata").read_bytes() for name in ("целая", "битая")}
    require("esum" in said and len(models) == 1, f"the resumed model differs\n{said}")
    print(f"Killed, and resumed with {len(held)} of its files held open: the same bytes.")


def shims() -> None:
    ocrtrain("shims", "мои команды")
    Path("copy.py").write_text("raise SystemExit('The wrong module.')")
    launcher = Path(
        "мои команды", "combine_tessdata.cmd" if os.name == "nt" else "combine_tessdata"
    )
    said = run(str(launcher.absolute()), "-l", "модели/целая.traineddata")
    require("Lbx48" in said, said)
    print("A launcher runs.")


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", line_buffering=True)
    with tempfile.TemporaryDirectory(prefix="Мои книги [1] ") as folder, contextlib.chdir(folder):
        demo(sys.argv[1] if len(sys.argv) > 1 else "8000")
        fine_tune()
        kill_and_resume()
        shims()


if __name__ == "__main__":
    main()
