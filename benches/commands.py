#!/usr/bin/env python3
"""Times every command and every MCP tool on generated inputs of three sizes, and prints a Markdown table."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

# Each large input is ten times the usual one, so a time that grows faster shows.
SCALES = {"small": 0.001, "usual": 0.1, "large": 1.0}
GIVEN = "Ada Maria James Priya Wei Omar Grace Tomas Ingrid Noah Leila Kofi Hana Pavel Rosa Ian".split()
FAMILY = "Okafor Gonzalez Smith Raman Chen Haddad Novak Berg Mensah Sato Costa Walsh Weber Khan".split()
WORDS = """the review was moved to next week after a long call about dose and diet she reports mild pain
in left knee no fever sleep is better follow up with results of blood test when they arrive""".split()
HEADER = "id name email ssn phone dob ward salary visited status score note".split()
rng = random.Random(1)


def person() -> str:
    return f"{rng.choice(GIVEN)} {rng.choice(FAMILY)}"


def digits(*groups: int) -> str:
    return "-".join(str(rng.randrange(10 ** (length - 1), 10**length)) for length in groups)


def day(first_year: int, last_year: int) -> str:
    return f"{rng.randint(first_year, last_year)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def words(count: int) -> str:
    return " ".join(rng.choices(WORDS, k=count))


def sentence() -> str:
    value = rng.choice([f"with {person()}", f"SSN {digits(3, 2, 4)}", "", "", "", ""])
    return f"{words(7).capitalize()} {value} {words(4)}."


def table(rows: int, columns: int) -> Iterator[list[str]]:
    blocks = range(columns // len(HEADER))
    yield [f"{name} {block}" if block else name for block in blocks for name in HEADER]
    for _ in range(rows):
        row = []
        for _ in blocks:
            name = person()
            email = f"{name.lower().replace(' ', '.')}{digits(4)}@example.org"
            row += [f"P{digits(8)}", name, email, digits(3, 2, 4), digits(3, 3, 4), day(1930, 2020)]
            row += [rng.choice(["Renal", "Oncology", "Cardiology"]), f"{digits(5)}.{digits(2)}", day(2021, 2025)]
            row += [rng.choice(["open", "closed"]), digits(2), words(16)]
        yield row


def write_csv(path: Path, rows: int, columns: int) -> None:
    path.write_text("".join(",".join(row) + "\n" for row in table(rows, columns)))


def write_xlsx(path: Path, rows: int, columns: int) -> None:
    def cell(text: str) -> str:
        if text.replace(".", "").isdigit():
            return f"<c><v>{text}</v></c>"
        return f'<c t="inlineStr"><is><t>{escape(text)}</t></is></c>'

    def link(kind: str, target: str) -> str:
        return f'<Relationships><Relationship Id="a" Type="x/{kind}" Target="{target}"/></Relationships>'

    body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in table(rows, columns))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("_rels/.rels", link("officeDocument", "xl/workbook.xml"))
        book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="Visits" r:id="a"/></sheets></workbook>')
        book.writestr("xl/_rels/workbook.xml.rels", link("worksheet", "sheet.xml"))
        book.writestr("xl/sheet.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")


def write_pdf(path: Path, pages: int) -> None:
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {pages} /MediaBox [0 0 595 842] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for page in range(pages):
        text = "BT /F 10 Tf 16 TL 50 800 Td " + " ".join(f"({sentence()}) '" for _ in range(45)) + " ET"
        resources = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {5 + 2 * page} 0 R >>")
        objects.append(f"<< /Length {len(text)} >>\nstream\n{text}\nendstream")
    with path.open("w") as file:
        file.write("%PDF-1.7\n")
        index = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            index += f"{file.tell():010} 00000 n \n"
            file.write(f"{number} 0 obj\n{content}\nendobj\n")
        file.write(f"{index}trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{file.tell()}\n%%EOF\n")


def code(lines: int) -> str:
    def line(n: int) -> str:
        return "console.log(patient.dob);\n" if n % 100 == 0 else f"const v{n} = load({n}, '{words(3)}');\n"

    return "".join(map(line, range(lines)))


def write_tree(root: Path, files: int) -> None:
    """Eight files a folder, an ignore file in one folder of ten, a leak in one file of a hundred."""
    (root / ".git").mkdir(parents=True)
    (root / "real").mkdir()
    write_csv(root / "real/visits.csv", 10, 12)
    leaky = code(60)
    for n in range(files):
        folder = root / f"service{n // 800}" / f"part{n // 80}" / f"module{n // 8}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{n}.ts").write_text(leaky if n % 100 == 0 else leaky.partition("\n")[2])
        if n % 80 == 0:
            (folder.parent / ".gitignore").write_text(f"*.log\n/cache{n}/\n")


def generate(folder: Path, scale: float) -> None:
    def size(large: int) -> int:
        return max(1, round(large * scale))

    folder.mkdir(parents=True)
    write_csv(folder / "long.csv", size(200_000), 12)
    write_xlsx(folder / "long.xlsx", size(100_000), 12)
    write_xlsx(folder / "wide.xlsx", 200, 12 * size(800))
    write_pdf(folder / "long.pdf", size(2000))
    write_tree(folder / "tree", size(100_000))
    (folder / "code.ts").write_text(code(size(100_000)))
    (folder / "prose.txt").write_text("\n".join(sentence() for _ in range(size(150_000))))
    (folder / "terms.txt").write_text("\n".join(f"Quorvax {digits(6)}" for _ in range(size(10_000))))
    (folder / "job.py").write_text("rows = open(DATA_PATH).readlines()\nprint(*rows[:10], sep='')\n")


@dataclass
class Case:
    title: str
    arguments: str
    #: What the result counts, taken from the command's output.
    count: Callable[[str], int]
    #: The tool that does the same, and its arguments. One that begins with `@` is that file's text.
    tool: tuple[str, dict[str, Any]] | None = None
    stdin: str = ""


def cases() -> Iterator[Case]:
    def findings(output: str) -> int:
        summary = json.JSONDecoder().raw_decode(output)[0]["summary"]
        assert summary["complete"]
        return int(sum(summary["findings"].values()))

    def values(output: str) -> int:
        result = json.loads(output)
        assert result["complete"]
        return int(result["findings_total"])

    def cells(output: str) -> int:
        return int(sum(sheet["twin_rows"] * len(sheet["columns"]) for sheet in json.loads(output)["sheets"]))

    def marks(output: str) -> int:
        return output.count("<")

    def lines(output: str) -> int:
        return len(output.splitlines())

    def event(tool: str, **tool_input: str) -> str:
        call = {"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": tool_input}
        return json.dumps({"cwd": str(Path("tree").absolute()), **call})

    scan = ("scan_code", {"path": "tree", "no_cache": True})
    yield Case("100,000 files; findings", "scan tree --no-cache -f json", findings, scan)
    snippet = ("scan_snippet", {"code": "@code.ts", "language": "ts"})
    yield Case("100,000 lines; findings", "scan --stdin ts -f json", findings, snippet, Path("code.ts").read_text())
    prose = {"text": "@prose.txt"}
    yield Case("10 MB of prose; marks", "redact prose.txt", marks, ("redact_text", prose))
    yield Case(
        "the same, with places; values",
        "redact prose.txt --format json",
        lambda output: len(json.loads(output)["detected"]),
        ("redact_suggest", prose),
    )
    verify = ("verify_value_free", {**prose, "terms": Path("terms.txt").read_text().splitlines()})
    yield Case(
        "the same, 10,000 terms; 1 if free",
        "verify prose.txt --terms terms.txt",
        lambda output: int(json.loads(output)["value_free"]),
        verify,
    )
    tables = {
        "long.csv": "CSV, 200,000 rows of 12",
        "long.xlsx": "xlsx, 100,000 rows of 12",
        "wide.xlsx": "xlsx, 200 rows of 9,600",
    }
    for file, title in {**tables, "long.pdf": "PDF, 2,000 pages"}.items():
        yield Case(f"{title}; findings", f"pii {file} --format json", values, ("scan_pii", {"path": file}))
    for file, title in tables.items():
        twin = ("make_synthetic_twin", {"path": file, "out": f"twin-{file}"})
        yield Case(f"{title}; cells written", f"twin {file} twin-{file} --format json", cells, twin)
    job = ("run_on_real", {"code": "@job.py", "data_path": "long.csv"})
    yield Case(f"{tables['long.csv']}; marks", "run job.py long.csv", marks, job)
    grep = event("Grep", pattern="x", output_mode="content")
    yield Case("Grep of 100,000 files; exclusions", "guard", lambda output: output.count("!**"), stdin=grep)
    read = event("Read", file_path="real/visits.csv")
    yield Case("Read of a labelled file; blocks", "guard", lambda output: output.count("Blocked"), stdin=read)
    for arguments in ["rules", "init --force --dir project", "demo demo", "completions bash"]:
        yield Case("lines printed", arguments, lines)


class Server:
    def __init__(self, binary: str) -> None:
        command = [binary, "serve", "--wait", "3600"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def time(self, name: str, arguments: dict[str, Any]) -> float:
        texts = {key: Path(value[1:]).read_text() for key, value in arguments.items() if str(value)[0] == "@"}
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": name, "arguments": arguments | texts, "_meta": meta}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}).encode()
        assert self.process.stdin and self.process.stdout
        started = time.perf_counter()
        self.process.stdin.write(request + b"\n")
        self.process.stdin.flush()
        answer = self.process.stdout.readline()
        elapsed = time.perf_counter() - started
        assert not json.loads(answer)["result"]["isError"], answer[:500]
        return elapsed


def time_command(binary: str, case: Case) -> tuple[float, int]:
    with tempfile.TemporaryFile("w+") as output:
        command = [binary, *case.arguments.split()]
        started = time.perf_counter()
        subprocess.run(command, input=case.stdin.encode(), stdout=output, stderr=output, check=False)
        elapsed = time.perf_counter() - started
        output.seek(0)
        return elapsed, case.count(output.read())


def measure(binary: str, runs: int, only: str) -> Iterator[tuple[Case, str, str, int]]:
    def median(seconds: list[float]) -> str:
        return f"{statistics.median(seconds) * 1000:,.0f}"

    server = Server(binary)
    for case in (case for case in cases() if case.arguments.startswith(only)):
        times, counts = zip(*(time_command(binary, case) for _ in range(runs)), strict=True)
        tool = median([server.time(*case.tool) for _ in range(runs)]) if case.tool else ""
        yield case, median(list(times)), tool, counts[0]
    server.process.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parent.parent / "target/release/phisweep")
    parser.add_argument("--inputs", type=Path, help="keep the generated inputs in this folder, and reuse them")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", metavar="COMMAND")
    options = parser.parse_args()
    binary = str(options.binary.resolve())
    with tempfile.TemporaryDirectory() as scratch:
        inputs = (options.inputs or Path(scratch)).resolve()
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
        columns = []
        for name, scale in SCALES.items():
            print(f"{name}...", file=sys.stderr)
            if not (inputs / name).exists():
                generate(inputs / name, scale)
                (inputs / name / "project").mkdir()
            os.chdir(inputs / name)
            columns.append(list(measure(binary, options.runs, options.only)))
        os.chdir("/")
    print("| Command, tool | Large input; what is counted | Small, ms | Usual, ms | Large, ms | Counts |")
    print("|---|---|--:|--:|--:|--:|")
    for row in zip(*columns, strict=True):
        case = row[0][0]
        names = f"`{case.arguments.split()[0]}`" + (f", `{case.tool[0]}`" if case.tool else "")
        times = (" / ".join(filter(None, [command, tool])) for _, command, tool, _ in row)
        counts = "; ".join(f"{count:,}" for *_, count in row)
        print(f"| {names} | {case.title} | {' | '.join(times)} | {counts} |")


if __name__ == "__main__":
    main()
