"""Score the command on a corpus, and on each half of it: `python benchmarks/accuracy.py CORPUS [PART ...]`.

The corpus is a folder with a `score.py`. The halves are the cases whose names have an even and an odd CRC-32.
"""

import runpy
import sys
import zlib
from pathlib import Path


def share(marks: list[tuple[str, bool]]) -> str:
    right = sum(is_right for _, is_right in marks)
    return f"{right}/{len(marks)} ({right / max(len(marks), 1):.0%})"


def main(corpus: Path, parts: list[str]) -> None:
    scorers = runpy.run_path(str(corpus / "score.py"))["PARTS"]
    command = [str(Path(sys.executable).with_name("dawnpatrol"))]
    print("| Measure | All | Even half | Odd half |\n|---|---|---|---|")
    for part in parts or scorers:
        for measure, marks in scorers[part](command).items():
            halves = [[mark for mark in marks if zlib.crc32(mark[0].encode()) % 2 == half] for half in (0, 1)]
            print(f"| {measure} | {' | '.join(map(share, [marks, *halves]))} |", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2:])
