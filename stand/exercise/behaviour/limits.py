"""The limits of the subprocess. A sequence normally takes about a millisecond."""

SEQUENCE_CPU_SECONDS = 2
SEQUENCE_TIMEOUT_SECONDS = 8  # wall time, for a call that blocks without using the CPU
TOTAL_TIMEOUT_SECONDS = 30
MAX_MEMORY_BYTES = 2 * 2**30
