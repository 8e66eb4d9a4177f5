name: download-artifact
description: Copies from the run's store. Like the real one, it makes no sub-folder where it gets a single artifact.
inputs:
  name: {description: One artifact. Without it all}
  path: {description: Where to}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: |
        cd "$STAND_IN_ARTIFACTS"
        [ -n "$NAME" ] || [ "$(ls | wc -l)" -ne 1 ] || NAME=$(ls)
        [ -d "./$NAME" ] || { echo "::error::Artifact not found for name: $NAME"; exit 1; }
        mkdir -p "$FOLDER" && cp -r "./$NAME/." "$FOLDER"
