name: dawnpatrol

on:
  schedule:
    - cron: "0 6 * * 1-5"
  workflow_dispatch:
    inputs:
      dry_run:
        description: Show the plan and write nothing
        type: boolean
        default: false

permissions: {}

concurrency:
  group: dawnpatrol

jobs:
  triage:
    name: triage
    runs-on: ubuntu-latest
    timeout-minutes: 35
    permissions:
      actions: read # runs, jobs and logs
      checks: read # other systems' checks
      statuses: read # other systems' statuses
      contents: write # lane branches and the state branch
      issues: write # the inbox
      pull-requests: write # drafts
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install
        run: |
          python3 -m venv .venv
          .venv/bin/pip install --quiet --require-hashes -r requirements.txt
      - name: Triage
        run: python3 triage/triage.py ${DRY_RUN:+--dry-run}
        env:
          GITHUB_TOKEN: ${{ github.token }}
          DRY_RUN: ${{ inputs.dry_run && 'yes' || '' }}
