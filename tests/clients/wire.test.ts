// The protocol's edges.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { LEAK, Project } from "./support.ts";
import { MALFORMED, Wire } from "./wire.ts";

const project = new Project({ "a.ts": LEAK });

test("malformed and oversized messages do not end the session, and closing its input does", async (t) => {
  const wire = await new Wire(project).open();
  t.after(() => wire.child.kill());
  for (const line of MALFORMED) wire.send(line);
  const oversized = await wire.request("tools/call", { name: "redact_text", arguments: { text: "x".repeat(17 << 20) } });
  assert.equal(oversized.error.code, -32600);
  const last = wire.call("scan_code", { path: "a.ts" });
  wire.child.stdin.end();
  assert.equal((await last).structuredContent.findings.length, 1);
  assert.deepEqual(await wire.exit, [0, null]);
});

test("a client of revision 2026-07-28 needs no handshake", async (t) => {
  const wire = new Wire(project);
  t.after(() => wire.child.kill());
  const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} };
  assert.ok((await wire.request("server/discover", { _meta })).result.supportedVersions.includes("2026-07-28"));
  const { result } = await wire.request("tools/call", { name: "scan_code", arguments: { path: "a.ts" }, _meta });
  assert.equal(result.structuredContent.findings.length, 1);
});

test("SIGTERM ends an idle server", async () => {
  const wire = await new Wire(project).open();
  wire.child.kill("SIGTERM");
  assert.deepEqual(await wire.exit, [null, "SIGTERM"]);
});

test("a call that is still at work when the input closes is stopped, and says so", async (t) => {
  const wire = await new Wire(new Project({ "a.csv": "a,b\n1,2\n" })).open();
  t.after(() => wire.child.kill());
  const job = wire.call("run_on_real", { code: "import time; time.sleep(600)", data_path: "a.csv", timeout: 900 });
  wire.child.stdin.end();
  assert.ok((await job).isError);
  assert.deepEqual(await wire.exit, [0, null]);
});

test("a client that reads no answers is read no further, and loses none", async (t) => {
  const wire = await new Wire(project).open();
  t.after(() => wire.child.kill());
  wire.child.stdout.pause();
  const calls = Array.from({ length: 2000 }, () => wire.call("redact_text", { text: " ".repeat(2000) }));
  let unsent;
  do {
    unsent = wire.child.stdin.writableLength;
    await sleep(500);
  } while (wire.child.stdin.writableLength < unsent);
  assert.ok(unsent > 0);
  wire.child.stdout.resume();
  assert.ok((await Promise.all(calls)).every((result) => !result.isError));
});
