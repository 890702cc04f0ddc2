import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { TcpConnection } from "@foxglove/ros1";
import * as fc from "fast-check";
import { Subject } from "rxjs";
import { parseDeviceList, parseSources, usableInput } from "../../src/devices/discover.ts";
import { explainCapture, inOwnMode, parseInput } from "../../src/devices/inputs.ts";
import { hostNowS, trialTimes } from "../../src/devices/live.ts";
import { tickCutter } from "../../src/devices/microphone.ts";
import { cutPgm, greyOf, shrunkFrame } from "../../src/devices/pictures.ts";
import { replyBody } from "../../src/devices/ros/service.ts";
import { SampleClock } from "../../src/devices/sample_clock.ts";
import { findDymo, readReport } from "../../src/devices/scale/dymo.ts";
import { Random } from "../../src/random.ts";
import { checkSound } from "../../src/rig/checks.ts";
import { Aligner } from "../../src/signal/aligner.ts";
import { TimerQueue } from "../../src/time/timer_queue.ts";
import { scratch } from "../peers/process.ts";
import { assertNear } from "../support/checks.ts";

const SEEDED = { seed: 8, numRuns: 300 };
const GRAMS = { g: 1, kg: 1000, oz: 28.349523125, lb: 453.59237 };

Deno.test("a Dymo's report is read by its own unit, exponent and status", () => {
  const units = { 2: GRAMS.g, 3: GRAMS.kg, 11: GRAMS.oz, 12: GRAMS.lb };
  fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 5 }),
      fc.constantFrom(2, 3, 11, 12),
      fc.integer({ min: -3, max: 1 }),
      fc.nat(65_535),
      (status, unit, power, count) => {
        const { weightG } = readReport(Uint8Array.of(3, status, unit, power, count, count >> 8));
        assertNear(weightG, (status === 5 ? -count : count) * 10 ** power * units[unit], 1e-6);
      },
    ),
    SEEDED,
  );
  fc.assert(
    fc.property(fc.uint8Array({ max: 13, maxLength: 8 }), (bytes) => !Number.isNaN(readReport(bytes)?.weightG)),
    SEEDED,
  );
  assert.match(readReport(Uint8Array.of(3, 6, 2, 0, 255, 255)).trouble, /overloaded/);
  assert.match(readReport(Uint8Array.of(3, 4, 5, 0, 1, 0)).trouble, /unknown unit/);
});

Deno.test("a Dymo is found among other HID devices", async () => {
  await using place = await scratch();
  for (const [name, id] of [["hidraw0", "0000046D:0000C077"], ["hidraw3", "00000922:00008003"]]) {
    assert.equal(findDymo(place.dir), undefined);
    Deno.mkdirSync(`${place.dir}/${name}/device`, { recursive: true });
    Deno.writeTextFileSync(`${place.dir}/${name}/device/uevent`, `DRIVER=hid-generic\nHID_ID=0003:${id}\n`);
  }
  assert.equal(findDymo(place.dir), "/dev/hidraw3");
});

Deno.test("a tick of sound or a picture is cut only once it is whole, whatever follows it", () => {
  const cutsWhole = (cut, wire) =>
    fc.assert(
      fc.property(wire, fc.nat(), fc.uint8Array(), ({ bytes, item }, at, more) => {
        assert.equal(cut(bytes.subarray(0, at % bytes.length)), null);
        assert.deepEqual(cut(Buffer.concat([bytes, more])), { item, length: bytes.length });
      }),
      SEEDED,
    );
  cutsWhole(
    tickCutter(),
    fc.int16Array({ minLength: 160, maxLength: 160 }).map((samples) => ({
      bytes: Buffer.from(samples.buffer),
      item: Float32Array.from(samples, (sample) => sample / 32768),
    })),
  );
  cutsWhole(
    cutPgm,
    fc.tuple(fc.uint8Array({ minLength: 1 }), fc.integer({ min: 1, max: 120 })).map(([row, height]) => {
      const item = { width: row.length, height, pixels: Buffer.concat(Array(height).fill(row)) };
      return { bytes: Buffer.concat([Buffer.from(`P5\n${row.length} ${height}\n255\n`), item.pixels]), item };
    }),
  );
});

