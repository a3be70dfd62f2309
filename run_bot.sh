#!/usr/bin/env bash
# Sets up whatever is missing, then runs `earshot ARGS`. `./run_bot.sh test` runs lint, types and tests.
set -euo pipefail

root=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/earshot
# One environment per user and lock file, so that accounts and checkouts never trip over each other.
venv=$cache/venv-$(cksum <"$root/requirements.txt" | cut -d ' ' -f 1)

fail() {
  echo "earshot: $1" >&2
  exit 1
}

find_python() {
  for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
    if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))' 2>/dev/null; then
      echo "$python"
      return
    fi
  done
  fail "Python 3.11 to 3.13 is needed. Install one, or name it in PYTHON."
}

# The lock belongs to descriptor 9, so it lasts for as long as the caller holds that open.
lock() {
  "$1" -c 'import fcntl; fcntl.flock(9, fcntl.LOCK_EX)'
}

install_packages() {
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --require-hashes --no-deps -r "$1" ||
    fail "Could not install the packages. Check the network and the free disk space, then run this again."
}

install() {
  python=$(find_python)
  mkdir -p "$cache" || fail "Cannot create $cache. Point XDG_CACHE_HOME at a folder that you can write."
  lock "$python"
  [ -e "$venv/ready" ] && [ -x "$venv/bin/python" ] && return
  echo "Installing Python packages (once, about a minute)..."
  "$python" -m venv --clear "$venv" ||
    fail "Could not make a virtual environment. On Debian or Ubuntu, install python3-venv."
  install_packages "$root/requirements.txt"
  touch "$venv/ready"
}

install_extra() {
  ready=$venv/ready-$1-$(cksum <"$root/requirements-$1.txt" | cut -d ' ' -f 1)
  [ -e "$ready" ] && return
  lock "$venv/bin/python"
  echo "Installing the $1 extra (once)..."
  install_packages "$root/requirements-$1.txt"
  touch "$ready"
}

# Only the commands that can read a file wait for the settings to be read.
wanted_extras() {
  case "${1:-} ${2:-}" in
    "test "* | "bench media") echo ocr speech ;;
    " " | "run "* | "chat "* | "doctor "*) PYTHONPATH=$root "$venv/bin/python" -P "$root/cogs/media/extras.py" ;;
  esac
}

if [ ! -e "$venv/ready" ] || [ ! -x "$venv/bin/python" ]; then
  install >&2 9<"$root/requirements.txt"
fi
for extra in $(wanted_extras "$@"); do
  install_extra "$extra" >&2 9<"$root/requirements.txt"
done

if [ "${1:-}" = test ]; then
  shift
  cd "$root"
  export PATH=$venv/bin:$PATH RUFF_NO_CACHE=true MYPY_CACHE_DIR=$cache/mypy
  ruff check .
  ruff format --check .
  lint-imports --no-cache
  unset PYTHONDONTWRITEBYTECODE  # or each process that a test starts compiles the whole source
  nice mypy &  # in the time that the tests spend waiting
  pytest -n 2 --dist worksteal -o cache_dir="$cache/pytest" "$@"
  wait $!
  exit
fi

if [ "${1:-}" = bench ]; then
  [ -f "$root/bench/${2:-}.py" ] || fail "Name a benchmark. docs/performance.md lists them."
  PYTHONPATH=$root OPENBLAS_NUM_THREADS=1 exec "$venv/bin/python" -m "bench.$2" "${@:3}"
fi

exec "$venv/bin/python" "$root/main.py" "$@"
