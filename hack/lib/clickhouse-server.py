"""Serves ClickHouse's HTTP and native protocols from libchdb.so, which holds all of clickhouse-local.

Usage: clickhouse-server.py LIBRARY [clickhouse-local options]
"""

import ctypes
import sys

# clickhouse-local listens only while its query runs, so the last statement sleeps for ever.
SERVE = """
SYSTEM START LISTEN TCP;
SYSTEM START LISTEN HTTP;
SELECT sleepEachRow(3) FROM system.numbers SETTINGS max_block_size = 1 FORMAT Null
"""

library = ctypes.CDLL(sys.argv[1])
library.chdb_query_cmdline.restype = ctypes.c_void_p
library.chdb_result_error.argtypes = [ctypes.c_void_p]
library.chdb_result_error.restype = ctypes.c_char_p

arguments = [argument.encode() for argument in ["clickhouse", *sys.argv[2:], "--query", SERVE]]
result = library.chdb_query_cmdline(len(arguments), (ctypes.c_char_p * len(arguments))(*arguments))
error = library.chdb_result_error(result) if result else None
sys.exit(error.decode(errors="replace") if error else "ClickHouse stopped serving")
