name: dawnpatrol
description: >-
  Runs `dawnpatrol triage` in one job. One job does not split privileges: the write token, the model key and the
  project's code share a machine. `dawnpatrol init` writes a workflow that keeps them apart.

inputs:
  token:
    description: Pushes, and writes issues and drafts. Needs contents, issues and pull-requests to write.
    default: ${{ github.token }}
  read-token:
    description: Reads CI and issues. Needs actions, checks and statuses too. What it may not read is read with `token`.
    default: ${{ github.token }}
  dry-run:
    description: With `true`, show the plan and write nothing.
    default: "false"
  max-lanes:
    description: The most new lanes to open.
  max-open-prs:
    description: The most lanes that may wait for review at once.
  max-cost:
    description: US dollars that agents may spend.
  max-duration:
    description: Stop after this long, such as 20m.
  finding:
    description: Work on this finding only.

outputs:
  status:
    description: One of locked, paused, failed, degraded, empty, worked and unchanged.
    value: ${{ steps.triage.outputs.status }}
  run-id:
    description: The run's id in dawnpatrol's history.
    value: ${{ steps.triage.outputs.run-id }}
  findings:
    description: How many findings are open or blocked.
    value: ${{ steps.triage.outputs.findings }}
  pull-requests:
    description: The numbers of their pull requests, as a JSON array.
    value: ${{ steps.triage.outputs.pull-requests }}
  report:
    description: The path of a file that holds the output of `triage --json`.
    value: ${{ steps.triage.outputs.report }}

runs:
  using: composite
  steps:
    - name: Install dawnpatrol, with hashed dependencies
      shell: bash
      run: sh "$GITHUB_ACTION_PATH/dawnpatrol/install/runner/tool.sh"
    - name: Install bubblewrap and the configured agent
      if: inputs.dry-run != 'true'
      shell: bash
      run: |
        sh "$GITHUB_ACTION_PATH/dawnpatrol/install/runner/sandbox.sh"
        package=$("$RUNNER_TEMP/dawnpatrol/venv/bin/python" -I -m dawnpatrol.install.single_job agent)
        [ -z "$package" ] || sh "$GITHUB_ACTION_PATH/dawnpatrol/install/runner/agent.sh" "$package"
    - name: Triage
      id: triage
      shell: bash
      run: |
        case ${DRY_RUN,,} in
          true) flags=(--dry-run) ;;
          false | "") flags=() ;;
          *) echo "::error::The input dry-run must be true or false."; exit 2 ;;
        esac
        report=$(mktemp "$RUNNER_TEMP/dawnpatrol/report.XXXXXX")
        code=0
        dawnpatrol triage --json "${flags[@]}" ${MAX_LANES:+"--max-lanes=$MAX_LANES"} \
          ${MAX_OPEN_PRS:+"--max-open-prs=$MAX_OPEN_PRS"} ${MAX_COST:+"--max-cost=$MAX_COST"} \
          ${MAX_DURATION:+"--max-duration=$MAX_DURATION"} ${FINDING:+"--finding=$FINDING"} >"$report" || code=$?
        cat "$report"
        "$RUNNER_TEMP/dawnpatrol/venv/bin/python" -I -m dawnpatrol.install.single_job outputs "$report" >>"$GITHUB_OUTPUT"
        exit "$code"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        DAWNPATROL_READ_TOKEN: ${{ inputs.read-token }}
        DRY_RUN: ${{ inputs.dry-run }}
        MAX_LANES: ${{ inputs.max-lanes }}
        MAX_OPEN_PRS: ${{ inputs.max-open-prs }}
        MAX_COST: ${{ inputs.max-cost }}
        MAX_DURATION: ${{ inputs.max-duration }}
        FINDING: ${{ inputs.finding }}
