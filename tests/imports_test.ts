import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./support/cli.ts";

const FILES = ["actors", "machines", "models", "src"].flatMap((dir) =>
  readdirSync(join(ROOT, dir), { recursive: true }).filter((name) => name.endsWith(".ts")).map((name) =>
    join(dir, name)
  )
);
const sourceOf = (file) => readFileSync(join(ROOT, file), "utf8");
const importsOf = (file) =>
  [...sourceOf(file).matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, path]) => join(dirname(file), path));

function reachedFrom(files, reached = new Set()) {
  for (const file of files) if (!reached.has(file)) reachedFrom(importsOf(file), reached.add(file));
  return [...reached];
}

Deno.test("imports run one way: the command line and the library, then the actors, then the rest", () => {
  const rank = (file) => /^src\/(cli|library)\//.test(file) ? 2 : file.startsWith("actors/") ? 1 : 0;
  assert.ok(FILES.length > 50);
  assert.deepEqual(
    FILES.flatMap((file) => importsOf(file).filter((to) => rank(to) > rank(file)).map((to) => `${file} > ${to}`)),
    [],
  );
});

Deno.test("the core reaches no simulator, device, wall clock, promise or random number", () => {
  const core = reachedFrom(["actors/core.ts"]);
  assert.ok(core.includes("src/estimation/flow_filter.ts") && core.includes("src/control/limiter.ts"));
  assert.deepEqual(core.filter((file) => /^src\/(simulator|devices|random)/.test(file)), []);
  assert.deepEqual(
    core.filter((file) => /Date\b|performance\.|Math\.random|Promise|\basync |Deno\.|"node:/.test(sourceOf(file))),
    [],
  );
});

Deno.test("only the command line and training use the simulator", () => {
  const users = FILES.filter((file) => importsOf(file).some((to) => to.startsWith("src/simulator/")));
  assert.deepEqual(users.filter((file) => !/^src\/(cli|simulator|training)\//.test(file)), []);
});
