# Written by `dawnpatrol init`, which updates this file until someone edits it.
# Your own toolchain steps go in .github/actions/dawnpatrol-toolchain/action.yml.
# options: {"agent":"claude","source":"http://127.0.0.1:9/tools/dawnpatrol@0123456789abcdef0123456789abcdef01234567","cron":"0 6 * * 1-5","timezone":"Europe/Berlin","on_failure":true,"on_comment":true}
name: dawnpatrol

on: # zizmor: ignore[dangerous-triggers] an event only wakes it: no step takes code, text or artifacts from one
  schedule:
    - cron: "0 6 * * 1-5"
      timezone: Europe/Berlin
  workflow_dispatch:
    inputs:
      dry_run: {type: boolean, default: false, description: Show the plan and write nothing}
      max_lanes: {type: string, description: The most new lanes to open}
      finding: {type: string, description: Work on this finding only}
  workflow_run:
    workflows: ["CI"]
    types: [completed]
  issue_comment:
    types: [created]

permissions: {}

# The same test as the plan job's. An event that starts no job gets its own group, so it displaces no pending run.
concurrency:
  group: >-
    dawnpatrol-${{ (
    github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    || (contains(fromJSON('["failure", "timed_out"]'), github.event.workflow_run.conclusion)
    && contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event.workflow_run.event)
    && github.event.workflow_run.head_repository.full_name == github.repository && github.event.workflow_run.name != github.workflow
    && github.event.workflow_run.head_branch == github.event.repository.default_branch)
    || (startsWith(github.event.comment.body, '/dawnpatrol ') && github.event.comment.user.type != 'Bot'
    && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association))
    ) && 'patrol' || github.run_id }}

env:
  DAWNPATROL_SOURCE: "http://127.0.0.1:9/tools/dawnpatrol"
  DAWNPATROL_COMMIT: "0123456789abcdef0123456789abcdef01234567"

jobs:
  # Reads CI and issues, and decides. Can write, and runs none of the project's tests. A quiet morning ends here.
  plan:
    if: >-
      vars.DAWNPATROL_PAUSED != 'true' && (
      github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
      || (contains(fromJSON('["failure", "timed_out"]'), github.event.workflow_run.conclusion)
      && contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event.workflow_run.event)
      && github.event.workflow_run.head_repository.full_name == github.repository && github.event.workflow_run.name != github.workflow
      && github.event.workflow_run.head_branch == github.event.repository.default_branch)
      || (startsWith(github.event.comment.body, '/dawnpatrol ') && github.event.comment.user.type != 'Bot'
      && contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association)))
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
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - id: plan
        run: dawnpatrol job plan --out "$RUNNER_TEMP/plan"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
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
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - name: Install the agent
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/agent.sh" @anthropic-ai/claude-code@2.1.358
      - name: Install and probe bubblewrap
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/sandbox.sh"
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: plan, path: "${{ runner.temp }}/plan"}
      - run: dawnpatrol job work --plan "$RUNNER_TEMP/plan" --lane "$LANE" --out "$RUNNER_TEMP/result"
        env:
          LANE: ${{ matrix.lane }}
          DAWNPATROL_DIGEST: ${{ needs.plan.outputs.digest }}
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: "result-${{ matrix.lane }}", path: "${{ runner.temp }}/result", retention-days: 1, overwrite: true}

  # Judges the patch on a machine that the agent never touched. Runs the project's code, and holds no secret.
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
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - name: Install and probe bubblewrap
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/sandbox.sh"
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: plan, path: "${{ runner.temp }}/plan"}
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
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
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
          DAWNPATROL_DIGEST: ${{ needs.plan.outputs.digest }}
          DAWNPATROL_SEAL: ${{ needs.plan.outputs.seal }}
# checksum: 56da8d7bbbc72dd3 (how `dawnpatrol init` notices edits)
