"""Seeds that follow from what is being done, never from the order of work."""

import hashlib

from ensemblr.arrays import Ints


def seed_for(seed: int, purpose: str, rows: Ints | None = None) -> int:
    """A 31-bit seed from the run's seed, a purpose such as a learner's name, and training rows."""
    digest = hashlib.sha256(f"{seed}/{purpose}/".encode())
    if rows is not None:
        digest.update(rows.tobytes())
    return int.from_bytes(digest.digest()[:4], "little") >> 1