Deno.test("a ROS picture is read by its encoding and step, and a large one shrinks", () => {
  const colours = { mono8: [76], rgb8: [255, 0, 0], bgr8: [0, 0, 255], rgba8: [255, 0, 0, 9], bgra8: [0, 0, 255, 9] };
  fc.assert(
    fc.property(
      fc.constantFrom(...Object.keys(colours)),
      fc.integer({ min: 1, max: 9 }),
      fc.nat(7),
      (encoding, width, padding) => {
        const row = [...Array(width).fill(colours[encoding]).flat(), ...Array(padding).fill(200)];
        const { pixels } = greyOf({
          width,
          height: 2,
          encoding,
          step: row.length,
          data: Uint8Array.of(...row, ...row),
        });
        assert.deepEqual([...pixels], Array(2 * width).fill(76));
      },
    ),
    SEEDED,
  );
  assert.throws(() => greyOf({ encoding: "yuv422" }), /yuv422. Use a topic of mono8/);
  const { width, height, pixels } = shrunkFrame({
    width: 640,
    height: 480,
    pixels: Uint8Array.from({ length: 640 * 480 }, (_, i) => i % 640 < 100 ? 90 : 0),
  }, 0);
  assert.deepEqual([width, height, ...pixels.subarray(213 + 32, 213 + 35)], [213, 160, 90, 30, 0]);
});

Deno.test("a service's reply counts only when it is whole, and its failure is thrown", () => {
  const block = (bytes) => Buffer.concat([new Uint8Array(Uint32Array.of(bytes.length).buffer), bytes]);
  const header = (key) => block(TcpConnection.SerializeHeader(new Map([[key, "wrong md5"]])));
  fc.assert(
    fc.property(fc.uint8Array(), fc.nat(), (body, cut) => {
      const reply = Buffer.concat([header("callerid"), Buffer.of(1), block(body)]);
      assert.equal(replyBody(reply.subarray(0, cut % reply.length)), null);
      assert.deepEqual([...replyBody(reply)], [...body]);
    }),
    SEEDED,
  );
  assert.throws(() => replyBody(header("error")), /wrong md5/);
  assert.throws(
    () => replyBody(Buffer.concat([header("callerid"), Buffer.of(0), block(Buffer.from("no power"))])),
    /no power/,
  );
});

Deno.test("each form of input gets its own options, and a name stays one argument", () => {
  const parsed = (medium, input) => parseInput(medium, { input, options: [] }, "/rigs");
  for (
    const [medium, input, target, options] of [
      ["microphone", "alsa:hw:1", "plughw:1", /^-f alsa$/],
      ["microphone", "avfoundation::0", ":0", /^-f avfoundation$/],
      ["camera", "avfoundation:1", "1:none", /-framerate 30/],
      ["microphone", "dshow:Mic (USB)", "audio=Mic (USB)", /-audio_buffer_size 50/],
      ["camera", "rtsp://phone/live", "rtsp://phone/live", /-rtsp_transport tcp .*-probesize 32/],
      ["microphone", "-odd:name.wav", "/rigs/-odd:name.wav", /^$/],
    ]
  ) {
    assert.equal(parsed(medium, input).target, target);
    assert.match(parsed(medium, input).options.join(" "), options);
  }
  fc.assert(fc.property(fc.string(), (name) => parsed("microphone", `pulse:${name}`).target === name), SEEDED);
  const camera = parsed("camera", "v4l2:/dev/video0");
  assert.match(
    explainCapture(camera, "camera", "/dev/video0: Device or resource busy"),
    /video0 .*close the other program/,
  );
  assert.match(explainCapture(camera, "camera", "/dev/video0: Permission denied"), /video0 .*join the video group/);
});

Deno.test("ffmpeg's device lists give names that a rig file takes", () => {
  const inputs = (found) => found.map(({ device, settings }) => `${device} ${settings.input}`);
  const alsa = "  lavrate [Rate Converter]\n  hw:CARD=PCH,DEV=0 [Direct]\n  plughw:CARD=PCH,DEV=0 [Hardware]\n";
  assert.deepEqual(inputs(parseSources("alsa", alsa)), ["microphone alsa:plughw:CARD=PCH,DEV=0"]);
  fc.assert(
    fc.property(fc.stringMatching(/^x[\w.:=,-]{1,20}$/), fc.stringMatching(/^\w[\w ()]{0,20}$/), (name, words) => {
      assert.deepEqual(
        inputs(parseSources("pulse", `Auto-detected sources:\n  a [A] (none)\n* ${name} [${words}] (audio)\n`)),
        [
          `microphone pulse:${name}`,
          "microphone pulse:a",
        ],
      );
      const dshow = `[dshow @ 01] "${words}" (audio)\r\n[dshow @ 01]   Alternative name "@device_cm"\r\n`;
      assert.deepEqual(inputs(parseDeviceList(dshow)), [`microphone dshow:${words}`]);
      const mac = ["video", "audio"].map((kind) =>
        `[in @ 0x1] AVFoundation ${kind} devices:\n[in @ 0x1] [0] ${words}\n`
      );
      assert.deepEqual(inputs(parseDeviceList(mac.join(""))), ["camera avfoundation:0", "microphone avfoundation::0"]);
    }),
    SEEDED,
  );
});

