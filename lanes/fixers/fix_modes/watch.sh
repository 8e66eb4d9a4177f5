# Runs before a check, and makes the programs in $dawnpatrol_programs record how they are started.
# A record is a line of base64: the tool, the folder, the variables, a line break, and the command, each ending in NUL.
# The records are printed when the shell exits.
dawnpatrol_calls=$HOME/.dawnpatrol-calls
rm -rf "$dawnpatrol_calls"
mkdir -p "$dawnpatrol_calls/bin"
: >"$dawnpatrol_calls/records"

cat >"$dawnpatrol_calls/record" <<'END'
record=$({ printf '%s\0' "$1" "$PWD"; shift; env -0; printf '%s\0' "
" "$@"; } | base64 | tr -d '\n')
# A file for each, since a long line is not appended in one piece.
file=$(mktemp "$0.XXXXXX") && echo "dawnpatrol-call $record" >"$file" && echo "$file" >>"$0s"
END

# For a tool that Node starts by its script's path, as Yarn does.
cat >"$dawnpatrol_calls/hook.cjs" <<'END'
const tool = /\/(?:bin-)?(prettier|eslint|biome)(?:\.[cm]?js)?$/.exec(process.argv[1] || "");
if (tool) require("child_process").spawnSync("/bin/sh", [__dirname + "/record", tool[1], ...process.argv]);
END

dawnpatrol_wrap() { # The tool's name, its real program, and where the wrapper goes.
    printf '#!/bin/sh\n/bin/sh "%s/record" %s "%s" "$@" </dev/null 2>/dev/null\nexec "%s" "$@"\n' \
        "$dawnpatrol_calls" "$1" "$2" "$2" >"$3" && chmod +x "$3"
}

# A wrapper such as tox or `npm run` finds a tool in a folder of its own, whatever PATH says.
find "$(git rev-parse --show-toplevel)" "$HOME" ${VIRTUAL_ENV:+"$VIRTUAL_ENV"} \
    -type d \( -name .git -o -name .dawnpatrol-calls \) -prune -o \
    -type d \( -name bin -o -name .bin -o -name site-packages \) -prune -print -o \
    -path '*/node_modules/*' -prune 2>/dev/null | while IFS= read -r folder; do
    [ -w "$folder" ] || continue
    if [ "${folder##*/}" = site-packages ]; then
        # For `python -m TOOL`.
        echo "import sys, os; a = getattr(sys, 'orig_argv', []); t = ''.join(a[2:3]).replace('_', '-');" \
            "a[1:2] == ['-m'] and t in '$dawnpatrol_programs'.split() and os.spawnv(os.P_WAIT, '/bin/sh'," \
            "['sh', '$dawnpatrol_calls/record', t, sys.executable, *a[1:]])" >"$folder/dawnpatrol-calls.pth"
        continue
    fi
    for name in $dawnpatrol_programs; do
        # rustup's and Corepack's programs go by their file's name, so they cannot be moved.
        case $name in cargo | rustfmt | go | npm | pnpm | yarn) continue ;; esac
        if [ -f "$folder/$name" ] && [ ! -e "$folder/.real-$name" ] &&
            ! git ls-files --error-unmatch "$folder/$name" >/dev/null 2>&1; then
            mv "$folder/$name" "$folder/.real-$name" && dawnpatrol_wrap "$name" "$folder/.real-$name" "$folder/$name"
        fi
    done
done || :

for name in $dawnpatrol_programs; do
    if real=$(command -v "$name"); then dawnpatrol_wrap "$name" "$real" "$dawnpatrol_calls/bin/$name"; fi
done
export PATH="$dawnpatrol_calls/bin:$PATH"
export NODE_OPTIONS="${NODE_OPTIONS:-} --require \"$dawnpatrol_calls/hook.cjs\""
trap 'echo; while IFS= read -r file; do cat "$file"; done <"$dawnpatrol_calls/records"' EXIT
