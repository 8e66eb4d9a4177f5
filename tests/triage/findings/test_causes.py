"""Grouping, and fingerprints that hold from run to run."""

import random

import pytest

from state.models.reading import Failure
from triage.findings.causes import group

TEMPLATES = [
    "OSError: cannot lock {tmp}/cache.db held since {time}",
    "RuntimeError: worker <Pool object at {address}> died after {seconds}",
    "{root}/src/parse.c:{line}:9: error: unknown type name 'token_t'",
    "LookupError: request {uuid} for commit {sha} has no route on port {line}",
    "java.lang.IllegalStateException: Session@{hash} was closed at {time}",
    "Error: cannot open {windows}\\build\\app.config for writing",
]


def filled(template, rng):
    def digits(length):
        return "".join(rng.choices("0123456789abcdef", k=length - 1)) + "7"

    return template.format(
        tmp=rng.choice(["/tmp", "/home/runner/work/_temp", "/private/var/folders/x1/T"]) + f"/pytest-{digits(4)}",
        time=f"2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}T06:15:09.{rng.randint(0, 999)}Z",
        address=f"0x{digits(12)}",
        seconds=rng.choice([f"{rng.random() * 90:.2f}s", f"{rng.randint(1, 999)}ms"]),
        root=rng.choice(["/home/runner/work/app/app", "/Users/runner/work/app", "..", "."]),
        line=rng.randint(1, 60000),
        uuid="-".join(digits(n) for n in (8, 4, 4, 4, 12)),
        sha=digits(40),
        hash=digits(8),
        windows=rng.choice(["D:\\a\\app\\app", "C:\\actions-runner\\_work\\app"]),
    )


def keys(failures):
    return sorted(cause.fingerprints for cause in group(failures, "job"))


@pytest.mark.parametrize("seed", range(25))
def test_fingerprints_survive_changed_times_paths_and_order(seed):
    def one_run(rng):
        failures = [
            Failure(message=filled(t, rng), failure_class="build", runner=f"tool{n}") for n, t in enumerate(TEMPLATES)
        ]
        for n, template in enumerate(TEMPLATES):
            failures += [
                Failure(test=f"t{n}.py::test_{k}[{rng.random()}]", message=filled(template, rng)) for k in "ab"
            ]
        rng.shuffle(failures)
        return keys(failures)

    assert one_run(random.Random(seed)) == one_run(random.Random(seed + 1000))
    assert len(one_run(random.Random(seed))) == 2 * len(TEMPLATES)


@pytest.mark.parametrize(
    ("first", "second", "findings"),
    [
        (("a.py::test_a", "assert 1 == 2", ""), ("a.py::test_b", "assert 1 == 2", ""), 2),
        (("A.a", "expected:<true> but was:<false>", ""), ("A.b", "expected:<true> but was:<false>", ""), 2),
        (("a.py::test_a[1]", "assert 1 == 2", ""), ("a.py::test_a[x-y]", "KeyError: 'x'", ""), 1),
        (
            ("a.py", "ModuleNotFoundError: No module named 'async_timeout'", ""),
            ("b.py", "No module named 'async_timeout'", ""),
            1,
        ),
        (
            ("A.a", "java.lang.NoClassDefFoundError: org/yaml/Yaml", ""),
            ("B.b", "ClassNotFoundException: org.yaml.Yaml", ""),
            1,
        ),
        (
            ("A.a", "java.lang.ExceptionInInitializerError", "at app.Db.<clinit>(Db.java:4)"),
            ("B.b", "java.lang.NoClassDefFoundError: Could not initialize class app.Db", ""),
            1,
        ),
        (
            (None, "Cannot find module 'pad' from 'a.test.js'", ""),
            (None, "Cannot find module 'pad' from 'b.test.js'", ""),
            1,
        ),
        (
            ("a", "AxiosError: Request failed with status code 401", ""),
            ("b", "AxiosError: Request failed with status code 500", ""),
            2,
        ),
        (("pkg.TestA/one", "got 1", ""), ("pkg.TestA/two", "got 2", ""), 1),
        (
            ("a.py::test_a", "NameError: name 'tax' is not defined", ""),
            ("b.py::test_b", "NameError: name 'tax' is not defined", ""),
            1,
        ),
        (
            ("a.py::test_a", "NameError: name 'tax' is not defined", ""),
            ("b.py::test_b", "NameError: name 'fee' is not defined", ""),
            2,
        ),
        (
            ("a.py::test_a", "KeyError: 'id'", "db.py:9: KeyError"),
            ("a.py::test_b", "KeyError: 'id'", "db.py:9: KeyError"),
            1,
        ),
        (
            ("a.py::test_a", "KeyError: 'id'", "db.py:9: KeyError"),
            ("a.py::test_b", "KeyError: 'id'", "ui.py:4: KeyError"),
            2,
        ),
    ],
)
def test_what_is_one_cause(first, second, findings):
    assert (
        len(keys([Failure(test=test, message=message, detail=detail) for test, message, detail in (first, second)]))
        == findings
    )


def test_compilers_agree_on_one_mistake_and_two_broken_builds_stay_two():
    def built(*messages):
        return keys([Failure(message=message, failure_class="build", runner="cc") for message in messages])

    gcc, msvc = (
        built("src/a.c:3:5: error: 'foo' undeclared"),
        built("src\\a.c(3,5): error C2065: 'foo': undeclared identifier"),
    )
    assert gcc == msvc != built("src/a.c:3:5: error: 'bar' undeclared")
    web, server = (
        built(*(f"{name}.ts(1,1): error: Cannot find name 'n{n}'" for n in range(7))) for name in ("web", "server")
    )
    assert (len(web), web != server) == (1, True)