Deno.test("sound keeps true time for ten minutes, through drift and jitter, with no gap between chunks", () => {
  for (const drift of [-500e-6, 500e-6]) {
    const [clock, random] = [new SampleClock(), new Random(1, "jitter")];
    let [arrivalS, endS] = [0, 0];
    for (let tick = 0; tick < 60_000; tick++) {
      const capturedS = 100 + tick * 0.01 * (1 + drift);
      arrivalS = Math.max(arrivalS, capturedS + 0.01 + random.between(0, tick % 500 ? 0.02 : 0.12));
      const { atS, samples } = clock.stamp(new Float32Array(160), arrivalS);
      if (tick > 400) {
        assertNear(atS, capturedS, 0.012, `the stamp of tick ${tick}`);
        assertNear(atS, endS, 1e-9);
      }
      endS = atS + samples.length / 16000;
    }
  }
});

Deno.test("a sample waits for a trial's clock that has fallen behind it", () => {
  const [clock, samples, seen] = [new TimerQueue(), new Subject(), []];
  trialTimes(clock)(samples).subscribe(({ atS }) => seen.push(atS - clock.nowS));
  samples.next({ type: "weight", atS: hostNowS() + 5 });
  assert.deepEqual(seen, []);
  clock.advanceTo(60);
  assertNear(seen[0], 0.15, 1e-3);
});

Deno.test("a screen is no camera, and a Windows name with a colon is given by its other name", async () => {
  const mac = "[in @ 0x1] AVFoundation video devices:\n[in @ 0x1] [0] Capture screen 0\n";
  assert.deepEqual(parseDeviceList(mac), []);
  const found = parseDeviceList(
    '[dshow @ 01] "Mic (Wave:3)" (audio)\r\n[dshow @ 01]   Alternative name "@device_cm_1"\r\n',
  );
  for (const typed of ["dshow:Mic (Wave:3)", "dshow:audio=Mic (Wave:3)", "dshow:default"]) {
    assert.equal(await usableInput("microphone", typed, () => found), "dshow:@device_cm_1");
  }
  assert.equal(await usableInput("camera", "dshow:Cam", assert.fail), "dshow:Cam");
});

Deno.test("a camera that lacks 640x480 at 30 is opened in a mode of its own", () => {
  const optionsAfter = (input, log) =>
    inOwnMode(parseInput("camera", { input, options: ["-pixel_format", "nv12"] }, "/"), log)?.options.join(" ");
  const modes = "Selected video size (640x480) is not supported by the device.\nSupported modes:\n" +
    "  1920x1080@[15.000000 60.000000]fps\n  1280x720@[15.000000 25.000000]fps";
  assert.equal(
    optionsAfter("avfoundation:0", modes),
    "-f avfoundation -framerate 25.000000 -video_size 1280x720 -pixel_format nv12",
  );
  assert.equal(optionsAfter("dshow:Cam", "[dshow @ 01] Could not set video options"), "-f dshow -pixel_format nv12");
  assert.equal(optionsAfter("dshow:Cam", "Could not find video device"), undefined);
});

Deno.test("a steady loss of blocks leaves no window short of sound, and the check names it", () => {
  for (const lostPct of [0, 10, 23]) {
    const [clock, aligner, random] = [new SampleClock(), new Aligner(true), new Random(lostPct, "jitter")];
    const [chunks, windows] = [[], []];
    for (let tick = 0, arrivalS = 0; tick < 2000; tick++) {
      // Blocks of 20 ms are lost.
      if ((tick >> 1) * lostPct % 100 + lostPct >= 100) continue;
      arrivalS = Math.max(arrivalS, (tick | 1) / 100 + 0.01 + random.between(0, 0.005));
      while (aligner.deadlineS < arrivalS) windows.push(...aligner.expire());
      const sound = clock.stamp(Float32Array.from({ length: 160 }, (_, i) => Math.sin(i) / 10), arrivalS);
      windows.push(...aligner.hear(sound, arrivalS));
      chunks.push({ ...sound, arrivalS });
    }
    const missing = windows.filter(({ type }) => type === "window").map(({ missingSamples }) => missingSamples);
    assert.deepEqual([missing.length > 95, Math.max(...missing.slice(1))], [true, 0]);
    for (const endS of [1, 19]) {
      const { ok, lost_pct, detail } = checkSound(
        chunks.filter(({ arrivalS }) => arrivalS > endS - 1 && arrivalS < endS),
      );
      assertNear(lost_pct, lostPct, 4);
      assert.deepEqual([ok, /loses about/.test(detail)], [true, lostPct > 0], detail);
    }
  }
});

Deno.test("a backlog after a stall keeps its true times, with nothing filled in", () => {
  const clock = new SampleClock();
  for (let tick = 0; tick < 300; tick++) {
    const arrivalS = tick >= 100 && tick < 160 ? 1.61 : tick / 100 + 0.01;
    const { atS, addedSamples } = clock.stamp(new Float32Array(160), arrivalS);
    assertNear(atS, tick / 100, 1e-6);
    assert.equal(addedSamples, 0);
  }
});
