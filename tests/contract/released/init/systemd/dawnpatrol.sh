#!/bin/sh
# Runs dawnpatrol as systemd does: in this clone, with this PATH and its secrets. Try `sh dawnpatrol.sh doctor`.
# Written by `dawnpatrol init --heartbeat systemd`. Run that again when a path changes.
export PATH=@BIN@:/usr/bin:/bin
export LANG=C.UTF-8
cd @CLONE@ || exit 1
env_file=@HOME@/.config/dawnpatrol/dawnpatrol-widgets-7a4e1d2b.env
last_tick=@CLONE@/.git/dawnpatrol/heartbeat/last-tick

run() {
    if [ -e "$env_file" ]; then
        set -- --env-file "$env_file" "$@"
    fi
    @BIN@/dawnpatrol "$@"
}

if [ "$*" != tick ]; then
    run "$@"
    exit
fi

beat() {
    run tick
    code=$?
    echo "$code" >"$last_tick"
    exit "$code"
}

# systemd starts no service that is still running, so while a routine is at work, the ticks come from here.
seconds=0 status=0 ticks=
while :; do
    if [ $((seconds % 60)) -eq 0 ]; then
        beat &
        ticks="$ticks $!"
    fi
    sleep 1
    seconds=$((seconds + 1)) alive=
    for tick in $ticks; do
        if kill -0 "$tick" 2>/dev/null; then
            alive="$alive $tick"
        else
            wait "$tick" || status=$?
        fi
    done
    ticks=$alive
    [ -n "$ticks" ] || exit "$status"
done
# checksum: 23c7014fbaaf9ccb (how `dawnpatrol init` notices edits)
