#!/usr/bin/env bash
# Gives the autograder a Python of its own. The system's stays as it is, because Gradescope's harness uses it.
set -euo pipefail
umask 022
source=$(cd "$(dirname "$0")" && pwd)
tools=$(dirname "$source")/python

if ! python3 -m pip --version >/dev/null 2>&1 || ! ldconfig -p | grep libseccomp >/dev/null; then
  apt-get update
  apt-get install -y python3-pip libseccomp2
fi
python3 -m pip install --quiet --target "$tools/uv" uv
export UV_PYTHON_INSTALL_DIR=$tools/interpreters
"$tools/uv/bin/uv" venv --python "$(cat "$source/python-version")" "$tools/venv"
"$tools/uv/bin/uv" pip install --python "$tools/venv" --compile-bytecode -r "$source/requirements.txt"
