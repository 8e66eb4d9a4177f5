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
    bwrap --ro-bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --unshare-net "$@"
}

# Codex starts a bubblewrap of its own inside ours.
probe_nested() {
    probe bwrap --ro-bind / / --unshare-user --unshare-pid --unshare-net true 2>/dev/null
}

if ! command -v bwrap >/dev/null; then
    install_bubblewrap || { as_root apt-get update -qq && install_bubblewrap; }
fi
# Ubuntu's AppArmor limits user namespaces. Lift that only on a machine that is thrown away after the job.
if ! probe_nested && [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
    # Since 25.04, a profile also denies capabilities to whatever bubblewrap starts. Without that profile,
    # bubblewrap needs the setting, so the profile stays if the setting cannot be changed.
    if as_root sysctl -q -w kernel.apparmor_restrict_unprivileged_userns=0 && ! probe_nested; then
        as_root apparmor_parser --remove /etc/apparmor.d/bwrap-userns-restrict
    fi
fi
if ! probe true; then
    echo "::warning::bubblewrap does not work on this runner, so no job is replayed, and no agent runs unless its" \
        "config says 'sandbox: false'. Install bubblewrap, and allow user namespaces."
fi
