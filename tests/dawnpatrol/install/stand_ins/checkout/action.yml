name: checkout
description: A shallow clone of the fake GitHub's repository, with its branch checked out or a commit detached.
inputs:
  ref: {description: A branch or a commit, default: main}
  persist-credentials: {description: Not used}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        REF: ${{ inputs.ref || 'main' }}
      run: |
        git init -q . && git remote add origin "$STAND_IN_ORIGIN" && git fetch -q --depth=1 origin "$REF"
        if [[ $REF =~ ^[0-9a-f]{40}$ ]]; then git checkout -q "$REF"; else git checkout -q -B "$REF" FETCH_HEAD; fi
