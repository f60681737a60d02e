#!/bin/sh
# Builds or unpacks inctx, installs it, and registers it in Claude Code's settings.
set -eu

usage() {
    cat <<'USAGE'
Usage: install.sh [ARCHIVE] [--uninstall] [OPTION...]

Builds inctx, puts it in ~/.cargo/bin (or $CARGO_INSTALL_ROOT/bin), and runs `inctx install`,
which shows its change to Claude Code's settings and asks. Run it again to upgrade.

  ARCHIVE        Take the program from this .tar.gz or .zip, made by packaging/build, and put
                 it in ~/.local/bin or in the place of an earlier one. That needs no Rust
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

# Compares the archive with its line in the SHA256SUMS beside it, if there is such a line.
check_archive() {
    sums=$(dirname -- "$archive")/SHA256SUMS
    expected=$(grep -sF "  ${archive##*/}" "$sums") || {
        echo "No SHA256SUMS beside the archive lists it, so it is not checked."
        return
    }
    if has sha256sum; then found=$(sha256sum <"$archive"); else found=$(shasum -a 256 <"$archive"); fi
    [ "${found%% *}" = "${expected%% *}" ] ||
        fail "$archive does not match its checksum in $sums." "Fetch or build both again."
}

# Unpacks the archive, and sets `built` to the program in it.
unpack() {
    [ -f "$archive" ] || fail "there is no file $archive." "Name an archive made by packaging/build."
    check_archive
    unpacked=$(mktemp -d)
    case $archive in
    *.zip) unzip -q "$archive" -d "$unpacked" ;;
    *) tar xzf - -C "$unpacked" <"$archive" ;;
    esac || fail "$archive could not be unpacked." "The cause is above. Nothing was changed."
    for built in "$unpacked"/*/"$program"; do :; done
    [ -f "$built" ] ||
        fail "there is no $program in $archive." "Name this system's inctx-VERSION-TARGET archive."
}

# Replaces the binary in one step, since hooks may be starting it.
copy_built() {
    mkdir -p "$root/bin"
    draft=$root/bin/.new-$$-$program
    cp "$built" "$draft"
    chmod 755 "$draft"
    "$draft" --version >/dev/null 2>&1 ||
        fail "this inctx does not start here, and nothing was changed." \
            "Take the archive for $(uname -sm), or build from source."
    mv -f "$draft" "$binary"
}

check_build_tools() {
    has cargo || fail "cargo is missing." \
        "Install Rust from https://rustup.rs, then run this again. Or name a built archive."
    case ${OS:-} in
    Windows_NT) ;;
    *) has cc || fail "a C compiler (cc) is missing, and Rust links with it." \
        "Install build-essential or gcc, or on macOS run: xcode-select --install" ;;
    esac
    [ -f "$source/Cargo.toml" ] ||
        fail "there is no Cargo.toml beside install.sh." "Run it from a copy of the source."
}

install_inctx() {
    [ -z "$archive" ] || unpack
    [ -n "$built" ] || check_build_tools
    if $dry_run; then
        echo "Would install ${archive:-${built:-a build of $source}} as $binary."
        [ ! -x "$binary" ] || "$binary" install "$@"
        return
    fi
    if [ -n "$built" ]; then
        copy_built
    else
        cargo install --locked --force --path "$source" --root "$root" ||
            fail "the build failed, and nothing was changed." \
                "The cause is above. If Rust is too old, run: rustup update"
    fi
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
    cargo uninstall --quiet --root "$root" inctx 2>/dev/null || rm -f "$binary"
    echo "Deleted $binary. Ledgers and backups stay in the state folder."
}

action=install_inctx
dry_run=false
archive=
for argument; do
    shift
    case $argument in
    -h | --help) usage && exit ;;
    --uninstall) action=uninstall_inctx && continue ;;
    --dry-run) dry_run=true ;;
    *.tar.gz | *.tgz | *.zip) archive=$argument && continue ;;
    esac
    set -- "$@" "$argument"
done

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
cargo_home=${CARGO_HOME:-${HOME:?is not set}/.cargo}
program=inctx
[ "${OS:-}" != Windows_NT ] || program=inctx.exe
# In an unpacked archive the program lies beside this script.
built=
[ ! -f "$source/$program" ] || built=$source/$program

if [ -n "${CARGO_INSTALL_ROOT:-}" ]; then
    root=$CARGO_INSTALL_ROOT
elif [ -e "$cargo_home/bin/$program" ]; then
    root=$cargo_home
elif [ -e "$HOME/.local/bin/$program" ] || [ -n "$archive$built" ]; then
    root=$HOME/.local
else
    root=$cargo_home
fi
binary=$root/bin/$program

unpacked=
draft=
trap 'rm -rf ${unpacked:+"$unpacked"} ${draft:+"$draft"}' EXIT
trap 'exit 130' HUP INT TERM
# Right after rustup has run, this shell does not know its folder yet.
if ! has cargo && [ -x "$cargo_home/bin/cargo" ]; then
    PATH=$PATH:$cargo_home/bin
fi

"$action" "$@"
