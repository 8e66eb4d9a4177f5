import io

import pytest

from triage.readers.comparison import versions_in
from triage.readers.versions import scan
from triage.readers.versions.compare import changes_between

STEP = "##[group]Run make\nmake\nshell: /usr/bin/bash -e {0}\n##[endgroup]\n"
PIP = "Installing collected packages: a\nSuccessfully installed "
FAILED = "\n##[error]Process completed with exit code 1."


def inventory(log):
    return versions_in(io.BytesIO("".join(f"2026-03-04T05:06:07.1234567Z {x}\r\n" for x in log.split("\n")).encode()))


def changes(green, red):
    return [(c.name, c.before, c.after) for c in changes_between(inventory(green), inventory(red + FAILED))]


@pytest.mark.parametrize(
    ("sort", "name", "log"),
    [
        ("pypi", "my-lib", "Successfully installed Jinja2-3.1.2 My_Lib-{}"),
        ("pypi", "lib", "#7 3.21 Successfully installed lib-{}"),
        ("pypi", "lib", "Requirement already satisfied: lib[x]>=1 in /v/lib (from -r r.txt (line 1)) ({})"),
        ("pypi", "lib", "Collecting lib\n  Downloading lib-{}.tar.gz (3 kB)\n  error: subprocess-exited-with-error"),
        ("pypi", "lib", "six==1.16.0\nlib=={}"),
        ("pypi", "lib", "Package Version\n------- -------\nlib     {}"),
        ("pypi", "lib", "Package Version Location Installer\n--- --- --- ---\nlib     {}  /v/site-packages pip"),
        ("pypi", "lib", "Installed 1 package in 3ms\n \x1b[32m+\x1b[39m \x1b[1mlib\x1b[0m=={}"),
        ("pypi", "lib", "  • Installing lib ({})"),
        ("pypi", "lib", "  - Downgrading lib (9.0 -> {})"),
        ("pypi", "lib", "py312: app @ file:///w/.tox/app-1.tar.gz#sha256=0a,lib=={},pip==24.0"),
        ("pypi", "lib", "py38 installed: lib=={},six==1.16.0"),
        ("npm", "@scope/lib", "app@1.0.0 /w\n└─┬ a@1.0.0\n  └── @scope/lib@{} deduped"),
        ("npm", "lib", "app@1.0.0 /w\n`-- lib@{}"),
        ("npm", "lib", "npm http fetch GET 200 https://registry.example/lib/-/lib-{}.tgz 9ms"),
        ("npm", "lib", "devDependencies:\n+ lib {} (4.0.0 is available)"),
        ("npm", "lib", "info All dependencies\n└─ lib@{}"),
        ("npm", "lib", "➤ YN0013: │ lib@npm:{} can't be found in the cache and will be fetched"),
        ("npm", "lib", "➤ YN0085: │ + a@npm:1.0.0, lib@npm:{}, and 7 more."),
        ("crates", "lib", "  Downloaded lib v{0}\n   Compiling lib v{0}"),
        ("go", "example.com/a/lib", "go: downloading example.com/a/lib v{}"),
        ("rubygems", "lib", "Fetching lib {0}\nInstalling lib {0} with native extensions\nBundle complete! 1 gem"),
        ("rubygems", "lib", "Successfully installed lib-{}\n1 gem installed"),
        ("apt", "libx1", "Setting up libx1:amd64 ({}) ..."),
        ("toolchain", "python", "Successfully set up CPython ({})"),
        ("toolchain", "node", "Found in cache @ C:\\hostedtoolcache\\windows\\node\\{0}\\x64\nnode: v{0}"),
        ("toolchain", "bun", "bun install v{} (0a1b2c3d)"),
        ("toolchain", "copier", "  installed package copier {}, installed using Python 3.12.3"),
        ("toolchain", "go", "go version go{} linux/amd64"),
        ("toolchain", "java", "Resolved Java {} from tool-cache"),
        ("toolchain", "rust", "  stable-x86_64 updated - rustc {} (0a1b2c3d4 2026-01-02) (from rustc 1.0.0 (0 1))"),
        ("toolchain", "ruby", "ruby {}p9 (2026-01-02 revision 1) [x86_64-linux]"),
    ],
)
def test_each_tool_shows_a_move(sort, name, log):
    [change] = changes_between(inventory(log.format("1.2.3")), inventory(log.format("2.0.0")))
    versions = change.before.removeprefix("v"), change.after.removeprefix("v")
    assert (change.registry or change.kind, change.name, versions) == (sort, name, ("1.2.3", "2.0.0"))


