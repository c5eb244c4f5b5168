"""The default network in plain PyTorch with Adam: the yardstick that benchmark.py times.

    python scripts/benchmark_pytorch.py PAIRS LINES THREADS

Prints lines per second of the loop alone, with the images prepared beforehand and not augmented.
"""

import random
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

HEIGHT, BATCH, STRIDE = 36, 8, 3
# Batches are cut from this many lines, sorted by width, as ocrtrain's are.
WINDOW = 32


class Network(nn.Module):
    def __init__(self, classes: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(1, 16, 3, padding=1), nn.Tanh(), nn.MaxPool2d(STRIDE))
        self.down, self.first = nn.LSTM(16, 48), nn.LSTM(48, 96)
        self.back, self.last = nn.LSTM(96, 96), nn.LSTM(96, 192)
        self.output = nn.Linear(192, classes)

    def forward(self, images: Tensor) -> Tensor:
        columns = self.stem(images).permute(2, 3, 0, 1)
        x = self.down(columns.flatten(1, 2))[0][-1].unflatten(0, (-1, len(images)))
        x = self.back(self.first(x)[0].flip(0))[0].flip(0)
        return self.output(self.last(x)[0]).log_softmax(-1)


def load(path: Path) -> tuple[Tensor, str]:
    with Image.open(path) as image:
        scaled = image.convert("L").resize((image.width * HEIGHT // image.height, HEIGHT))
    columns = torch.from_numpy(np.asarray(scaled, np.float32).T / 127.5 - 1)
    return columns, path.with_suffix(".gt.txt").read_text("utf-8").strip()


def main() -> None:
    folder, count, threads = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    paths = random.Random(0).choices(sorted(folder.glob("*.png")), k=count + WINDOW)
    lines = list(map(load, paths))
    codes = {c: code for code, c in enumerate({c for _, text in lines for c in text}, 1)}
    network = Network(len(codes) + 1)
    optimiser = torch.optim.Adam(network.parameters())

    def train(window: list[tuple[Tensor, str]]) -> None:
        window.sort(key=lambda line: len(line[0]))
        for first in range(0, len(window), BATCH):
            images, texts = zip(*window[first : first + BATCH], strict=True)
            outputs = network(pad_sequence(list(images), True, 1.0).transpose(1, 2)[:, None])
            labels = torch.tensor([codes[c] for c in "".join(texts)])
            lengths = [len(image) // STRIDE for image in images], list(map(len, texts))
            optimiser.zero_grad()
            nn.functional.ctc_loss(outputs, labels, *lengths, zero_infinity=True).backward()
            optimiser.step()

    train(lines[count:])  # to warm up
    start = time.monotonic()
    for first in range(0, count, WINDOW):
        train(lines[first : min(first + WINDOW, count)])
    print(count / (time.monotonic() - start))


if __name__ == "__main__":
    main()
