// A thousand mixed calls and some rude clients, against one server. It reads /proc, so it needs Linux.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { LEAK, Project } from "./support.ts";
import { MALFORMED, Wire } from "./wire.ts";

const ROUNDS = 10;
const CALLS_A_ROUND = 100;
/** Longer than the server keeps an idle thread. */
const IDLE_MS = 11_000;
const SLOW_SCAN = { path: "large", no_cache: true };
const SLEEPER = { code: "import time; time.sleep(60)", data_path: "a.csv", timeout: 90 };

const project = new Project({ "a.csv": "email,region\njo@example.org,north\nal@example.org,south\n" });
project.fill("small", 100, LEAK.repeat(5)).fill("large", 2000, LEAK.repeat(200));
project.run("demo", "documents");

function usage(wire: Wire) {
  const folder = `/proc/${wire.child.pid}`;
  const status = readFileSync(`${folder}/status`, "utf8");
  const field = (name: string) => Number(status.match(`${name}:\\s*(\\d+)`)?.[1]);
  const [user, system] = readFileSync(`${folder}/stat`, "utf8").split(" ").slice(13, 15).map(Number);
  const megabytes = Math.round(field("VmRSS") / 1024);
  return { megabytes, threads: field("Threads"), files: readdirSync(`${folder}/fd`).length, cpuMs: (user + system) * 10 };
}

function children(wire: Wire): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/status`, "utf8").includes(`PPid:\t${wire.child.pid}\n`);
    } catch {
      return false;
    }
  });
}

const wire = await new Wire(project).open();
const data = async (name: string, args: object) => (await wire.call(name, args)).structuredContent;
const cancelSoon = async (name: string, args: object, turn: number) => {
  const cancel = wire.start(name, args);
  await sleep(turn % 70);
  cancel();
};
const calls: ((turn: number) => Promise<void>)[] = [
  async () => assert.equal((await data("scan_code", { path: "small" })).summary.findings.high, 500),
  async () => assert.equal((await data("scan_code", { path: "small", no_cache: true, limit: 1 })).findings.length, 1),
  async () => assert.ok((await wire.call("scan_code", { cursor: "0123456789abcdef-20" })).isError),
  (turn) => cancelSoon("scan_code", SLOW_SCAN, turn),
  async () => assert.equal((await data("scan_snippet", { code: LEAK, language: "ts" })).findings.length, 1),
  async () => assert.equal((await data("redact_suggest", { text: "SSN 123-45-6789" })).redacted, "SSN [SSN]"),
  async () => assert.ok((await data("scan_pii", { path: "documents" })).counts_by_type.PERSON > 0),
  async (turn) => assert.equal((await data("make_synthetic_twin", { path: "a.csv", out: `twin${turn}.csv` })).sheets[0].rows, 2),
  (turn) => cancelSoon("run_on_real", SLEEPER, turn),
  async (turn) => {
    wire.send(MALFORMED[turn % MALFORMED.length]);
    assert.ok((await wire.call("redact_text", { text: turn })).isError);
  },
];

const samples = [];
for (let round = 0; round < ROUNDS; round++) {
  const turns = Array.from({ length: CALLS_A_ROUND }, (_, call) => round * CALLS_A_ROUND + call);
  await Promise.all(turns.map((turn) => calls[turn % calls.length](turn)));
  samples.push({ calls: (round + 1) * CALLS_A_ROUND, ...usage(wire) });
}
await sleep(IDLE_MS);
const idle = usage(wire);
console.table([...samples, { calls: "idle", ...idle }]);
assert.ok(idle.megabytes < samples[2].megabytes * 1.25 + 8, "memory grows");
assert.ok(idle.threads <= 2, "threads are left");
assert.deepEqual(children(wire), [], "children are left");

const cancel = wire.start("scan_code", SLOW_SCAN);
await sleep(100);
cancel();
await sleep(200);
const { cpuMs } = usage(wire);
await sleep(1000);
assert.ok(usage(wire).cpuMs - cpuMs <= 20, "a cancelled scan goes on");

wire.child.stdout.pause();
const unread = Array.from({ length: 2000 }, () => data("scan_code", { path: "small" }));
await sleep(10_000);
console.log(`2,000 answers unread: ${usage(wire).megabytes} MB`);
wire.child.stdout.resume();
assert.ok((await Promise.all(unread)).every((page) => page.summary.complete));
wire.child.stdin.end();
await wire.exit;

const departures: Record<string, (client: Wire) => void> = {
  "goes away": ({ child }) => [child.stdin, child.stdout].forEach((pipe) => pipe.destroy()),
  "sends SIGTERM": ({ child }) => child.kill("SIGTERM"),
};
for (const [name, depart] of Object.entries(departures)) {
  const client = await new Wire(project).open();
  client.start("scan_code", SLOW_SCAN);
  client.start("run_on_real", SLEEPER);
  while (children(client).length === 0) await sleep(20);
  const [left, started] = [children(client), Date.now()];
  depart(client);
  await client.exit;
  console.log(`A client that ${name} during two calls: the server ends in ${Date.now() - started} ms`);
  assert.deepEqual(left.filter((pid) => existsSync(`/proc/${pid}`)), [], "children are left");
}
