"""Run a command, and write its seconds and peak memory to a file: `meter.py FILE COMMAND...`.

A child's peak starts from its parent's, so the parent must be this small process and not the benchmark.
"""

import os
import sys
import time

began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - began
peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
os.write(os.open(sys.argv[1], os.O_WRONLY), f"{seconds} {usage.ru_utime + usage.ru_stime} {peak_bytes / 1e6}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
