agent: codex
github: no
only: {workflows: CI, jobs: test, labels: bug}
artifacts: []
patterns: {match: ^BROKEN}
kinds: {bug: broken}
priority_labels: urgent
lanes_for: backlog
fixers: {run: make fix}
test_env: DATABASE_URL
protected: migrations/*
verify_runs: 2
labels: triage
reviewers: maintainer
bots: my-app[bot]
handover: inbox
inbox: false
setup:
branch_prefix: bot-
state_ref: refs/dawnpatrol/state
report_to: $OPS_URL
