/** The page's files. Its TypeScript is served with the types stripped, so there is nothing to build or to go stale. */
import { readFileSync } from "node:fs";
import { stripTypeScriptTypes } from "node:module";
import { join, posix } from "node:path";
import { DASHBOARD_PAGE_DIR } from "../paths.ts";

export interface Asset {
  type: string;
  text: string;
}

/** Addresses mirror the folders under `src`, so that the page's relative imports work as they stand. */
const PAGE = "/dashboard/page";

/** Everything that the page can ask for, by its path. It is all read now, so that no request touches the disk. */
export function readAssets(): Map<string, Asset> {
  const own = (path: string): string => readFileSync(join(DASHBOARD_PAGE_DIR, posix.relative(PAGE, path)), "utf8");
  const uplot = (name: string): string => readFileSync(new URL(import.meta.resolve(`uplot/dist/${name}`)), "utf8");
  const assets = new Map<string, Asset>([
    ["/", { type: "text/html", text: own(`${PAGE}/index.html`) }],
    ["/icon.svg", { type: "image/svg+xml", text: own(`${PAGE}/icon.svg`) }],
    ["/style.css", { type: "text/css", text: uplot("uPlot.min.css") + own(`${PAGE}/style.css`) }],
    ["/uplot.js", { type: "text/javascript", text: uplot("uPlot.esm.js") }],
  ]);
  const modules = new Set([`${PAGE}/main.ts`]);
  for (const path of modules) {
    const text = stripTypeScriptTypes(own(path)).replace('from "uplot"', 'from "/uplot.js"');
    assets.set(path, { type: "text/javascript", text });
    for (const [, imported] of text.matchAll(/from "(\.[^"]+)"/g)) modules.add(posix.join(path, "..", imported));
  }
  return assets;
}
