#!/bin/sh
# Runs dawnpatrol as cron does: in this clone, with this PATH and its secrets. Try `sh dawnpatrol.sh doctor`.
# Written by `dawnpatrol init --heartbeat cron`. Run that again when a path changes.
export PATH=@BIN@:/usr/bin:/bin
export LANG=C.UTF-8
cd @CLONE@ || exit 1
env_file=@HOME@/.config/dawnpatrol/dawnpatrol-widgets-741932d7.env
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

log=@CLONE@/.git/dawnpatrol/heartbeat/log
said=$(run tick 2>&1)
code=$?
echo "$code" >"$last_tick"
umask 077

# Cron mails whatever is printed, and a lasting fault would be printed every minute.
if [ "$code" -eq 0 ]; then
    rm -f "$log.failure"
elif [ -e "$log.failure" ] && [ "$said" = "$(cat "$log.failure")" ]; then
    exit "$code"
else
    printf '%s\n' "$said" | tee "$log.failure" >&2
fi
if [ -n "$said" ]; then
    if [ -e "$log" ] && [ "$(($(wc -c <"$log")))" -gt 1000000 ]; then
        mv -f "$log" "$log.old"
    fi
    printf '%s\n%s\n' "--- $(date)" "$said" >>"$log"
fi
exit "$code"
# checksum: dcefc90cd67597de (how `dawnpatrol init` notices edits)
