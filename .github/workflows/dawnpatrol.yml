# Written by `dawnpatrol init`, which updates this file until someone edits it.
# Your own toolchain steps go in .github/actions/dawnpatrol-toolchain/action.yml.
# options: {"source":".","cron":"0 6 * * 1-5"}
# prettier-ignore
---
name: dawnpatrol

on:
  schedule:
    - cron: "0 6 * * 1-5"
  workflow_dispatch:
    inputs:
      dry_run: {type: boolean, default: false, description: Show the plan and write nothing}
      max_lanes: {type: string, description: The most new lanes to open}
      finding: {type: string, description: Work on this finding only}

permissions: {}

concurrency:
  group: dawnpatrol-patrol

jobs:
  # Reads CI and issues, and decides. Can write, and runs none of the project's tests. A quiet morning ends here.
  plan:
    if: vars.DAWNPATROL_PAUSED != 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions: {actions: read, checks: read, statuses: read, contents: write, issues: write, pull-requests: write}
    outputs:
      lanes: ${{ steps.plan.outputs.lanes }}
      base: ${{ steps.plan.outputs.base }}
      digest: ${{ steps.plan.outputs.digest }} # Lane jobs can replace an artifact, but not an output.
      seal: ${{ steps.plan.outputs.seal }} # Marks a verdict as the verify job's.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ github.event.repository.default_branch }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$GITHUB_WORKSPACE" HEAD
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - id: plan
        run: dawnpatrol job plan --out "$RUNNER_TEMP/plan"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
          DAWNPATROL_READ_TOKEN: ${{ github.token }}
          DAWNPATROL_DRY_RUN: ${{ github.event.inputs.dry_run }}
          DAWNPATROL_MAX_LANES: ${{ github.event.inputs.max_lanes }}
          DAWNPATROL_FINDING: ${{ github.event.inputs.finding }}
      - if: ${{ !cancelled() && steps.plan.outputs.lanes != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: plan, path: "${{ runner.temp }}/plan", retention-days: 1, overwrite: true}

  # Reproduces a failure and tries for a patch. Runs the project's code and holds the model key, so it cannot write.
  work:
    needs: plan
    if: ${{ !cancelled() && needs.plan.outputs.lanes != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 35
    permissions: {contents: read}
    strategy:
      fail-fast: false
      matrix: {lane: "${{ fromJSON(needs.plan.outputs.lanes || '[]') }}"}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ needs.plan.outputs.base }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$GITHUB_WORKSPACE" HEAD
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - name: Install and probe bubblewrap
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/sandbox.sh"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: plan, path: "${{ runner.temp }}/plan"}
      # Fetch what the failed job set up. If one of these fails, the lane says what is missing.
      - id: tools
        run: dawnpatrol job tools --plan "$RUNNER_TEMP/plan" --lane "$LANE"
        env: {LANE: "${{ matrix.lane }}", DAWNPATROL_DIGEST: "${{ needs.plan.outputs.digest }}"}
        continue-on-error: true
      - if: steps.tools.outputs.python
        uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: {python-version: "${{ steps.tools.outputs.python }}", allow-prereleases: true}
        continue-on-error: true
      - if: steps.tools.outputs.node
        uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: {node-version: "${{ steps.tools.outputs.node }}", package-manager-cache: false}
        continue-on-error: true
      - if: steps.tools.outputs.go
        uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version: "${{ steps.tools.outputs.go }}", cache: false}
        continue-on-error: true
      - if: steps.tools.outputs.java
        uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with: {java-version: "${{ steps.tools.outputs.java }}", distribution: "${{ steps.tools.outputs.java-distribution }}"}
        continue-on-error: true
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - run: dawnpatrol job work --plan "$RUNNER_TEMP/plan" --lane "$LANE" --out "$RUNNER_TEMP/result"
        env:
          LANE: ${{ matrix.lane }}
          DAWNPATROL_DIGEST: ${{ needs.plan.outputs.digest }}
          GITHUB_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: "result-${{ matrix.lane }}", path: "${{ runner.temp }}/result", retention-days: 1, overwrite: true}

  # Judges the patch on a machine that the agent never touched. Runs the project's code, and holds no model key.
  verify:
    needs: [plan, work]
    if: ${{ !cancelled() && needs.plan.outputs.lanes != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 35
    permissions: {contents: read}
    strategy:
      fail-fast: false
      matrix: {lane: "${{ fromJSON(needs.plan.outputs.lanes || '[]') }}"}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ needs.plan.outputs.base }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$GITHUB_WORKSPACE" HEAD
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - name: Install and probe bubblewrap
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/sandbox.sh"
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: plan, path: "${{ runner.temp }}/plan"}
      # Fetch what the failed job set up. If one of these fails, the lane says what is missing.
      - id: tools
        run: dawnpatrol job tools --plan "$RUNNER_TEMP/plan" --lane "$LANE"
        env: {LANE: "${{ matrix.lane }}", DAWNPATROL_DIGEST: "${{ needs.plan.outputs.digest }}"}
        continue-on-error: true
      - if: steps.tools.outputs.python
        uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with: {python-version: "${{ steps.tools.outputs.python }}", allow-prereleases: true}
        continue-on-error: true
      - if: steps.tools.outputs.node
        uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with: {node-version: "${{ steps.tools.outputs.node }}", package-manager-cache: false}
        continue-on-error: true
      - if: steps.tools.outputs.go
        uses: actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0
        with: {go-version: "${{ steps.tools.outputs.go }}", cache: false}
        continue-on-error: true
      - if: steps.tools.outputs.java
        uses: actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0
        with: {java-version: "${{ steps.tools.outputs.java }}", distribution: "${{ steps.tools.outputs.java-distribution }}"}
        continue-on-error: true
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # A work job that died left none.
        with: {name: "result-${{ matrix.lane }}", path: "${{ runner.temp }}/result"}
      - run: dawnpatrol job verify --plan "$RUNNER_TEMP/plan" --lane "$LANE" --result "$RUNNER_TEMP/result" --out "$RUNNER_TEMP/verdict"
        env:
          LANE: ${{ matrix.lane }}
          DAWNPATROL_DIGEST: ${{ needs.plan.outputs.digest }}
          DAWNPATROL_SEAL: ${{ needs.plan.outputs.seal }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: "verdict-${{ matrix.lane }}", path: "${{ runner.temp }}/verdict", retention-days: 1, overwrite: true}

  # Checks the artifacts, and opens drafts. Can write, and never checks out or runs a patch.
  publish:
    needs: [plan, verify]
    if: ${{ !cancelled() && needs.plan.outputs.lanes != '' }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions: {actions: read, checks: read, statuses: read, contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ github.event.repository.default_branch }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$GITHUB_WORKSPACE" HEAD
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true # The next step records what is missing.
        with: {path: "${{ runner.temp }}/artifacts"}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        continue-on-error: true
        with: {name: plan, path: "${{ runner.temp }}/plan"}
      - run: dawnpatrol job publish --plan "$RUNNER_TEMP/plan" --artifacts "$RUNNER_TEMP/artifacts"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
          DAWNPATROL_READ_TOKEN: ${{ github.token }}
          DAWNPATROL_DIGEST: ${{ needs.plan.outputs.digest }}
          DAWNPATROL_SEAL: ${{ needs.plan.outputs.seal }}
# checksum: c32c9ea3925e59a8 (how `dawnpatrol init` notices edits)
