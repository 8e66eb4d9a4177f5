name: upload-artifact
description: Copies a folder into the run's store. STAND_IN_AFTER_UPLOAD then gets to tamper with the store.
inputs:
  name: {description: The artifact}
  path: {description: A folder}
  retention-days: {description: Not used}
  overwrite: {description: Whether to replace one of that name}
outputs:
  artifact-id: {description: Under which it is also kept in STAND_IN_BY_ID, value: "${{ steps.copy.outputs.id }}"}
runs:
  using: composite
  steps:
    - id: copy
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
        OVERWRITE: ${{ inputs.overwrite }}
      run: |
        [ -n "$(ls "$FOLDER" 2>/dev/null)" ] || { echo "::warning::No files were found."; exit 0; }
        cd "$STAND_IN_ARTIFACTS"
        [ "$OVERWRITE" != true ] || rm -rf "$NAME"
        mkdir "$NAME" && cp -r "$FOLDER"/* "$NAME"
        id=$((RANDOM * 32768 + RANDOM + 1)) && echo "id=$id" >>"$GITHUB_OUTPUT"
        [ -z "$STAND_IN_BY_ID" ] || cp -r "$NAME" "$STAND_IN_BY_ID/$id"
        sh -c "$STAND_IN_AFTER_UPLOAD"
