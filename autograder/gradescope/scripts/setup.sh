#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. Its harness needs the system's Python as it is,
# so ours goes in a folder of its own.
set -euo pipefail
umask 022
unset PYTHONPATH PYTHONHOME
export PYTHONNOUSERSITE=1 PIP_ROOT_USER_ACTION=ignore
root="${AUTOGRADER_ROOT:-/autograder}"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

cd "$root/source"
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --no-cache-dir --target "$scratch/tools" "py-rattler>=0.30,<0.31"
PYTHONPATH="$scratch/tools" python3 fetch_python.py @PYTHON@ "$root/python" "$scratch"
"$root/python/bin/python" -m pip install --quiet --no-cache-dir --no-warn-script-location -r requirements.txt

# The build fails here unless the reference gets full marks, run just as a student's code will be.
"$root/python/bin/python" -P -m autograder.gradescope prepare "$root"
