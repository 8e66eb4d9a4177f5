max_lanes: 0
max_open_prs: 4
max_runs: 2
max_duration: 1h 30m
max_cost: 2.5
stall_threshold: 3
test: python -m pytest -q
setup: pip install -e .
issues: issues.json
github: true
default_branch: main
only: {workflows: [CI], jobs: ["test *"], labels: [bug]}
ignore: {workflows: [Nightly*], jobs: [docs], labels: [wontfix]}
artifacts: [junit-*]
patterns:
  - {match: "^BROKEN (?P<test>\\S+): (?P<message>.*)"}
  - {match: ^one, class: test}
  - {match: ^two, class: build}
  - {match: ^three, class: lint}
  - {match: ^four, class: dependency}
  - {match: ^five, class: infra}
kinds: {bug: [broken], feature: [wish], question: [help]}
priority_labels: [urgent, soon]
max_issues: 500
lanes_for: [backlog, features, strangers]
agent: {name: claude, sandbox: true, model: small, tools: [Read, Edit], max_turns: 10, env: [PROXY_TOKEN]}
fixers:
  - {run: make fix}
  - {run: make fix, class: test, job: test}
  - {run: make fix, class: build}
  - {run: make fix, class: lint}
  - {run: make fix, class: dependency}
revert: true
checks: {lint: ruff check ., docs: make docs}
test_network: true
test_env: [DATABASE_URL]
test_timeout: 90s
verify_runs: 20
protected: [migrations/*]
max_patch_lines: 200
parallel_lanes: 1
bisect_steps: 0
max_lane_duration: 1d
max_attempts_per_lane: 2
max_attempts_per_day: 0
max_cost_per_lane: 0.5
max_cost_per_day: 0
max_lanes_per_day: 0
max_revisions: 0
labels: [triage]
reviewers: [acme/maintainers, maintainer]
handover: pr
inbox: true
bots: ["my-app[bot]"]
worktree_root: ../lanes
branch_prefix: bot/
state_ref: bot/state
report_to:
  - http://127.0.0.1:9/hook
  - ${OPS_URL}
  - desktop
  - issue
  - {webhook: "${OTHER_URL}", token: "${OPS_TOKEN}"}
  - {slack: "${SLACK_URL}"}
  - {issue: 12, token: "${ISSUE_TOKEN}"}
