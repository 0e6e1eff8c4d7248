"""The build backend of the repository's root, so that `pip install` takes its URL or folder."""

import os

from maturin import *  # noqa: F403

os.chdir(os.path.dirname(__file__))
