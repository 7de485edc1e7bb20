import time

PATIENCE_SECONDS = 120  # generous: it costs nothing while things work


def until(read, wanted=bool):
    """The first value of `read()` that passes `wanted`: a test, or a text to be contained."""
    passes = wanted if callable(wanted) else lambda value: wanted in value
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not passes(value := read()):
        assert time.monotonic() < deadline, f"still waiting for {wanted!r}; last saw:\n{value}"
        time.sleep(0.1)
    return value
