# Stands in for nvm. The replay has already found the one Node that this step asks for.
nvm() {
    case $1 in
    install | i | use) _nvm_has "$@" && export NVM_BIN="$DAWNPATROL_NODE_BIN" PATH="$DAWNPATROL_NODE_BIN:$PATH" ;;
    which) _nvm_has "$@" && echo "$DAWNPATROL_NODE_BIN/node" ;;
    current | version) node --version ;;
    exec | run) echo "A replay cannot run \`nvm $1\`. Choose the version with \`nvm use\`." >&2 && return 1 ;;
    esac
}

_nvm_has() {
    for _nvm_word; do
        case ${_nvm_word#v} in
        "$DAWNPATROL_NODE_VERSION") ;;
        [0-9]*) echo "A replay gives this step only Node $DAWNPATROL_NODE_VERSION, not $_nvm_word." >&2 && return 1 ;;
        esac
    done
}
