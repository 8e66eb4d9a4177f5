"""The actions that change nothing about whether a job's checks pass."""

import re

_CACHES = r"""
    actions/cache(/restore|/save)? | (buildjet|useblacksmith|runs-on|warpbuilds)/cache(/restore|/save)?
    | swatinem/rust-cache | gradle/actions/setup-gradle
"""
_REPORTS = r"""
    actions/upload-artifact(/merge)? | codecov/[\w-]+ | coverallsapp/github-action
    | codacy/codacy-coverage-reporter-action
    | dorny/test-reporter | mikepenz/action-junit-report | enricomi/publish-unit-test-result-action(/\w+)?
    | test-summary/action | scacap/action-surefire-report | github/codeql-action/upload-sarif
    | testlens-app/setup-testlens
"""
_RUNNER_UPKEEP = r"""
    step-security/harden-runner | githubsecuritylab/actions-permissions/monitor | styfle/cancel-workflow-action
    | jlumbroso/free-disk-space | easimon/maximize-build-space | catchpoint/workflow-telemetry-action
    | gradle/wrapper-validation-action | gradle/actions/wrapper-validation | [\w-]+/[\w-]{0,60}problem-matchers?[\w-]*
"""
_PASSED_OVER = re.compile("|".join((_CACHES, _REPORTS, _RUNNER_UPKEEP)), re.VERBOSE)


def is_passed_over(name: str) -> bool:
    return bool(_PASSED_OVER.fullmatch(name))
