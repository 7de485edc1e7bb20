"""Size limits. Past one, the user's own input is refused and a teammate's file is skipped."""

CHECKPOINT_BYTES = 4 * 1024 * 1024
CHECKPOINT_DEPTH = 64
FIELD_CHARS = 20_000
LEDGER_BYTES = 16 * 1024 * 1024
CONFIG_BYTES = 1024 * 1024
QUERY_CHARS = 1_000


def too_large(limit: int) -> str:
    return f"larger than the limit of {limit // 2**20} MiB"
