// scan_code and scan_snippet, with the official SDK as the client.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { LEAK, Project, places } from "./support.ts";

/** Long enough to be seen running, in any build. */
const slow = new Project().fill("src", 400, LEAK.repeat(500));
const SLOW_SCAN = { path: "src", no_cache: true };

test("a result has phi-guard's array, then the summary, and both as structured content", async (t) => {
  const project = new Project({ "a.ts": `\n${LEAK}`, "clean/b.ts": "export {};\n" });
  const server = await project.serve(t);
  const { texts, data, isError } = await server.call("scan_code", { path: project.root });
  assert.equal(isError, false);
  assert.deepEqual(Object.keys(data), ["summary", "findings"]);
  assert.deepEqual(places(data.findings), [`${join(project.root, "a.ts")}:2`]);
  assert.deepEqual(texts.map((text) => JSON.parse(text)), [data.findings, { summary: data.summary }]);
  assert.deepEqual(data.findings, JSON.parse(project.run("scan", project.root, "--format", "json")).findings);
  assert.equal((await server.call("scan_code", { path: "clean" })).texts[0], "[]");
});

test("a missing path is a named error, never an empty array", async (t) => {
  const server = await new Project().serve(t);
  const { texts, data, isError } = await server.call("scan_code", { path: "gone" });
  assert.deepEqual([isError, data.summary.complete], [true, false]);
  assert.match(texts[0], /incomplete.*gone/);
});

test("a folder with no supported file says so beside its empty array", async (t) => {
  const server = await new Project({ "a.cob": LEAK }).serve(t);
  const { texts, isError } = await server.call("scan_code", { path: "." });
  assert.deepEqual([isError, texts[0]], [false, "[]"]);
  assert.match(texts[1] ?? "", /No supported source file was found, so nothing was scanned/);
});

for (const wait of ["30", "0"]) {
  test(`pages are bounded and hold each finding once, with --wait ${wait}`, async (t) => {
    const project = new Project().fill("src", 30, `${LEAK}console.log(user.email);\n`.repeat(10));
    const server = await project.serve(t, "--wait", wait);
    const pages = await server.pages("scan_code", { path: "src" });
    const expected = places(JSON.parse(project.run("scan", "src", "--format", "json")).findings);
    assert.equal(expected.length, 600);
    assert.deepEqual(places(pages.flatMap((page) => page.data.findings)).sort(), expected.sort());
    assert.ok(pages.every((page) => !page.isError && page.texts[0] !== "[]" && JSON.stringify(page.data).length <= 20_000));
    assert.deepEqual(pages.at(-1)?.data.summary.findings, { high: 300, medium: 300, low: 0 });
  });
}

test("the most severe come first, a cursor can be retried, and old ones expire", async (t) => {
  const server = await new Project({ "a.ts": `console.log(user.email);\n${LEAK}${LEAK}` }).serve(t);
  const scan = (cursor?: string) => server.call("scan_code", { path: "a.ts", limit: 1, cursor });
  const first = await scan();
  const cursor = first.data.next_cursor;
  assert.deepEqual(places(first.data.findings), ["a.ts:2"]);
  assert.deepEqual(places((await scan(cursor)).data.findings), ["a.ts:3"]);
  assert.deepEqual(places((await scan(cursor)).data.findings), ["a.ts:3"]);
  assert.ok((await scan(cursor.replace(/-1$/, "-99"))).isError);
  for (let other = 0; other < 16; other++) await scan();
  for (const dead of [cursor, "nonsense"]) assert.match((await scan(dead)).texts[0], /expired/);
});

test("a scan that outlasts the wait says so, and goes on behind its cursor", async (t) => {
  const server = await slow.serve(t, "--wait", "0");
  const { data, isError } = await server.call("scan_code", SLOW_SCAN);
  assert.deepEqual([isError, data.summary.running, data.summary.complete], [false, true, false]);
  assert.match(data.summary.status, /still running/);
  let later;
  do later = (await server.call("scan_code", { cursor: data.next_cursor })).data.summary;
  while (later.files_scanned <= data.summary.files_scanned);
});

test("progress rises, other calls are answered meanwhile, and a scan can be cancelled", async (t) => {
  const server = await slow.serve(t);
  const abort = new AbortController();
  const seen: number[] = [];
  let onSecondNotice = () => {};
  const progressed = new Promise<void>((resolve) => (onSecondNotice = resolve));
  const onprogress = ({ progress }: { progress: number }) => seen.push(progress) === 2 && onSecondNotice();
  const scan = server.call("scan_code", SLOW_SCAN, { signal: abort.signal, onprogress });
  await Promise.race([progressed, scan]);
  assert.ok(seen[0] < seen[1]);
  assert.equal((await server.call("scan_snippet", { code: LEAK, language: "ts" })).data.findings.length, 1);
  abort.abort();
  await assert.rejects(scan);
});

test("filters, since, staged and a baseline narrow a scan", async (t) => {
  const project = new Project({ "api/a.ts": LEAK, "web/b.ts": "console.log(user.email);\n" });
  project.git("init");
  project.git("add", ".");
  project.git("commit", "-m", "Start");
  project.run("scan", "--write-baseline", "baseline.json");
  project.write("api/new.ts", LEAK);
  const server = await project.serve(t);
  const scan = (options: object) => server.call("scan_code", { path: ".", ...options });
  const files = async (options: object) => (await scan(options)).data.findings.map(({ file }: { file: string }) => file.replace("./", ""));

  assert.deepEqual(await files({ min_severity: "high" }), ["api/a.ts", "api/new.ts"]);
  assert.deepEqual(await files({ include: ["web/**"] }), ["web/b.ts"]);
  assert.deepEqual(await files({ since: "HEAD" }), ["api/new.ts"]);
  assert.deepEqual(await files({ baseline: "baseline.json" }), ["api/new.ts"]);
  assert.deepEqual(await files({ staged: true }), []);
  const { rule } = (await scan({ include: ["web"] })).data.findings[0];
  assert.ok((await files({ rules: [rule] })).includes("web/b.ts"));
  for (const wrong of [{ since: "no-such-ref" }, { rules: ["no-such-rule"] }, { include: ["["] }]) assert.ok((await scan(wrong)).isError);
});

test("a labelled file gives its finding without its code", async (t) => {
  const labels = JSON.stringify({ default: "public", rules: [{ glob: "*/vault/*", label: "restricted" }] });
  const server = await new Project({ ".obsify.json": labels, "vault/a.ts": "console.log(patient.dob, hiddenName);\n" }).serve(t);
  const { data } = await server.call("scan_code", { path: "." });
  assert.equal(data.findings.length, 1);
  assert.doesNotMatch(JSON.stringify(data), /hiddenName/);
});

test("scan_snippet checks code that is not on disk", async (t) => {
  const server = await new Project().serve(t);
  const check = (code: string, language: string) => server.call("scan_snippet", { code, language });
  assert.equal((await check("ssn = patient.ssn\nprint(ssn)\n", "Python")).data.findings[0].line, 2);
  assert.equal((await check("print(len(patients))\n", ".py")).texts[0], "[]");
  assert.ok((await check(LEAK, "cobol")).isError);
});
