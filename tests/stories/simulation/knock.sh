#!/usr/bin/env bash
# Git's hooks on the remote, its upload-pack and the agent are all this script. Each asks the simulation what happens.

ask() {
  exec 3<>"/dev/tcp/127.0.0.1/$SIMULATION_PORT"
  printf 'GET /simulation/%s HTTP/1.0\r\nAuthorization: token %s\r\n\r\n' "$1" "$SIMULATED_COMMAND" >&3
  read -r _ status _ <&3
  exec 3>&-
  [ "$status" = 200 ]
}

case ${0##*/} in
  update)
    ask "push?ref=$1&old=$2&new=$3"
    ;;
  reference-transaction)
    # The ref has moved, and receive-pack has yet to say so.
    [ "$1" != committed ] || ask pushed || kill -9 "$PPID"
    ;;
  upload-pack)
    ask fetch && exec git upload-pack "$@"
    ;;
  agent)
    [[ $(cat) =~ alpha|beta|gamma ]]
    part=${BASH_REMATCH[0]}
    if ask "agent?part=$part" && [ -n "$part" ]; then echo ok > "$part.txt"; fi
    echo '{"cost_usd": 0.25}'
    ;;
esac
