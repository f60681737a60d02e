#!/bin/sh
# Builds inctx, installs it, and registers it in Claude Code's settings.
set -eu

usage() {
    cat <<'USAGE'
Usage: install.sh [--uninstall] [OPTION...]

Builds inctx, puts it in ~/.cargo/bin (or $CARGO_INSTALL_ROOT/bin), and runs `inctx install`,
which shows its change to Claude Code's settings and asks. Run it again to upgrade.

  --uninstall    Undo the change to the settings, and delete the binary
  --yes          Do not ask
  --guard        Also put dropped instructions back
  --scope SCOPE  user (the default), project or local
  --dry-run      Change nothing
USAGE
}

fail() {
    printf 'error: %s\n%s\n' "$1" "$2" >&2
    exit 2
}

has() {
    command -v "$1" >/dev/null 2>&1
}

install_inctx() {
    has cargo || fail "cargo is missing." "Install Rust from https://rustup.rs, then run this again."
    case ${OS:-} in
    Windows_NT) ;;
    *) has cc || fail "a C compiler (cc) is missing, and Rust links with it." \
        "Install build-essential or gcc, or on macOS run: xcode-select --install" ;;
    esac
    [ -f "$source/Cargo.toml" ] ||
        fail "there is no Cargo.toml beside install.sh." "Run it from a copy of the source."

    if $dry_run; then
        echo "Would build $source and install it as $binary."
        [ ! -x "$binary" ] || "$binary" install "$@"
        return
    fi
    cargo install --locked --force --path "$source" --root "$root" ||
        fail "the build failed, and nothing was changed." \
            "The cause is above. If Rust is too old, run: rustup update"
    "$binary" install "$@"
    has inctx || echo "To run inctx by name, add $root/bin to your PATH."
    has claude || echo "Claude Code (claude) is not on your PATH; inctx starts working once it runs."
    echo "Start Claude Code, or restart it. If the line does not show, run: inctx doctor"
}

uninstall_inctx() {
    if [ ! -x "$binary" ]; then
        has inctx || { echo "There is no inctx at $binary or on the PATH." && return; }
        inctx uninstall "$@"
        echo "$(command -v inctx) was not installed by this script, so it stays."
        return
    fi
    "$binary" uninstall "$@"
    if $dry_run; then
        echo "Would delete $binary."
        return
    fi
    # Deleting a binary that is still registered would fail a hook on every event.
    for scope in user project local; do
        if "$binary" uninstall --dry-run --scope "$scope" 2>/dev/null | grep -q '^@@'; then
            echo "$binary stays, because the $scope settings still use it."
            return
        fi
    done
    cargo uninstall --quiet --root "$root" inctx 2>/dev/null || rm -f "$binary" "$binary.exe"
    echo "Deleted $binary. Ledgers and backups stay in the state folder."
}

action=install_inctx
dry_run=false
for argument; do
    shift
    case $argument in
    -h | --help) usage && exit ;;
    --uninstall) action=uninstall_inctx && continue ;;
    --dry-run) dry_run=true ;;
    esac
    set -- "$@" "$argument"
done

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
cargo_home=${CARGO_HOME:-${HOME:?is not set}/.cargo}
root=${CARGO_INSTALL_ROOT:-$cargo_home}
binary=$root/bin/inctx
# Right after rustup has run, this shell does not know its folder yet.
if ! has cargo && [ -x "$cargo_home/bin/cargo" ]; then
    PATH=$PATH:$cargo_home/bin
fi

"$action" "$@"
