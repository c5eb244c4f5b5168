"""For files that only save work, and that count as absent if they are damaged."""

import hashlib

_SIZE = hashlib.sha256().digest_size


def with_checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest() + content


def checked(data: bytes) -> bytes | None:
    """The content that `with_checksum` was given. None if a byte has changed since."""
    return data[_SIZE:] if hashlib.sha256(data[_SIZE:]).digest() == data[:_SIZE] else None
