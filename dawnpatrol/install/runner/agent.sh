#!/bin/sh
# Puts an agent on a job's PATH, from its npm package at an exact version.
set -eu

package=${1:?usage: agent.sh PACKAGE@VERSION}
folder=$RUNNER_TEMP/dawnpatrol/agent

mkdir -p "$folder"
# Away from the workspace, whose .npmrc must not choose where the agent comes from.
cd "$folder"
npm install --prefix "$folder" --no-audit --no-fund --no-package-lock --save-exact "$package"
echo "$folder/node_modules/.bin" >>"$GITHUB_PATH"
