"""Refuse a Python version that onnxruntime has no build for. setup.cfg has the metadata."""

import sys

from setuptools import setup

if sys.version_info >= (3, 15):
    sys.exit(
        f"spacy-wsd needs Python 3.14: onnxruntime has no build for Python "
        f"3.{sys.version_info.minor}. Create the environment with: python3.14 -m venv .venv"
    )

setup()
