/** Drives the dashboard in a real browser, as its user would. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";
import { runTrial } from "../../src/trial/run.ts";
import { spawn } from "./cli.ts";

const found = (program) => Deno.env.get("PATH").split(delimiter).map((dir) => join(dir, program)).find(existsSync);
export const CHROMIUM = { chromium: found("chromium") };
export const FIREFOX = { "firefox-esr": found("firefox-esr") };
const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 844 };

export const launchChromium = (executablePath = CHROMIUM.chromium) =>
  chromium.launch({ executablePath, args: ["--disable-background-networking"] });
/** By WebDriver BiDi. Playwright 1.65 and later send a command that Firefox 157 still lacks, so `deno.json` holds it back. */
export const launchFirefox = () => firefox.launch({ channel: "moz-firefox", executablePath: FIREFOX["firefox-esr"] });

export const record = (trial, path) =>
  runTrial(trial, { pace: "fast", interrupted: new AbortController().signal, record: path });

/** Runs a command that serves the dashboard, and ends it with Ctrl-C. Gives its exit status and all that it printed. */
export async function serving(args, use, start = spawn) {
  const child = start(args);
  let hasExited = false;
  child.status.then(() => hasExited = true);
  const printed = { stdout: "", stderr: "" };
  const { promise: announced, resolve } = Promise.withResolvers();
  const reading = Promise.all(["stdout", "stderr"].map(async (name) => {
    for await (const text of child[name].pipeThrough(new TextDecoderStream())) {
      const addresses = (printed[name] += text).match(/http:[^\s"]+(?=[\s"])/g);
      if (addresses) resolve(addresses);
    }
  }));
  const addresses = await Promise.race([announced, reading.then(() => null)]);
  assert.ok(addresses, printed.stderr);
  try {
    await use({ address: addresses[0], watchAddress: addresses[1], child, printed });
  } finally {
    if (!hasExited) child.kill("SIGINT");
    const impatience = setTimeout(() => child.kill("SIGKILL"), 60_000);
    await Promise.all([reading, child.status]);
    clearTimeout(impatience);
  }
  return { ...printed, code: (await child.status).code };
}

/** `open` gives a page. The test fails if any page logs an error or a warning, or asks anything of another site. */
export async function inBrowser(use, { mayLog = /^$/, launch = launchChromium } = {}) {
  const browser = await launch();
  const complaints = [];
  async function open(address, options = {}) {
    const page = await browser.newPage({ viewport: LAPTOP, ...options });
    page.setDefaultTimeout(60_000);
    const check = (url) => new URL(url).host === new URL(address).host || complaints.push(`asked for ${url}`);
    page.on("request", (request) => check(request.url()));
    page.on("websocket", (socket) => check(socket.url()));
    page.on("pageerror", (error) => complaints.push(error.stack));
    page.on("console", (message) => mayLog.test(message.text()) || complaints.push(message.text()));
    await page.goto(address);
    await caughtUp(page);
    return page;
  }
  try {
    await use(open);
  } finally {
    await browser.close();
    assert.deepEqual(complaints, []);
  }
}

export const caughtUp = (page) => page.locator('body[data-link="current"]').waitFor();
export const outcomeOf = (page) => page.locator("#outcome:visible").textContent();
/** As it is laid out, with a space for each gap. */
export const textOf = async (page, selector) => (await page.locator(selector).innerText()).replace(/\s+/g, " ");
export const clockS = async (page) => parseFloat(await page.textContent("#clock"));
export const atTime = (page, atS) => page.locator("#clock", { hasText: new RegExp(`^${atS.toFixed(2)} s`) }).waitFor();
/** Once whatever has just been asked for has been drawn. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

export async function assertInSight(page, selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  const screen = page.viewportSize();
  assert.ok(
    x >= 0 && y >= 0 && x + width <= screen.width && y + height <= screen.height,
    `${selector} is out of sight`,
  );
  const isCovered = await page.locator(selector).evaluate(
    (element, [x, y]) => !element.contains(document.elementFromPoint(x, y)),
    [x + width / 2, y + height - 2],
  );
  assert.ok(!isCovered, `${selector} is covered`);
}

export const inState = (page, state) => page.locator(`#chart .active[data-state="${state}"]`).waitFor();
export const loggedStates = (page) => page.locator("#log b[data-state]").allTextContents();

/** From now on, `heardS()` in the page gives the seconds of sound, other than silence, sent to the speaker. */
export const listenTo = (page) =>
  page.evaluate(() => {
    const { start } = AudioBufferSourceNode.prototype;
    let heardS = 0;
    globalThis.heardS = () => heardS;
    AudioBufferSourceNode.prototype.start = function (...when) {
      if (this.buffer.getChannelData(0).some(Boolean)) heardS += this.buffer.duration;
      start.apply(this, when);
    };
  });

/** Sends a command as the page does. */
export async function post(address, command) {
  const response = await fetch(address.replace("/?", "/command?"), { method: "POST", body: JSON.stringify(command) });
  await response.text();
  return response.status;
}
