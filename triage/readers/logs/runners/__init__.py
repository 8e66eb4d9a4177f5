"""Readers of test runners' output."""

from triage.readers.logs.runners.ant import read_ant
from triage.readers.logs.runners.ava import read_ava
from triage.readers.logs.runners.bazel import read_bazel
from triage.readers.logs.runners.cargo import read_cargo, read_nextest
from triage.readers.logs.runners.clojure import read_clojure
from triage.readers.logs.runners.ctest import read_ctest_log
from triage.readers.logs.runners.cucumber import read_cucumber
from triage.readers.logs.runners.dotnet import read_dotnet
from triage.readers.logs.runners.exunit import read_exunit
from triage.readers.logs.runners.ginkgo import read_ginkgo
from triage.readers.logs.runners.go import read_go
from triage.readers.logs.runners.googletest import read_googletest
from triage.readers.logs.runners.gradle import read_gradle
from triage.readers.logs.runners.jasmine import read_jasmine, read_karma
from triage.readers.logs.runners.jest import read_jest
from triage.readers.logs.runners.junit_console import read_junit_console
from triage.readers.logs.runners.maven import read_maven
from triage.readers.logs.runners.minitest import read_minitest
from triage.readers.logs.runners.mocha import read_mocha
from triage.readers.logs.runners.node_test import read_node_test
from triage.readers.logs.runners.phpunit import read_phpunit
from triage.readers.logs.runners.playwright import read_playwright
from triage.readers.logs.runners.prove import read_prove
from triage.readers.logs.runners.pytest import read_pytest
from triage.readers.logs.runners.rspec import read_rspec
from triage.readers.logs.runners.sbt import read_sbt
from triage.readers.logs.runners.tap import read_tap_log
from triage.readers.logs.runners.testthat import read_testthat
from triage.readers.logs.runners.unittest import read_unittest
from triage.readers.logs.runners.vitest import read_vitest
from triage.readers.logs.runners.xctest import read_xctest
from triage.readers.protocols import LogReader

# A runner that wraps another comes before it: nextest before Cargo, Ginkgo before Go, CTest before GoogleTest.
RUNNER_READERS: tuple[LogReader, ...] = (
    read_pytest,
    read_unittest,
    read_jest,
    read_vitest,
    read_playwright,
    read_mocha,
    read_node_test,
    read_jasmine,
    read_karma,
    read_ava,
    read_ginkgo,
    read_go,
    read_nextest,
    read_cargo,
    read_maven,
    read_gradle,
    read_ant,
    read_junit_console,
    read_sbt,
    read_rspec,
    read_minitest,
    read_phpunit,
    read_dotnet,
    read_ctest_log,
    read_googletest,
    read_exunit,
    read_xctest,
    read_clojure,
    read_testthat,
    read_cucumber,
    read_prove,
    read_tap_log,
    read_bazel,
)
