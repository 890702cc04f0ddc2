/**
 * Runs every test, two processes at a time. Tests in real time mostly wait, so those that only compute run beside them,
 * at the lowest priority, and take both places once those are done. Arguments go to `deno test`.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { globSync } from "node:fs";
import { setPriority } from "node:os";
import process from "node:process";

const waiting = [...globSync("tests/batch/*_test.ts").sort(), "tests/quick/"];
const results = [];

async function run(args, isRealTime) {
  const child = spawn(Deno.execPath(), ["test", "-A", "--no-check", ...args, ...Deno.args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const chunks = [];
  child.stdout.setEncoding("utf8").on("data", (chunk) => chunks.push(chunk));
  if (isRealTime) child.stdout.pipe(process.stdout);
  else setPriority(child.pid, 19);
  const [code] = await once(child, "close");
  results.push({ code, text: chunks.join(""), isRealTime });
}

async function compute() {
  while (waiting.length) await run([waiting.shift()], false);
}

await Promise.all([run(["--ignore=tests/quick/,tests/batch/", "tests/"], true).then(compute), compute()]);
for (const { text, isRealTime } of results) if (!isRealTime) console.log(text);
const total = (word) =>
  results.reduce(
    (sum, { text }) => sum + Number([...text.matchAll(RegExp(`\\| (\\d+) ${word}`, "g"))].at(-1)?.[1] ?? 0),
    0,
  );
console.log(`${total("passed")} passed, ${total("failed")} failed`);
Deno.exitCode = results.some(({ code }) => code !== 0) ? 1 : 0;
