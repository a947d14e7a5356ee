"""The clock that work is timed by."""

import sys
import time

# Processor time, which other programs disturb least. On Windows that ticks every 16 ms, so there it is the wall clock.
clock = time.perf_counter if sys.platform == "win32" else time.process_time
