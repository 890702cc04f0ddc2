import assert from "node:assert/strict";
import { ROOT } from "../support/cli.ts";

Deno.test("psnn with no Deno on the PATH names the cure", async () => {
  const launcher = new Deno.Command(`${ROOT}src/packaging/psnn.sh`, { env: { PATH: `${ROOT}docs` } });
  const { code, stderr } = await launcher.output();
  assert.equal(code, 127);
  assert.match(new TextDecoder().decode(stderr), /^psnn runs on Deno.*npm install -g deno@2\.9\.11\n$/);
});
