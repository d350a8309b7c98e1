"""Calls a Python reference as protocol.rs describes. Its arguments are the file, and the signature as JSON."""

import json
import os
import runpy
import struct
import sys
import time
from typing import Any, BinaryIO, Callable

ISOLATED = 2


def number(source: BinaryIO) -> int:
    return struct.unpack("<q", source.read(8))[0]


def get(source: BinaryIO, kind: str) -> Any:
    if kind == "f64":
        return struct.unpack("<d", source.read(8))[0]
    first = number(source)
    if kind.startswith("Vec<"):
        return [get(source, kind[4:-1]) for _ in range(first)]
    if kind == "String":
        return source.read(first).decode()
    if kind == "char":
        return chr(first)
    return bool(first) if kind == "bool" else first


def put(value: Any, kind: str) -> bytes:
    if kind.startswith("Vec<"):
        items = [put(item, kind[4:-1]) for item in value]
        return struct.pack("<q", len(items)) + b"".join(items)
    if kind == "String":
        return struct.pack("<q", len(value.encode())) + value.encode()
    if kind == "f64":
        return struct.pack("<d", value)
    return struct.pack("<q", ord(value) if kind == "char" else value)


def entry(path: str, signature: dict) -> Callable:
    sys.path.insert(0, os.path.dirname(path))
    sys.dont_write_bytecode = True
    module = runpy.run_path(path)
    owner = module.get(signature["class"])
    for name in signature["names"]:
        if hasattr(owner, name):
            return lambda *arguments: getattr(owner(), name)(*arguments)
        if name in module:
            return module[name]
    sys.exit(f"define a function `{signature['names'][-1]}`, or the class `{signature['class']}` with that method")


def answer(function: Callable, arguments: list, kind: str, sink: BinaryIO) -> None:
    before = time.perf_counter_ns()
    result = function(*arguments)
    elapsed = time.perf_counter_ns() - before
    try:
        encoded = put(result, kind)
    except (struct.error, TypeError, AttributeError):
        sys.exit(f"it returned {result!r:.200}, which is not of the method's type")
    sink.write(put(1, "i64") + encoded + put(elapsed, "i64"))
    sink.flush()


def main() -> None:
    signature = json.loads(sys.argv[2])
    function = entry(sys.argv[1], signature)
    source, sink = open("../cases", "rb"), open(os.environ["CARGO_ARENA_ANSWERS"], "wb")
    pace, time_slice = int(os.environ["CARGO_ARENA_PACE"]), int(os.environ["CARGO_ARENA_SLICE"])
    # However short the time slice is, the first case always runs.
    started = last = time.perf_counter_ns()
    while last - started <= time_slice and source.read(8):
        arguments = [get(source, kind) for kind in signature["params"]]
        if pace != ISOLATED or not hasattr(os, "fork"):
            answer(function, arguments, signature["returns"], sink)
            if pace == ISOLATED:
                break
        elif not os.fork():
            answer(function, arguments, signature["returns"], sink)
            os._exit(0)
        elif os.wait()[1]:
            os._exit(1)
        last = time.perf_counter_ns()
    sink.write(put(0, "i64"))
    sink.flush()


main()
