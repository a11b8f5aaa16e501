#!/usr/bin/env bash
# Makes .venv, installs the tested versions into it, and hands over to `seqgpt`.
#   ./launch.sh [flags]   start the service     ./launch.sh test   run the tests
#   ./launch.sh WORD ...  any other command of seqgpt, such as status or down
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv

make_venv() {
  for python in ${PYTHON:-python3 python3.11 python3.12 python3.13}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      "$python" -m venv "$venv" && return
    fi
  done
  echo "Python 3.11 or newer with its venv module is needed. Name one with PYTHON=..." >&2
  exit 1
}

install_cpu_torch() {
  # On Linux the usual build brings gigabytes of CUDA libraries. Try for the small one first.
  if [[ $(uname) != Linux ]] || nvidia-smi -L &>/dev/null; then return; fi
  local torch=(install --quiet --no-deps --retries 0 "$(grep '^torch==' "$root/constraints.txt")+cpu")
  echo "No NVIDIA GPU here: looking for the CPU build of torch..." >&2
  "$venv/bin/python" -m pip "${torch[@]}" 2>/dev/null ||
    "$venv/bin/python" -m pip "${torch[@]}" --timeout 15 --index-url https://download.pytorch.org/whl/cpu ||
    echo "There is none to be had, so the larger usual build will do." >&2
}

install() { # $1: extras, such as [test]
  local stamp=$venv/.installed$1 wanted
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)$root
  if [[ -f $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
  [[ -x $venv/bin/pip ]] || make_venv
  "$venv/bin/python" -m pip show --quiet torch &>/dev/null || install_cpu_torch
  (cd "$root" && "$venv/bin/python" -m pip install --constraint constraints.txt --editable ".$1") >&2
  echo "$wanted" >"$stamp"
}

if [[ ${1:-} == test ]]; then
  install '[test]'
  cd "$root"
  if (($# > 1)); then exec "$venv/bin/python" -m pytest "${@:2}"; fi
  "$venv/bin/python" -m pytest -m 'not alone and not slow' -n 2 --dist loadfile --no-loadscope-reorder
  exec "$venv/bin/python" -m pytest -m 'alone and not slow'
fi
install ''
if [[ ${1:--} == -* ]]; then set -- up "$@"; fi
exec "$venv/bin/seqgpt" "$@"
