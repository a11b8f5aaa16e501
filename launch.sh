#!/usr/bin/env bash
# Makes .venv, installs the tested versions into it, and hands over to `seqgpt`.
#   ./launch.sh [flags]   start the service     ./launch.sh test [--fast]   run the tests
#   ./launch.sh WORD ...  any other command of seqgpt, such as status or down
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
venv=$root/.venv
log=$venv/install.log
# A module is compiled at its first import and kept. Most are never imported.
unset PYTHONDONTWRITEBYTECODE

say() { echo "$*" >&2; }
pip() { PIP_COMPILE=0 "$venv/bin/python" -m pip "$@" >>"$log" 2>&1; }
pinned() { grep "^$1==" "$root/constraints.txt"; }

make_venv() {
  for python in ${PYTHON:-python3 python3.11 python3.12 python3.13}; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      say "Making a Python environment in $venv"
      "$python" -m venv "$venv" && return
    fi
  done
  say "Python 3.11 or newer with its venv module is needed. Name one with PYTHON=..."
  exit 1
}

of_gpus() { # $1: what to ask nvidia-smi. Prints the lowest first, and nothing when it does not know.
  timeout 20 nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null |
    grep -oE '^[0-9]+\.[0-9]+' | sort -V || true
}

choose_torch() { # Prints the build, and why. docs/running.md has the table.
  local driver capabilities
  driver=$(of_gpus driver_version) && driver=${driver%%.*}
  [[ $driver ]] || { echo "cpu No NVIDIA GPU answers here, so torch's CPU build is taken." && return; }
  ((driver >= 525)) || { echo "cpu Driver $driver is older than 525, so torch's CPU build is taken." && return; }
  capabilities=$(of_gpus compute_cap)
  local capability=${capabilities%%$'\n'*} newest=${capabilities##*$'\n'}
  local found="Driver $driver, compute capability ${capability:-unknown}:" tenths=${capability/./}
  if ((${tenths:-50} < 50)); then
    echo "cpu $found no build of torch runs on this GPU, so the CPU build is taken."
  elif ((driver >= 580 && ${tenths:-75} >= 75)); then
    echo "usual $found torch's usual build, for CUDA 13, is taken."
  elif ((${tenths:-0} >= 75 && ${newest%.*}0 >= 100)); then
    echo "cu129 $found CUDA 13 needs 580 and 12.6 lacks Blackwell, so torch's build for CUDA 12.9 is taken."
  else
    echo "cu126 $found CUDA 13 needs 580 and 7.5, so torch's build for CUDA 12.6 is taken."
  fi
}

fetch_torch() { # $1: the build. Its dependencies come with everything else.
  local wheel=(install --no-deps --retries 0 "$(pinned torch)+$1")
  if [[ $1 == usual ]]; then pip install --no-deps "$(pinned torch | sed s/==/===/)" && return || return; fi
  pip "${wheel[@]}" ||
    pip "${wheel[@]}" --timeout 15 --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl}/$1"
}

install_torch() {
  [[ $(uname) == Linux ]] || return 0
  local build why present
  read -r build why < <(choose_torch)
  present=$(compgen -G "$venv/lib/*/site-packages/torch-*.dist-info" || true)
  case $build:${present##*/} in
  cpu:?* | cu126:*+cu126.* | cu129:*+cu129.*) return ;; # every build runs on a CPU
  usual:*+cpu.* | usual:*+cu126.* | usual:) ;;
  usual:?*) return ;;
  esac
  say "$why"
  if [[ $build:$present == usual: ]] || fetch_torch "$build"; then
    rm -f "$venv"/.installed*
  elif [[ $build == cpu ]]; then
    say "There is none to be had, so the larger usual build will do."
  else
    say "It could not be downloaded, so the model may run on the CPU. Set TORCH_INDEX to a mirror."
    [[ $present ]] || fetch_torch cpu || true
  fi
}

install_with_uv() { # Several times as fast as pip. It reads none of pip's settings, so it is told.
  local index
  index=${PIP_INDEX_URL:-$("$venv/bin/python" -m pip config get global.index-url 2>/dev/null || true)}
  { [[ -x $venv/bin/uv ]] || pip install "$(pinned uv)"; } &&
    env ${index:+"UV_DEFAULT_INDEX=$index"} "$venv/bin/uv" pip install --python "$venv" "$@" >>"$log" 2>&1
}

install() { # $1: extras, such as [test]
  local stamp=$venv/.installed$1 wanted
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)$root
  [[ -x $venv/bin/pip ]] || make_venv
  # A start asks every time, since the driver may have changed.
  if [[ $starts || ! -f $stamp ]]; then install_torch; fi
  if [[ -f $stamp && $(<"$stamp") == "$wanted" ]]; then return; fi
  say "Installing the packages${1:+ and $1}. The log is $log"
  local packages=(--constraint constraints.txt --editable ".$1")
  if ! (cd "$root" && { install_with_uv "${packages[@]}" || pip install "${packages[@]}"; }); then
    tail -n 40 "$log" >&2
    say "The installation failed. All of its output is in $log"
    exit 1
  fi
  echo "$wanted" >"$stamp"
}

if [[ ${1:--} == -* ]]; then set -- up "$@"; fi
starts=$([[ $1 != up ]] || echo yes)
if [[ $1 == test ]]; then
  install '[test]'
  cd "$root"
  pytest=("$venv/bin/python" -m pytest) in_pairs=(-n 2 --dist loadfile --no-loadscope-reorder)
  if [[ ${2:-} == --fast ]]; then
    HF_HUB_OFFLINE=1 exec "${pytest[@]}" -m 'not outside and not long and not slow' "${in_pairs[@]}" "${@:3}"
  elif (($# > 1)); then
    exec "${pytest[@]}" "${@:2}"
  fi
  "${pytest[@]}" -m 'not alone and not slow' "${in_pairs[@]}"
  exec "${pytest[@]}" -m 'alone and not slow'
elif [[ " $* --source ${SEQGPT_SOURCE:-} " =~ \ --source[\ =]modelscope\  ]]; then
  install '[modelscope]'
else
  install ''
fi
exec "$venv/bin/seqgpt" "$@"
