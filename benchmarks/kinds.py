"""Score "bug or feature" from an issue's text alone: `python benchmarks/kinds.py [--half odd] TRACKER.jsonl.gz ...`.

A row has `number`, `title`, `body` and `type`. Only bugs and features are scored, and "question" is a wrong answer.
"""

import gzip
import json
import time
import zlib
from collections import Counter
from pathlib import Path

import click

from state.models.issue import Kind
from triage.issues.kinds.by_wording import kind_by_wording

_KINDS: tuple[Kind, ...] = ("bug", "feature")
_HALVES = ("even", "odd")


def examples(path: Path, half: str | None) -> list[tuple[str, str, str]]:
    """List each issue's true kind, title and body. The halves are those of `accuracy.py`."""
    tracker = path.name.partition(".")[0]
    rows = map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
    return [
        (row["type"], row["title"], row["body"] or "")
        for row in rows
        if row.get("type") in _KINDS and half in (None, _HALVES[zlib.crc32(f"{tracker} {row['number']}".encode()) % 2])
    ]


def table_row(name: str, pairs: Counter[tuple[str, str]]) -> str:
    """Format counts of (true kind, answer) as the share right, then each kind's precision and recall."""
    shares = [(sum(pairs[kind, kind] for kind in _KINDS), pairs.total())]
    for kind in _KINDS:
        answered, true = (sum(count for pair, count in pairs.items() if pair[side] == kind) for side in (1, 0))
        shares += [(pairs[kind, kind], answered), (pairs[kind, kind], true)]
    cells = (f"{right}/{total} ({right / total:.0%})" if total else "" for right, total in shares)
    return f"| {name} | {' | '.join(cells)} |"


@click.command(help=__doc__)
@click.argument("trackers", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--half", type=click.Choice(_HALVES), help="Only issues whose tracker and number have such a CRC-32.")
def main(trackers: tuple[Path, ...], half: str | None) -> None:
    print("| Tracker | Right | Bug: precision | Bug: recall | Feature: precision | Feature: recall |")
    print("|---|---|---|---|---|---|")
    everything: Counter[tuple[str, str]] = Counter()
    seconds = 0.0
    for path in trackers:
        try:
            issues = examples(path, half)
        except (OSError, EOFError, ValueError, KeyError) as error:
            raise click.UsageError(f"{path} is not a tracker ({error!r}). See --help for the format.") from error
        start = time.process_time()
        pairs: Counter[tuple[str, str]] = Counter((true, kind_by_wording(title, body)) for true, title, body in issues)
        seconds += time.process_time() - start
        everything += pairs
        print(table_row(path.name.partition(".")[0], pairs))
    if not everything:
        raise click.UsageError("No issue has the type bug or feature. Name a tracker that records types.")
    print(table_row("All", everything))
    print(f"\n{seconds / everything.total() * 10_000:.2f} s of CPU for 10,000 such issues")


if __name__ == "__main__":
    main()
