#!/bin/sh
# Gets bubblewrap working on a runner. Failing is only a warning: the lane then says what it could not do.
set -u

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo -n "$@"; fi
}

install_bubblewrap() {
    as_root apt-get install -qq --yes --no-install-recommends bubblewrap
}

probe() {
    bwrap --ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --unshare-net true
}

if ! command -v bwrap >/dev/null; then
    install_bubblewrap || { as_root apt-get update -qq && install_bubblewrap; }
fi
# Ubuntu's AppArmor forbids user namespaces. Lift that only on a machine that is thrown away after the job.
if ! probe 2>/dev/null && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
    as_root sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0
fi
if ! probe; then
    echo "::warning::bubblewrap does not work on this runner, so no agent runs unless its config says" \
        "'sandbox: false'. Install bubblewrap, and allow user namespaces."
fi
