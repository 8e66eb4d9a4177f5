#!/bin/sh
# Puts `dawnpatrol` on a job's PATH, from the source tree that holds this script.
# The tree runs as it is, so no build tool is fetched and every download has a hash.
set -eu

source=$(cd "$(dirname "$0")/../../.." && pwd)
home=$RUNNER_TEMP/dawnpatrol

for python in python3 python3.14 python3.13 python3.12 python3.11 ""; do
    if [ -z "$python" ]; then
        echo "::error::dawnpatrol needs Python 3.11 or later. Put one on this runner's PATH."
        exit 1
    fi
    if "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        break
    fi
done

"$python" -I -m venv "$home/venv"
"$home/venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-cache-dir --no-compile \
    --require-hashes --only-binary :all: --requirement "$source/requirements.txt"

site=$("$home/venv/bin/python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$source/pyproject.toml")
echo "$source" >"$site/dawnpatrol.pth"
mkdir -p "$site/dawnpatrol-$version.dist-info" "$home/bin"
printf 'Metadata-Version: 2.1\nName: dawnpatrol\nVersion: %s\n' "$version" >"$site/dawnpatrol-$version.dist-info/METADATA"

# Only the command goes on PATH, so `python` stays the project's. -I keeps the workspace out of our imports.
cat >"$home/bin/dawnpatrol" <<'END'
#!/bin/sh
exec "$(dirname "$0")/../venv/bin/python" -I -m dawnpatrol "$@"
END
chmod +x "$home/bin/dawnpatrol"
echo "$home/bin" >>"$GITHUB_PATH"
