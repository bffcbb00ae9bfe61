"""Runs a command, and prints its seconds, CPU seconds and peak memory as JSON. Usage: measure.py STATUS COMMAND..."""

import json
import os
import sys
import time

expected, *command = sys.argv[1:]
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ, file_actions=quiet), 0)
seconds = time.perf_counter() - started
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(json.dumps({"seconds": seconds, "cpuSeconds": usage.ru_utime + usage.ru_stime, "peakBytes": peak}))
code = os.waitstatus_to_exitcode(status)
if code != int(expected):
    sys.exit(f"The command exited with {code}, and not with {expected}")
