"""Name cache files and checkpoints after their inputs."""

import hashlib
from collections.abc import Iterable


def compute_digest(parts: Iterable[bytes | str]) -> str:
    """Return the first 16 hexadecimal digits of the SHA-256 of `parts`, concatenated."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.encode() if isinstance(part, str) else part)
    return digest.hexdigest()[:16]
