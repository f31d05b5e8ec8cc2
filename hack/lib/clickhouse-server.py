"""Serves ClickHouse's HTTP and native protocols from libchdb.so, which holds all of clickhouse-local.

Usage: clickhouse-server.py LIBRARY [clickhouse-local options]
"""

import ctypes
import os
import signal
import sys

# clickhouse-local listens only while its query runs, so the last statement sleeps for ever.
SERVE = """
SYSTEM START LISTEN TCP;
SYSTEM START LISTEN HTTP;
SELECT sleepEachRow(3) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null
"""

# Unlike the real server, clickhouse-local aborts when a peer resets a native connection, as a killed shard does.
# So a child serves, and is replaced when it aborts.
while child := os.fork():
    signal.signal(signal.SIGTERM, lambda number, frame: os.kill(child, number))
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status != -signal.SIGABRT:
        sys.exit(status)
signal.signal(signal.SIGTERM, signal.SIG_DFL)

library = ctypes.CDLL(sys.argv[1])
library.chdb_query_cmdline.restype = ctypes.c_void_p
library.chdb_result_error.argtypes = [ctypes.c_void_p]
library.chdb_result_error.restype = ctypes.c_char_p

arguments = [argument.encode() for argument in ["clickhouse", *sys.argv[2:], "--query", SERVE]]
result = library.chdb_query_cmdline(len(arguments), (ctypes.c_char_p * len(arguments))(*arguments))
error = library.chdb_result_error(result) if result else None
sys.exit(error.decode(errors="replace") if error else "ClickHouse stopped serving")
