"""Read the cues of SubRip and WebVTT files."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import webvtt

from ..errors import DataError


class Cue(NamedTuple):
    """A subtitle's text without its tags, and its times as "HH:MM:SS.mmm"."""

    text: str
    start_time: str
    end_time: str


def read_cues(lines: Iterable[str], subtitle_format: str, name: str | Path) -> list[Cue]:
    """Return the cues in `lines`, whose `subtitle_format` is "srt" or "vtt".

    Raises:
        DataError: If `lines` are not in that format. The message begins with `name`.
    """
    try:
        captions = webvtt.from_buffer(list(lines), format=subtitle_format).captions
    except webvtt.WebVTTError as error:
        raise DataError(f"{name}: is not valid {subtitle_format.upper()} ({error}).") from error
    return [Cue(caption.text, caption.start, caption.end) for caption in captions]
