# Written by `dawnpatrol init` from .github/routines/. Run it again when a routine's front matter changes.
# Your own toolchain steps go in .github/actions/dawnpatrol-toolchain/action.yml.
name: dawnpatrol routines

on: # zizmor: ignore[dangerous-triggers] no step takes code from an event, and its payload is only data
  schedule:
    - cron: "0 6 * * *" # collect, draft
    - cron: "6 2,8,14,20 * * *" # Retries deliveries, and runs what had to wait.
  workflow_dispatch:
    inputs:
      routine: {type: string, description: The routine to run now. Leave it empty for whatever is due}
  issue_comment:
    types: [created]
  release:

permissions: {}

# A newcomer cancels a pending run. Beats of one schedule stand in for each other; any other gets its own group.
concurrency:
  group: dawnpatrol-routines-${{ github.event.schedule || github.run_id }}

env:
  DAWNPATROL_SOURCE: "http://127.0.0.1:9/tools/dawnpatrol"
  DAWNPATROL_COMMIT: "0123456789abcdef0123456789abcdef01234567"
  # Each routine, its round, its lock, and a digest of the keys that this file was written from.
  DAWNPATROL_LAYOUT: |
    collect 1 collect 613b8224
    summary 1 summary f1919b80
    draft 2 draft e7a61db4

