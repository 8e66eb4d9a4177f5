"""`make fuzz`: run atheris on each target in turn. It carries on past a find, and saves one input for each."""

import argparse
import io
import os
import random
import sys
import time
import traceback
from contextlib import redirect_stderr
from pathlib import Path

import atheris

from tests.fuzz.expressions import PACKAGES

# It would name each module that it instruments.
with redirect_stderr(io.StringIO()), atheris.instrument_imports(include=PACKAGES):
    import triage.readers.logs.job
    import triage.readers.logs.runners
    import triage.readers.reports.registry  # noqa: F401 - otherwise loaded on first use, and so not instrumented
    from tests.fuzz import mutations, seeds
    from tests.fuzz.targets import TARGETS

FOLDER = seeds.ROOT / ".fuzz"
SLOW_SECONDS = 2
LONGEST_INPUT = 16_384
_AWKWARD = (b"\\ud800", b"\\U00110000", b"&#xD800;", b"9" * 30, "²".encode(), "\u2028".encode(), b"\xff\xfe")


def mutate(data, longest, seed):
    chance = random.Random(seed)
    draw = chance.random()
    if draw < 0.4 and (changed := mutations.with_odd_value(data, chance)) != data:
        return changed[:longest]
    return mutations.with_long_run(data, chance)[:longest] if draw > 0.98 else atheris.Mutate(data, longest)


def fuzz(name, seconds):
    """Never returns: libFuzzer ends the process."""
    target, corpus, words = TARGETS[name], FOLDER / "corpus" / name, FOLDER / f"{name}.dict"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    spelled = ("".join(f"\\x{byte:02x}" for byte in word) for word in [*_AWKWARD, *seeds.dictionary(target.source)])
    words.write_text("".join(f'"{word}"\n' for word in spelled))

    def run(data):
        start = time.process_time()
        try:
            target.accepts(data)
        except Exception as error:  # noqa: BLE001 - any other is a find
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "-packages" not in frame.filename]
            keep(f"{name}-{type(error).__name__}-{Path(frames[-1].filename).stem}-{frames[-1].lineno}", data)
        if time.process_time() - start > SLOW_SECONDS:
            keep(f"{name}-slow", data)

    os.dup2(os.open(FOLDER / f"{name}.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    flags = [f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}", f"-dict={words}", "-timeout=60"]
    flags += [f"-artifact_prefix={FOLDER}/finds/{name}-", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def keep(label, data):
    path = FOLDER / "finds" / label
    if not path.exists() or len(data) < path.stat().st_size:
        path.write_bytes(data)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=30, help="for each target")
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    options = parser.parse_args()
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"There is no target {min(unknown)}. Choose from: {', '.join(TARGETS)}")
    (FOLDER / "finds").mkdir(parents=True, exist_ok=True)
    failed = False
    for name in options.targets or TARGETS:
        if not (child := os.fork()):
            fuzz(name, options.seconds)
        status = os.waitpid(child, 0)[1]
        log = (FOLDER / f"{name}.log").read_text(errors="replace")
        executions = log.partition("stat::number_of_executed_units:")[2].split()[:1]
        finds = sorted(FOLDER.glob(f"finds/{name}-*"))
        ending = f", ended early: see {FOLDER / name}.log" if status else ""
        print(f"{name}: {''.join(executions) or 0} executions{ending}", *finds, sep="\n  ", flush=True)
        failed |= bool(status or finds)
    sys.exit(failed)


main()
