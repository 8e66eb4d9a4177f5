"""Maven, Cargo and rustup work in the sandbox, with the user's mirrors and none of their logins."""

import hashlib
import io
import json
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest

from lanes.checkout.home import prepare_home
from tests.lanes.checkout.support import need

PARENT = "<groupId>example</groupId><artifactId>parent</artifactId><version>1</version>"
POM = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"
CHILD = {"pom.xml": POM.format(f"<parent>{PARENT}<relativePath/></parent><artifactId>child</artifactId>")}
IN_REPOSITORY = "example/parent/1/parent-1.pom"
SETTINGS = """\ufeff<?xml version="1.0" encoding="UTF-8"?>\r
<settings xmlns="http://maven.apache.org/SETTINGS/1.2.0">\r
  <localRepository>/nowhere</localRepository>
  <servers><server><id>ours</id><username>me</username><password>hunter1</password></server></servers>
  <proxies><proxy><active>false</active><host>proxy.example</host><password>hunter2</password></proxy></proxies>
  <mirrors><mirror><id>ours</id><mirrorOf>*</mirrorOf><url>{url}</url></mirror></mirrors>
  <profiles><profile><id>signing</id><properties><gpg.passphrase>hunter3</gpg.passphrase></properties></profile></profiles>
</settings>
"""
CARGO = """\
[registry]
token = "hunter4"
[registries.ours]
index = "sparse+https://me:hunter5@crates.example/"
token = '''
hunter6
'''
[http]
proxy = "me:hunter7@proxy.example:80"
cainfo = "/certificates/cargo.pem"
[env]
DATABASE = "hunter8"
"""
GRADLE = "systemProp.https.proxyHost=proxy.example\nsystemProp.https.proxyPassword=hunter9\nsigningKey=hunter10\n"
MANIFEST = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'


@pytest.fixture
def users_home(checkouts_for, project, monkeypatch):
    for name in ("CARGO_HOME", "GRADLE_USER_HOME", "JAVA_TOOL_OPTIONS"):
        monkeypatch.delenv(name, raising=False)
    return project.at(Path.home())


def test_mirrors_and_certificates_carry_over_and_logins_do_not(users_home, tmp_path, monkeypatch):
    settings = SETTINGS.format(url="https://me:hunter0@maven.example/all")
    users_home.write({".m2/settings.xml": settings, ".cargo/config.toml": CARGO, ".gradle/gradle.properties": GRADLE})
    monkeypatch.setenv(
        "MAVEN_OPTS", "-Djavax.net.ssl.trustStore=/certificates/java -Djavax.net.ssl.keyStorePassword=hunter"
    )

    variables, visible = prepare_home(tmp_path / "new", Path("/tmp/a home"))

    written = {path.name: path.read_text() for path in (tmp_path / "new").glob(".*/*.*ml")}
    assert "hunter" not in str([written, variables])
    assert "<url>https://maven.example/all</url>" in written["settings.xml"]
    assert tomllib.loads(written["config.toml"]) == {
        "registries": {"ours": {"index": "sparse+https://crates.example/"}},
        "http": {"proxy": "proxy.example:80", "cainfo": "/certificates/cargo.pem"},
    }
    assert variables["JAVA_TOOL_OPTIONS"] == (
        "'-Duser.home=/tmp/a home' -Dhttps.proxyHost=proxy.example -Djavax.net.ssl.trustStore=/certificates/java"
    )
    assert {Path("/certificates/java"), Path("/certificates/cargo.pem")} <= set(visible)


def test_broken_settings_are_left_behind(users_home, tmp_path):
    users_home.write({".m2/settings.xml": "<settings>", ".cargo/config.toml": "[source"})
    prepare_home(tmp_path / "new", tmp_path / "new")
    assert [*(tmp_path / "new/.m2").iterdir(), *(tmp_path / "new/.cargo").iterdir()] == []


@pytest.mark.slow
def test_maven_downloads_from_the_users_mirror_into_the_lane(checkouts_for, users_home):
    need("mvn")
    mirror = users_home.path / "mirror"
    users_home.write({f"mirror/{IN_REPOSITORY}": POM.format(PARENT)})
    users_home.write({".m2/settings.xml": SETTINGS.format(url=mirror.as_uri())})
    with checkouts_for(CHILD, confined=True, setup="mvn -B -q validate").checkout("HEAD") as checkout:
        checkout.set_up()
        ran = checkout.run(
            f"JAVA_TOOL_OPTIONS= mvn -B -q --offline validate && test -f ~/.m2/repository/{IN_REPOSITORY}"
        )
    assert ran.code == 0, ran.stdout + ran.stderr
    assert not (users_home.path / ".m2/repository").exists()


@pytest.mark.slow
def test_without_setup_maven_reads_what_the_user_downloaded(checkouts_for, users_home):
    need("mvn")
    users_home.write({f".m2/repository/{IN_REPOSITORY}": POM.format(PARENT)})
    with checkouts_for(CHILD, confined=True).checkout("HEAD") as checkout:
        ran = checkout.run("mvn -B -q validate && ! touch ~/.m2/repository/planted")
    assert ran.code == 0, ran.stdout + ran.stderr


def registry_with_one_crate():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in {"Cargo.toml": MANIFEST.format("four"), "src/lib.rs": "pub const N: u8 = 4;"}.items():
            entry = tarfile.TarInfo(f"four-1.0.0/{name}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    checksum = hashlib.sha256(packed.getvalue()).hexdigest()
    entry = {"name": "four", "vers": "1.0.0", "deps": [], "features": {}, "cksum": checksum}
    return {"crates/four-1.0.0.crate": packed.getvalue(), "crates/index/fo/ur/four": json.dumps(entry)}


def test_cargo_uses_the_users_mirror_and_the_toolchain_that_the_project_pins(checkouts_for, users_home):
    need("rustup")
    version = subprocess.check_output(["rustc", "+stable", "--version"], text=True).split()[1]
    mirror = f'[source]\ncrates-io.replace-with = "ours"\nours.local-registry = "{users_home.path}/crates"\n'
    users_home.write(registry_with_one_crate() | {".cargo/config.toml": mirror})
    files = {
        "Cargo.toml": MANIFEST.format("calc") + '[dependencies]\nfour = "1"\n[lib]\ndoctest = false\n',
        "rust-toolchain.toml": f'[toolchain]\nchannel = "{version}"\ncomponents = ["cargo"]\n',
        "src/lib.rs": "#[test] fn adds() { assert_eq!(2 + 2, four::N); }",
    }
    with checkouts_for(files, confined=True).checkout("HEAD") as checkout:
        assert checkout.run_tests("cargo test").outcomes == {"adds": "passed"}
        assert checkout.run("rustup default stable && rustup set profile minimal").code == 0
        assert checkout.run("touch $(rustc --print sysroot)/planted").code != 0
