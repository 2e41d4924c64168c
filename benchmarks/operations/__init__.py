"""The real `serve` on loopback, under load and under faults. Run each as `python -m benchmarks.operations.X`.

Each runs on SQLite, and then on a throwaway database of the server that WEIGHIN_TEST_POSTGRES names.
Everything sent is simulated, and bounded in count and time.
"""

import benchmarks.site  # noqa: F401
