#!/bin/sh
# `enable` adds this clone's line to your crontab, and `disable` removes it. Both keep every other line.
set -eu
export LC_ALL=C
fragment=@CLONE@/.git/dawnpatrol/heartbeat/crontab
mark='# dawnpatrol-widgets-741932d7'

case "${1:-}" in
enable) ours=$(grep -F -e "$mark" "$fragment") ;;
disable) ours= ;;
*)
    echo "usage: sh $0 enable|disable" >&2
    exit 2
    ;;
esac

if ! old=$(crontab -l 2>/dev/null); then
    # Only a crontab that does not exist may be taken as empty.
    why=$(crontab -l 2>&1 >/dev/null || :)
    case "$why" in
    *"no crontab"* | *"can't open"*"No such file"*) old= ;;
    *)
        printf '%s\n' "Your crontab could not be read, so it was left as it is. Is cron installed? $why" >&2
        exit 1
        ;;
    esac
fi

others=$(printf '%s\n' "$old" | grep -a -v -F -e "$mark") || [ $? -eq 1 ]
for part in "$others" "$ours"; do
    [ -z "$part" ] || printf '%s\n' "$part"
done | crontab -
echo "The heartbeat is ${1}d."
# checksum: 5ec83af9e4c5504b (how `dawnpatrol init` notices edits)
