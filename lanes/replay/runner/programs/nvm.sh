# Stands in for nvm. The replay has already found the one Node that this step asks for.
nvm() {
    case $1 in
    install | i | use) export NVM_BIN="$DAWNPATROL_NODE_BIN" PATH="$DAWNPATROL_NODE_BIN:$PATH" ;;
    current | version) node --version ;;
    esac
}