jobs:
  # Reads approvals, and puts what is due on the record. Can write, and runs no routine. A quiet beat ends here.
  open:
    if: >-
      vars.DAWNPATROL_PAUSED != 'true'
      && (github.event_name != 'issue_comment' ||
      (contains(github.event.comment.body, '/dawnpatrol approve') && github.event.comment.user.type != 'Bot'
      && (github.event.repository.private
      || contains(fromJSON('["OWNER", "MEMBER", "COLLABORATOR"]'), github.event.comment.author_association))))
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions: {actions: read, contents: write, issues: write, pull-requests: write}
    outputs:
      more: ${{ steps.beat.outputs.more }}
      base: ${{ steps.beat.outputs.base }}
      tickets: ${{ steps.beat.outputs.tickets }} # Their digests. A routine's job can replace an artifact, but not this.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ github.event.repository.default_branch }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - id: beat
        run: dawnpatrol job open --out "$RUNNER_TEMP/tickets"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
      - if: ${{ !cancelled() && steps.beat.outputs.tickets != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: tickets-1, path: "${{ runner.temp }}/tickets", retention-days: 1, overwrite: true}

  # The gate, sources, body and check of `collect`. Holds its own secrets, and can neither write nor deliver.
  run-collect:
    needs: [open]
    if: ${{ !cancelled() && contains(needs.open.outputs.tickets, '"run-collect"') }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions: {contents: read}
    outputs:
      product: ${{ steps.body.outputs.product }}
      artifact: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ needs.open.outputs.base }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: tickets-1, path: "${{ runner.temp }}/tickets"}
      - id: body
        run: dawnpatrol job body collect --from "$RUNNER_TEMP/tickets" --out "$RUNNER_TEMP/product"
        env:
          DAWNPATROL_TICKETS: ${{ needs.open.outputs.tickets }}
          TEAM: ${{ secrets.TEAM || vars.TEAM }}
      - id: upload
        if: ${{ !cancelled() && steps.body.outputs.product != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: run-collect, path: "${{ runner.temp }}/product", retention-days: 30, overwrite: true}

  # The gate, sources, body and check of `summary`. Holds its own secrets, and can neither write nor deliver.
  run-summary:
    needs: [open]
    if: ${{ !cancelled() && contains(needs.open.outputs.tickets, '"run-summary"') }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions: {contents: read}
    outputs:
      product: ${{ steps.body.outputs.product }}
      artifact: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ needs.open.outputs.base }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - name: Install the agent
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/agent.sh" @openai/codex@0.177.3
      - name: Install and probe bubblewrap
        run: sh "$RUNNER_TEMP/source/dawnpatrol/install/runner/sandbox.sh"
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: tickets-1, path: "${{ runner.temp }}/tickets"}
      - id: body
        run: dawnpatrol job body summary --from "$RUNNER_TEMP/tickets" --out "$RUNNER_TEMP/product"
        env:
          DAWNPATROL_TICKETS: ${{ needs.open.outputs.tickets }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY || vars.OPENAI_API_KEY }}
      - id: upload
        if: ${{ !cancelled() && steps.body.outputs.product != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: run-summary, path: "${{ runner.temp }}/product", retention-days: 30, overwrite: true}

  # Ends this round's runs and sends the queue, then opens the next round. Can write and deliver, and runs no routine.
  deliver-1:
    needs: [open, run-collect, run-summary]
    if: ${{ !cancelled() && needs.open.outputs.more == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions: {actions: read, contents: write, issues: write, pull-requests: write}
    outputs:
      more: ${{ steps.beat.outputs.more }}
      base: ${{ steps.beat.outputs.base }}
      tickets: ${{ steps.beat.outputs.tickets }} # Their digests. A routine's job can replace an artifact, but not this.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ github.event.repository.default_branch }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - id: beat
        run: dawnpatrol job deliver --round 1 --out "$RUNNER_TEMP/tickets"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
          DAWNPATROL_NEEDS: ${{ toJSON(needs) }}
          HOOK: ${{ secrets.HOOK || vars.HOOK }}
      - if: ${{ !cancelled() && steps.beat.outputs.tickets != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: tickets-2, path: "${{ runner.temp }}/tickets", retention-days: 1, overwrite: true}

  # The gate, sources, body and check of `draft`. Holds its own secrets, and can neither write nor deliver.
  run-draft:
    needs: [deliver-1]
    if: ${{ !cancelled() && contains(needs.deliver-1.outputs.tickets, '"run-draft"') }}
    runs-on: ubuntu-latest
    timeout-minutes: 40
    permissions: {contents: read}
    outputs:
      product: ${{ steps.body.outputs.product }}
      artifact: ${{ steps.upload.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ needs.deliver-1.outputs.base }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - if: hashFiles('.github/actions/dawnpatrol-toolchain/action.y*ml') != ''
        uses: ./.github/actions/dawnpatrol-toolchain # zizmor: ignore[self-repository] it is optional, and taken from the base commit
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with: {name: tickets-2, path: "${{ runner.temp }}/tickets"}
      - id: body
        run: dawnpatrol job body draft --from "$RUNNER_TEMP/tickets" --out "$RUNNER_TEMP/product"
        env:
          DAWNPATROL_TICKETS: ${{ needs.deliver-1.outputs.tickets }}
      - id: upload
        if: ${{ !cancelled() && steps.body.outputs.product != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with: {name: run-draft, path: "${{ runner.temp }}/product", retention-days: 30, overwrite: true}

  # Ends this round's runs and sends the queue. Can write and deliver, and runs no routine.
  deliver-2:
    needs: [deliver-1, run-draft]
    if: ${{ !cancelled() && needs.deliver-1.outputs.more == 'true' }}
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions: {actions: read, contents: write, issues: write, pull-requests: write}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with: {ref: "${{ github.event.repository.default_branch }}", persist-credentials: false}
      - name: Install dawnpatrol, with hashed dependencies
        run: |
          git init -q "$RUNNER_TEMP/source" && cd "$RUNNER_TEMP/source"
          git fetch -q --depth=1 "$DAWNPATROL_SOURCE" "$DAWNPATROL_COMMIT"
          git checkout -q FETCH_HEAD && sh dawnpatrol/install/runner/tool.sh
      - id: beat
        run: dawnpatrol job deliver --round 2 --out "$RUNNER_TEMP/tickets"
        env:
          GITHUB_TOKEN: ${{ secrets.DAWNPATROL_TOKEN || github.token }}
          DAWNPATROL_NEEDS: ${{ toJSON(needs) }}
          HOOK: ${{ secrets.HOOK || vars.HOOK }}
# checksum: f6250a9d918e00e0 (how `dawnpatrol init` notices edits)
