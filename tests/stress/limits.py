#!/usr/bin/env python3
"""Passes each stated limit under a cap on memory and time, and fills a disk. Needs Linux.

Usage: tests/stress/limits.py BINARY
The full disk is a small tmpfs, so that part runs only for a user who may mount one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

MIB = 1 << 20
CAP_BYTES = 3072 * MIB
CAP_SECONDS = 60
BINARY = str(Path(sys.argv[1]).resolve())
LEAK = b"console.log(patient.dob);\n"
TABLE = b"ward,salary\nRenal,51200\nOncology,98750\n"


def run(arguments: str, stdin: str = os.devnull, stdout: str | None = None):
    """The exit code, the output, the seconds, and the peak memory in MB of the largest process."""
    with open(stdin, "rb") as source, tempfile.TemporaryFile() as log, open(stdout or os.devnull, "wb") as sink:
        started = time.perf_counter()
        capped = ["prlimit", f"--data={CAP_BYTES}", "timeout", "-sKILL", str(CAP_SECONDS)]
        command = [*capped, BINARY, *arguments.split()]
        child = subprocess.Popen(command, stdin=source, stdout=sink if stdout else log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        log.seek(0)
        return os.waitstatus_to_exitcode(status), log.read().decode(), seconds, usage.ru_maxrss >> 10


def write(name: str, *parts: bytes | tuple[bytes, int], size: int = 0) -> str:
    """A pair is repeated to that many MiB, and `size` pads the file with a hole."""
    with open(name, "wb") as file:
        for part in parts:
            if isinstance(part, bytes):
                file.write(part)
            else:
                file.writelines([part[0] * -(-MIB // len(part[0]))] * part[1])
        if size:
            file.truncate(size)
    return name


def docx(name: str, *body: bytes) -> str:
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
        link = '<Relationships><Relationship Type="x/officeDocument" Target="word/document.xml"/></Relationships>'
        archive.writestr("_rels/.rels", link)
        with archive.open("word/document.xml", "w") as part:
            part.writelines(body)
    return name


def pdf(name: str, *streams: bytes) -> str:
    """One page that draws the first of these deflated streams, each of which can draw the next as /Next."""
    objects = [b"<</Type/Catalog/Pages 2 0 R>>", b"<</Type/Pages/Kids[3 0 R]/Count 1>>"]
    resources = b"/Resources<</XObject<</Next %d 0 R>>>>"
    objects.append(b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R" + resources % 5 + b">>")
    for number, stream in enumerate(streams, 4):
        form = b"<</Subtype/Form/BBox[0 0 99 99]/Filter/FlateDecode/Length %d" % len(stream)
        objects.append(form + resources % (number + 1) + b">>\nstream\n" + stream + b"\nendstream")
    body = [b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1)]
    return write(name, b"%PDF-1.7\n", *body, b"trailer\n<</Root 1 0 R>>\n%%EOF\n")


def deflated_blanks(mebibytes: int) -> bytes:
    packer = zlib.compressobj(1)
    return b"".join(packer.compress(b" " * MIB) for _ in range(mebibytes)) + packer.flush()


def numbers(name: str, rows: int, columns: int) -> str:
    with open(name, "w") as file:
        file.write(",".join(f"c{column}" for column in range(columns)) + "\n")
        file.writelines(",".join(map(str, range(row * columns, (row + 1) * columns))) + "\n" for row in range(rows))
    return name


def shell(command: str) -> str:
    return write("event", json.dumps({"tool_name": "Bash", "tool_input": {"command": command}}).encode())


def job(code: str, options: str = "") -> str:
    return f"run {write('job.py', code.encode())} {write('table.csv', TABLE)} {options}"


def limits() -> Iterator[tuple[str, ...]]:
    """The limit, what its refusal says, the command, and any standard input."""
    yield "A source file of 64 MiB", "64 MiB", "scan " + write("a.ts", LEAK, (b"let a = 1;\n", 65))
    yield "A line of 64 MiB", "64 MiB", "scan --mode line " + write("a.ts", LEAK[:-1], (b"a;", 65))
    yield "Code on standard input", "64 MiB", "scan --stdin ts", write("a.ts", LEAK, (b"let a = 1;\n", 65))
    yield "A text of 256 MiB", "256 MiB", "redact " + write("a.txt", (b"word ", 1), size=4096 * MIB)
    yield "Endless standard input", "256 MiB", "redact", "/dev/zero"
    yield "A list of 32 MiB", "32 MiB", "verify --terms " + write("a.txt", b"word", size=33 * MIB)
    os.mkdir("project")
    write("project/phisweep.toml", (b"# comment\n", 5))
    yield "A configuration of 4 MiB", "4 MiB", "scan project"
    yield "A PDF of 512 MiB", "512 MiB", "pii " + write("a.pdf", b"%PDF-1.7\n", size=4096 * MIB)
    yield "A CSV row of 64 MiB", "64 MiB", "pii " + write("a.csv", TABLE, (b"word ", 65))
    yield "A JSON value of 64 MiB", "64 MiB", "pii " + write("a.json", b'["', (b"word ", 65), b'"]')
    yield "A line of JSON Lines", "64 MiB", "pii " + write("a.jsonl", b'["', (b"word ", 65), b'"]')
    yield "A line of HL7", "64 MiB", "pii " + write("a.hl7", b"MSH|^~\\&|", (b"word ", 65))
    yield "16,384 columns", "16,384", "pii " + write("a.csv", (b"a,", 10))
    yield "128 levels of JSON", "too deeply", "pii " + write("a.json", (b"[", 10), (b"]", 10))
    yield "256 levels of XML", "too deeply", "pii " + docx("a.docx", b"<a>" * 100_000)
    yield "200 times the zipped size", "200 times", "pii " + docx("a.docx", *[b" " * MIB] * 500)
    yield "A parser's 20 s", "too long", "pii " + pdf("a.pdf", *[zlib.compress(b"/Next Do " * 50)] * 10)
    yield "A parser's 2 GiB", "2 GiB", "pii " + pdf("a.pdf", deflated_blanks(3000))
    yield "A twin of 10 million cells", "10 million", f"twin {numbers('a.csv', 2000, 5001)} twin.csv"
    yield "A job's code of 1 MiB", "1 MiB", job("#" * (MIB + 1))
    job("print(1)")
    yield "A data file of 1 GiB", "1 GiB", "run job.py " + write("a.csv", TABLE, size=1025 * MIB)
    yield "20 million different values", "20 million", "run job.py " + numbers("a.csv", 1_050_000, 20)
    yield "A timeout of 3,600 s", "3600", job("", "--timeout 3601")
    yield "A job's time, here 1 s", "time limit", job("while True: pass", "--timeout 1")
    yield "A job's memory", "emory", job("bytearray(5 << 30)")
    yield "A job's output of 16 MiB", "output", job("while True: print('x' * 999)")
    yield "A job's 32 processes", "processes", job("import os, time\nfor _ in range(6): os.fork()\ntime.sleep(9)")
    yield "A job's 10,000 files", "scratch", job("for n in range(10**6): open(str(n), 'w')")
    yield "A job's 2 GiB of files", "scratch", job("for n in range(99): open(str(n), 'wb').write(bytes(64 << 20))")
    yield "A hook event of 128 MiB", "128 MiB", "guard", "/dev/zero"
    yield "A command of 4 MiB", "Blocked", "guard", shell("echo " + "a" * 4 * MIB)
    yield "A command 32 levels deep", "Blocked", "guard", shell("echo " + "$(" * 9999 + ")" * 9999)
    yield "A command 100,000 paths wide", "Blocked", "guard", shell("cat " + "{a,b}" * 40)
    yield "A path of 256 parts", "256 parts", "guard", shell("cat " + "a/" * 300)


def files_in(folder: str) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def full_disk() -> Iterator[tuple[str, bool]]:
    """Whether each command fails, or does without, and leaves the files on the disk as they were."""
    os.mkdir("src")
    for number in range(20):
        write(f"src/{number}.ts", LEAK * 1000)
    numbers("long.csv", 2000, 10)
    run("twin table.csv full/twin.csv")
    run("scan src/0.ts --rule pii-to-log --write-baseline full/baseline.json")
    for name in ["report", "CLAUDE.md", "phisweep.toml"]:
        write(f"full/{name}", b"# earlier")
    # Room for each write to begin, and for none but the shortest to end.
    space = os.statvfs("full")
    write("full/filler", bytes((space.f_bavail - 1) * space.f_bsize))
    before = files_in("full")
    writers = [f"scan src --format {form} --output full/report" for form in ["text", "json", "jsonl", "sarif", "html"]]
    writers += ["scan src --write-baseline full/baseline.json", "twin long.csv full/twin.csv", "demo full/demo"]
    for arguments in writers:
        yield arguments, run(arguments)[0] == 2 and files_in("full") == before
    write("full/rest", bytes(space.f_bsize))
    before = files_in("full")
    for arguments in ["init --dir full --force", "init --dir full --with-claude-md"]:
        yield arguments, run(arguments)[0] == 2 and files_in("full") == before
    for arguments in ["scan src", "scan src -f jsonl", "pii long.csv", "redact long.csv", job("print(1)")]:
        yield f"{arguments} > full/out", run(arguments, stdout="full/out")[0] == 2
    os.remove("full/out")
    os.environ["XDG_CACHE_HOME"] = os.path.abspath("full")
    yield "a full cache folder", run("scan src")[0] == 1 and files_in("full") == before
    os.environ["TMPDIR"] = os.path.abspath("full")
    for arguments in ["scan src", job("print(1)")]:
        yield f"{arguments}, with a full TMPDIR", run(arguments)[0] == 2 and files_in("full") == before


def main() -> int:
    failures = 0
    print("| Limit | Seconds | Peak MB |\n|---|--:|--:|")
    for limit, says, *command in limits():
        code, output, seconds, megabytes = run(*command)
        refused = code == 2 and says in output
        failures += not refused
        print(f"| {limit} | {seconds:.2f} | {megabytes} |" + ("" if refused else f" FAILED, {code}: {output[-300:]}"))
    os.mkdir("full")
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", "full"], check=False).returncode != 0:
        print("\nThe full disk was not tried.")
        return failures
    try:
        for what, held in full_disk():
            failures += not held
            print("held  " if held else "FAILED", what)
    finally:
        subprocess.run(["umount", "full"], check=True)
    return failures


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
    sys.exit(main() > 0)