def header(image, build, sha):
    return (
        f"##[group]Runner Image Provisioner\nVersion: {build}9\n##[endgroup]\n"
        f"##[group]Runner Image\nImage: {image}\nVersion: {build}\n##[endgroup]\n"
        f"Download action repository 'actions/cache@v4' (SHA:{sha * 40})\n"
        f"##[group]Download immutable action package 'acme/lint@v1'\nVersion: 1.0.0\nDigest: sha256:{sha * 64}\n"
        f"Source commit SHA: {sha * 40}\n##[endgroup]\n"
        f"Digest: sha256:{sha * 64}\nStatus: Downloaded newer image for redis:7"
    )


def test_the_runners_header():
    green = header("ubuntu-22.04", "20260101.1", "a")
    assert changes(green, header("ubuntu-22.04", "20260108.2", "b")) == [
        ("redis:7", "a" * 64, "b" * 64),
        ("ubuntu-22.04", "20260101.1", "20260108.2"),
        ("acme/lint", "a" * 40, "b" * 40),
        ("actions/cache", "a" * 40, "b" * 40),
    ]
    newer = header("ubuntu-24.04", "20260101.1", "a")
    assert changes(green, newer) == [("runner", "ubuntu-22.04/20260101.1", "ubuntu-24.04/20260101.1")]


def test_a_whole_list_shows_what_came_and_went():
    found = changes(f"{PIP}a-1.0 b-1.0 old-1.0", f"{PIP}a-1.0 b-2.0 new-1.0")
    assert found == [("b", "1.0", "2.0"), ("new", None, "1.0"), ("old", "1.0", None)]


@pytest.mark.parametrize(
    ("green", "red"),
    [
        ("Compiling a v1.0.0\nCompiling b v1.0.0", "Compiling a v1.0.0\nCompiling c v1.0.0"),
        ("Compiling syn v1.0.9\nCompiling syn v2.0.1", "Compiling syn v2.0.1"),
        (" + a==1.0\n + b==1.0", "Audited 2 packages in 1ms"),
        ("Audited 2 packages in 1ms", " + a==1.0\n + b==1.0"),
        ("- Installing a (1.0)\n- Installing b (1.0)", "- Installing a (1.0)\nConnection reset"),
        (f"{PIP}a-1.0 b-1.0", "Requirement already satisfied: a in /v (1.0)"),
        (f"{PIP}a-1.0 b-1.0\n{STEP}Requirement already satisfied: a in /v (1.0)\n{PIP}c-1.0", f"{PIP}a-1.0 b-1.0"),
    ],
)
def test_what_was_cached_or_never_reached_is_no_change(green, red):
    assert changes(green, red) == []


def test_a_log_that_ends_inside_a_list_removes_nothing():
    assert changes_between(inventory(" + a==1.0\n + b==1.0\ndone"), inventory(" + a==1.0")) == []


def test_a_cached_environment_shows_only_what_moved():
    moved = "Uninstalled 1 package in 1ms\nInstalled 1 package in 1ms\n - a==1.0\n + a==2.0"
    assert (
        changes(" + a==1.0\n + b==1.0", moved) == changes("Audited 2 packages in 1ms", moved) == [("a", "1.0", "2.0")]
    )


