# Sourced. Puts a Python with the tests' packages first on this shell's path.

venv=$PWD/target/venv
if ! cmp -s tests/requirements.txt "$venv/requirements.txt"; then
  python3 -m venv "$venv" || { install_packages python3-venv && python3 -m venv "$venv"; }
  "$venv/bin/pip" install --quiet --prefer-binary --disable-pip-version-check -r tests/requirements.txt
  cp tests/requirements.txt "$venv"
fi
export PATH=$venv/bin:$PATH
# `tests/run` puts the Python package here.
export PYTHONPATH=$PWD/target/python
