name: setup
description: Any set-up action. For Node, it puts a program that only prints its version in the tool cache.
inputs:
  node-version: {description: A major version}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.node-version }}
      run: |
        echo "set up node $VERSION in $GITHUB_JOB"
        folder=$RUNNER_TOOL_CACHE/node/$VERSION.0.0/x64/bin
        mkdir -p "$folder"
        printf '#!/bin/sh\necho "%s.0.0 "\n' "$VERSION" >"$folder/node"
        chmod +x "$folder/node"
