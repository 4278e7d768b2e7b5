"""Imported only during a pass, by a name that the build cannot see."""

import importlib.resources
from pathlib import Path

NOTES = [
    Path(__file__).with_name("note.txt").read_text(),
    importlib.resources.files(__name__).joinpath("note.txt").read_text(),
]