@pytest.mark.parametrize(
    "log",
    [
        "Obtaining file:///w/repo\n  Building editable for app (pyproject.toml): started\n" + PIP + "app-{0} lib-{0}",
        "Processing /w/repo\nCollecting lib\nSuccessfully built app lib\n" + PIP + "app-{0} lib-{0}",
        "Processing ./dist/app-{0}-py3-none-any.whl\nProcessing /w/lib-{0}-py3-none-any.whl\n"
        + PIP
        + "app-{0} lib-{0}",
        PIP + "app-{0}.dev1+g0a1b2c3 lib-{0}",
        " + app=={0} (from file:///w)\n + lib=={0}",
        "lib @ file:///conda/feedstock/work\nPackage Version Editable project location\napp {0} /w\nlib {0}",
        "Installing the current project: app ({0})\n- Installing lib ({0})",
        "Compiling app v{0} (/w)\nCompiling lib v{0}",
        "app@{0} /w\n├── part@{0} -> ./packages/part\n└── lib@{0}",
        "dependencies:\n+ part {0} <- packages/part\n+ lib {0}",
        "Using app {0} from source at `.`\nUsing lib {0}\nBundle complete!",
    ],
)
def test_the_projects_own_version_is_no_change(log):
    assert changes(log.format("1.0.0"), log.format("1.1.0")) == [("lib", "1.0.0", "1.1.0")]


def test_each_environment_is_compared_with_its_own():
    green = "old: lib==1.0,six==1.0\nnew: lib==2.0,six==1.0\nlast: lib==5.0,six==1.0"
    assert changes(green, "new: lib==3.0,six==1.0\nold: lib==1.0,six==1.0") == [("lib", "2.0", "3.0")]
    assert changes(green, "new: lib==2.0,six==1.0") == []
    two_steps = f"{PIP}lib-2.0\n{STEP}{PIP}lib-"
    assert changes(f"{two_steps}1.0", f"{two_steps}2.0") == [("lib", "1.0", "2.0")]


def test_a_package_counts_as_it_was_left():
    log = PIP + "lib-{0}\n" + STEP + "Successfully uninstalled Lib-{0}\n" + PIP + "lib-1.0"
    assert changes(log.format("2.0"), log.format("3.0")) == []


def test_copies_of_one_crate_are_paired_by_series():
    green, red = "Compiling syn v2.0.1\nCompiling syn v1.0.1", "Compiling syn v1.0.2\nCompiling syn v2.0.2"
    assert changes(green, red) == [("syn", "1.0.1", "1.0.2"), ("syn", "2.0.1", "2.0.2")]


@pytest.mark.parametrize(
    "log",
    [
        "Successfully installed --index-url=x-1.0 ../a-1.0 a;b-1.0 a-$(id) a-1.0`x` ü-1.0 a-1.***",
        f"Successfully installed {'a' * 215}-1.0 b-1.{'0' * 100} ghp_{'a1' * 18}-1.0",
        "Using Scala 2.11.12\n+ sleep 1.0.0\nlib 1.0\nVersion: 20260101.1\nDownloading https://x.example/a-1.0.zip",
        "##[group]Run cat > pins.txt <<END\nlib==1.0\nshell: bash\n##[endgroup]",
    ],
)
def test_lookalikes_and_malformed_names_are_dropped(log):
    assert inventory(log).is_empty


def test_a_long_list_on_one_line_is_read_whole():
    assert len(inventory(PIP + " ".join(f"package-number-{n}-1.0" for n in range(600))).entries) == 600


def test_a_large_log_is_searched_where_it_installs_and_removes_nothing(monkeypatch):
    monkeypatch.setattr(scan, "START_BYTES", 0)
    red = inventory(f"{'x' * 999}\n" * 1100 + f"{PIP}a-1.0 b-2.0")
    monkeypatch.undo()
    found = changes_between(inventory(f"{PIP}a-1.0 b-1.0 c-1.0"), red)
    assert ([(change.name, change.after) for change in found], red.is_sampled) == ([("b", "2.0")], True)
