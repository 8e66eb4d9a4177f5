"""The same workflow, run by `act` and by a replay, must print the same."""

import re
import subprocess

from tests.dawnpatrol.install.support import needs_tools, tool
from tests.support.replay import WORKFLOW, needs_sandbox

CALLER = """\
on: push
env: {LEVEL: caller}
jobs:
  call:
    uses: ./.github/workflows/called.yml
    with: {word: given}
"""
CALLED = """\
on:
  workflow_call:
    inputs:
      word: {type: string}
      other: {type: string, default: usual}
env: {A: workflow, B: workflow, C: workflow}
defaults: {run: {working-directory: sub}}
jobs:
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {n: [1], include: [{n: 1, extra: more}]}}
    env: {B: job, C: job, N: "${{ matrix.n }}"}
    steps:
      - uses: actions/checkout@v4
      - run: echo 'echo "$*" >> "$GITHUB_WORKSPACE/seen"' > note; chmod +x note; pwd >> "$GITHUB_PATH"
      - run: note env $A $B $C $N ${{ env.C }} ${{ matrix.extra }} ${{ inputs.word }} ${{ inputs.other }} "${PWD##*/}"
        env: {C: step}
      - id: first
        working-directory: .
        run: |
          note folder "$(ls -d sub)" $CI $GITHUB_ACTIONS $RUNNER_OS $GITHUB_EVENT_NAME
          echo "D=one=two" >> "$GITHUB_ENV"
          printf 'E<<END\\nline 1\\nline=2\\nEND\\n' >> "$GITHUB_ENV"
          echo "out=put" >> "$GITHUB_OUTPUT"
          echo "::set-output name=old::way"
          note same step "${D:-unset}"
      - run: note next step "$D" $E ${{ steps.first.outputs.out }} ${{ env.D }} ${{ steps.first.outputs.old }}
      - id: tolerated
        continue-on-error: true
        run: |
          false
          note never
      - run: note ${{ steps.tolerated.outcome }} ${{ steps.tolerated.conclusion }}
      - id: skipped
        if: steps.first.outputs.out == 'other'
        run: note never
      - if: failure()
        run: note never
      - if: ${{ always() && steps.skipped.outcome == 'skipped' && env.D != '' }}
        run: note condition
      - id: pipe
        shell: bash
        continue-on-error: true
        run: false | true
      - shell: sh
        run: note pipefail ${{ steps.pipe.outcome }}
      - shell: perl {0}
        run: system("note", "perl", 6 * 7)
      - id: action
        uses: ./.github/actions/outer
        with: {who: "${{ steps.first.outputs.out }}"}
        env: {F: from-caller}
      - run: note after ${{ steps.action.outputs.said }} $G "${F:-unset}" "[${{ steps.inner.outputs.said }}]"
      - run: sed 's/^/SEEN /' ../seen
"""
OUTER = """\
name: outer
description: outer
inputs: {who: {description: who}, how: {description: how, default: kindly}}
outputs: {said: {description: said, value: "${{ steps.inner.outputs.said }}"}}
runs:
  using: composite
  steps:
    - id: inner
      shell: bash
      run: |
        note composite ${{ inputs.who }} ${{ inputs.how }} $F "$(basename "$GITHUB_ACTION_PATH")" "$(ls -d sub)"
        echo "said=hello" >> "$GITHUB_OUTPUT"
        echo "G=from-action" >> "$GITHUB_ENV"
    - if: inputs.how == 'rudely'
      shell: bash
      run: note never
"""


@needs_sandbox
@needs_tools
def test_steps_mean_what_they_do_under_act(project):
    files = {".github/workflows/called.yml": CALLED, ".github/actions/outer/action.yml": OUTER, "sub/file": ""}
    project.commit({WORKFLOW: CALLER} | files)
    flags = ["-W", WORKFLOW, "-P", "ubuntu-latest=-self-hosted", "--no-cache-server"]
    act = subprocess.run(
        [tool("act"), "push", *flags], cwd=project.path, env=project.env, capture_output=True, text=True
    )
    assert act.returncode == 0, act.stdout + act.stderr
    by_act = re.findall(r"\| SEEN (.*?)\r?$", act.stdout, re.M)

    replayed = project.run("replay", "--workflow", "ci.yml", "--job", "call", "--json").json
    assert re.findall("SEEN (.*)", replayed["output"]) == by_act
    assert (len(by_act), "never" in by_act) == (10, False)
