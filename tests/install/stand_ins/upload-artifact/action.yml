name: upload-artifact
description: Copies a folder into the run's store. STAND_IN_AFTER_UPLOAD then gets to tamper with the store.
inputs:
  name: {description: The artifact}
  path: {description: A folder}
  retention-days: {description: Not used}
  overwrite: {description: Whether to replace one of that name}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
        OVERWRITE: ${{ inputs.overwrite }}
      run: |
        [ -n "$(ls "$FOLDER" 2>/dev/null)" ] || { echo "::warning::No files were found."; exit 0; }
        cd "$STAND_IN_ARTIFACTS"
        [ "$OVERWRITE" != true ] || rm -rf "$NAME"
        mkdir "$NAME" && cp -r "$FOLDER"/* "$NAME"
        sh -c "$STAND_IN_AFTER_UPLOAD"
