#!/usr/bin/env bash
# Walks a nested CLAUDE.md through its whole lifecycle, in a scratch home and with no client.
# Usage: examples/lifecycle.sh [PATH-TO-INCTX]
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
binary=${1:-$(command -v inctx || true)}
if [[ -z $binary ]]; then
    cargo build --quiet --manifest-path "$here/../Cargo.toml"
    binary=${CARGO_TARGET_DIR:-$here/../target}/debug/inctx
fi
binary=$(cd "$(dirname "$binary")" && pwd)/$(basename "$binary")

scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT
shop=$scratch/shop
mkdir -p "$shop"/packages/{api,web}
cd "$shop"
echo 'Run make test before a commit.' >CLAUDE.md
echo 'Every handler checks the tenant. Errors are problem+json.' >packages/api/CLAUDE.md
echo 'Components live beside their tests.' >packages/web/CLAUDE.md

inctx() {
    env -i HOME="$scratch" TERM="${TERM:-}" NO_COLOR="${NO_COLOR:-}" "$binary" "$@"
}

payload() {
    sed "s|/path/to/shop|$shop|" "$here/payloads/$1.json"
}

step() {
    printf '\n%s\n  ' "$2"
    payload "$1" | inctx hook
    payload statusline | inctx statusline --segments claude_md,tokens,dropped,rebilled
}

step start 'The session starts: the nested files are discovered.'
step load 'Claude reads a file in packages/api: its CLAUDE.md is loaded.'
step prompt 'The next prompt: it is resident.'
step compact 'A compaction: it is dropped.'
step load 'Claude reads there again: it is reloaded.'

printf '\n$ inctx tail\n'
inctx tail
printf '\n$ inctx status\n'
inctx status
