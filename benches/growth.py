#!/usr/bin/env python3
"""Scans files that repeat one awkward piece of code, at two sizes, and fails if time grows faster than size."""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SMALL_BYTES = 400_000
GROWTH = 10
# Caches alone make the larger file cost more for each byte; work that is quadratic costs a hundred times as much.
WORST_RATIO = 30
TIMEOUT_SECONDS = 60


@dataclass
class Shape:
    """`piece` is repeated, with its number for `@` and the number before for `~`."""

    name: str
    extension: str
    piece: str
    head: str = ""
    tail: str = "\nconsole.log(patient.ssn)\n"

    def text(self, size: int) -> str:
        count = size // len(self.piece.replace("@", "0000").replace("~", "0000"))
        pieces = (self.piece.replace("@", str(n + 1)).replace("~", str(n)) for n in range(count))
        return self.head + "".join(pieces) + self.tail


NO_DATA = "\nconsole.log(count)\n"
SHAPES = [
    Shape("a leak on every line", "ts", "console.log(p@.ssn);\n"),
    Shape("leaks on one line", "js", "console.log(p@.ssn);"),
    Shape("a chain of assignments", "ts", "const v@ = v~;\n", "const v0 = patient.ssn;\n", "console.log(v999)"),
    Shape("one variable, written and logged", "py", "text += f'{patient.dob}'\nprint(text)\n"),
    Shape("a chain of calls", "ts", "function f@(a) { return f~(a); }\nconsole.log(f@(patient.ssn));\n"),
    Shape("one function, many callers", "py", "show(p@.ssn)\n", "def show(a):\n    print(a)\n"),
    Shape("aliases of a logger", "ts", "const say@ = say~;\nsay@(p.ssn);\n", "const say0 = console.log;\n"),
    Shape("a chain of members", "java", ".with@(ssn)", "log.info(b", ");"),
    Shape("a long argument list", "ts", "p@.ssn, ", "console.log(", ")"),
    Shape("a long concatenation", "ts", "'a' + b@ + ", "console.log(", "patient.ssn)"),
    Shape("a large object", "ts", "k@: p.ssn,\n", "const all = {", "}; console.log(all.k1, all)"),
    Shape("open calls", "ts", "console.log(ssn, "),
    Shape("open paths", "java", "System(", tail="ssn"),
    Shape("open requests", "ts", "post(model, messages, "),
    Shape("open templates", "ts", "`${ssn"),
    Shape("open tags", "tsx", "<a b={ssn}>"),
    Shape("open blocks", "rb", "if ssn\n", tail="puts ssn\n"),
    Shape("open heredocs", "rb", "a = <<~END@\n", tail="puts ssn\n"),
    Shape("open comments", "ts", "/* userAgent@\n", "console.log(count)\n", ""),
    Shape("starred lines in no comment", "ts", " * userAgent@\n", tail=NO_DATA),
    Shape("commented sinks", "ts", "/* console.log */\n", "save(ssn)\n", ""),
    Shape("one long name", "ts", "user_log_ai_", tail=NO_DATA),
    Shape("underscores", "py", "_" * 500 + "print", "ssn\n"),
    Shape("blanks", "ts", " " * 500 + "info", "ssn; logger\n"),
    Shape("suppressions", "ts", "console.log(p.ssn); // phisweep: ignore reviewed\n"),
]


def scan(binary: str, path: Path) -> tuple[float, int]:
    """The best of three times, and the number of findings."""
    command = [binary, "scan", "--no-cache", "--format", "jsonl", "--fail-on", "never", str(path)]
    times = []
    for _ in range(3):
        started = time.perf_counter()
        report = subprocess.run(command, capture_output=True, timeout=TIMEOUT_SECONDS, check=True).stdout
        times.append(time.perf_counter() - started)
    return min(times), report.count(b"\n") - 1


def grows_in_step(binary: str, shape: Shape, folder: Path) -> bool:
    path = folder / f"code.{shape.extension}"
    results = []
    for size in (SMALL_BYTES, SMALL_BYTES * GROWTH):
        path.write_text(shape.text(size))
        try:
            results.append(scan(binary, path))
        except subprocess.SubprocessError as error:
            print(f"{shape.name:34} {type(error).__name__} at {size} bytes")
            return False
    ratio = results[1][0] / results[0][0]
    cells = "".join(f"{seconds * 1000:8.0f} ms {findings:7} findings" for seconds, findings in results)
    print(f"{shape.name:34}{cells}{ratio:7.1f}x", flush=True)
    return ratio <= WORST_RATIO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary")
    binary = parser.parse_args().binary
    with tempfile.TemporaryDirectory() as folder:
        failed = [shape.name for shape in SHAPES if not grows_in_step(binary, shape, Path(folder))]
    if failed:
        sys.exit(f"grew too fast or failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
