#!/usr/bin/env bash
# Installs what the tests need and runs every test. All but the system's programs goes inside this folder.
#
#   tests/run.sh             everything
#   tests/run.sh NAME        the tests whose names contain NAME
#   tests/run.sh --install   only install
#
# Tests of real API descriptions run where TOOLGATE_CORPUS names a folder of them.
set -euo pipefail
cd "$(dirname "$0")/.."
peers=$PWD/tests/peers
installed=$peers/.installed
mkdir -p "$installed/bin"
export PATH=$installed/bin:$PATH

fail() {
    echo "tests/run.sh: $1" >&2
    exit 1
}

# Runs an install step, unless it has run since FILE last changed.
once_for() {
    local file=$1 stamp
    stamp=$installed/$2.done
    cmp -s "$file" "$stamp" || { "$2" && cp "$file" "$stamp"; }
}

# The conformance suite needs Node 22.
install_node() {
    local folder
    if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
        folder=$(dirname "$(command -v node)")
    elif command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$installed/node" --channel conda-forge nodejs=24
        folder=$installed/node/bin
    else
        fail "install Node 22 or newer, or micromamba, which can fetch it"
    fi
    ln -sf "$folder/node" "$folder/npm" "$installed/bin/"
    hash -r
}

# Makes sure of a program, from the Debian package of its name. ADVICE is for where that cannot be installed.
need() {
    local program=$1 advice=$2
    ! command -v "$program" >/dev/null || return 0
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || fail "$advice"
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq "$program"
}

install_npm_packages() {
    (cd "$peers" && npm ci)
}

install_console_packages() {
    (cd assets/console && npm ci)
}

install_python_packages() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || fail "install Python 3.11 or newer"
    python3 -m venv "$installed/venv" && "$installed/venv/bin/pip" install --quiet --requirement "$peers/requirements.txt"
}

# The server that the conformance suite expects. It comes only with the Python SDK's sources.
install_conformance_fixture() {
    rm -rf "$installed/fixture"
    "$installed/venv/bin/pip" download --quiet --no-deps --no-binary mcp --dest "$installed/fixture" \
        "$(grep '^mcp==' "$peers/requirements.txt")" &&
        tar -xzf "$installed"/fixture/mcp-*.tar.gz -C "$installed/fixture" --strip-components 1
}

[ -n "${CHROMIUM:-}" ] || need chromium "install Chromium, or set CHROMIUM to its path"
need pebble "install pebble, the ACME authority for tests, from github.com/letsencrypt/pebble"
need curl "install curl, which the guides use"
need jq "install jq, which the guides use"
[ -x "$installed/bin/node" ] || install_node
once_for "$peers/package-lock.json" install_npm_packages
once_for assets/console/package-lock.json install_console_packages
once_for "$peers/requirements.txt" install_python_packages
once_for "$peers/requirements.txt" install_conformance_fixture
[ "${1:-}" != --install ] || exit 0

flags=(--include-ignored --skip real_model --skip soak --skip make_the_fixture)
if [ -z "${TOOLGATE_CORPUS:-}" ]; then
    echo "TOOLGATE_CORPUS is not set, so the tests of real descriptions are skipped." >&2
    flags+=(--skip corpus)
fi
cargo test --locked --no-fail-fast -- "${flags[@]}" "$@"
