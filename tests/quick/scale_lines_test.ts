import assert from "node:assert/strict";
import * as fc from "fast-check";
import { firstValueFrom } from "rxjs";
import { lineReader, lineSplitter } from "../../src/devices/scale/line_reader.ts";
import { SERIAL_PROTOCOL_NAMES, SERIAL_PROTOCOLS } from "../../src/devices/scale/protocols.ts";
import { openScale } from "../../src/devices/scale/scale.ts";
import { SilenceNotes } from "../../src/devices/scale/silence.ts";
import { checkWeights } from "../../src/rig/checks.ts";
import { assertNear } from "../support/checks.ts";

const SEEDED = { seed: 8, numRuns: 300 };
const GRAMS = { g: 1, kg: 1000, oz: 28.349523125, lb: 453.59237 };

function read(protocol, ...lines) {
  const news = lines.map(lineReader(SERIAL_PROTOCOLS[protocol])).at(-1);
  return news && (news.trouble ?? news.unread ?? news.weightG);
}

Deno.test("every balance's weight is read with its sign, in any unit and padding, moving or not", () => {
  const formats = {
    "mt-sics": (w) => `S ${w.moves ? "D" : "S"} ${w.pad}${w.minus}${w.digits} ${w.unit}`,
    ohaus: (w) => `${w.pad}${w.minus}${w.digits} ${w.unit}${w.moves ? " ?" : ""}`,
    and: (w) => `${w.moves ? "US" : "ST"},${w.minus || "+"}${w.digits.padStart(8, "0")}${w.unit.padStart(3)}`,
    sartorius: (w) => `${w.moves ? "N     " : ""}${w.minus || "+"}${w.pad}${w.digits} ${w.unit}  `,
    kern: (w) => `${w.minus || "+"}${w.pad}${w.digits}${w.unit.toUpperCase().padStart(2)} ${w.moves ? "U" : "S"}`,
    plain: (w) => `${w.pad}${w.minus}${w.digits} ${w.unit}`,
  };
  const weighing = fc.record({
    digits: fc.tuple(fc.nat(99_999), fc.nat(4)).map(([count, decimals]) => (count / 10 ** decimals).toFixed(decimals)),
    minus: fc.constantFrom("", "-"),
    pad: fc.nat(6).map((count) => " ".repeat(count)),
    unit: fc.constantFrom(...Object.keys(GRAMS)),
    moves: fc.boolean(),
  });
  for (const [protocol, format] of Object.entries(formats)) {
    fc.assert(
      fc.property(
        weighing,
        (w) => {
          fc.pre(w.digits * GRAMS[w.unit] <= 30_000);
          assertNear(read(protocol, format(w)), Number(w.minus + w.digits) * GRAMS[w.unit], 1e-6);
        },
      ),
      SEEDED,
    );
  }
});

Deno.test("the odd forms are read, and no digits are taken from an error", () => {
  assert.equal(read("and", "\x06ST,+00123,45  g"), 123.45);
  assert.equal(read("sartorius", "-   123.5[6]g"), -123.56);
  assert.equal(read("sartorius", "+   0.500 kg", "+   0.750    "), 750);
  assert.equal(read("kern", "S D     100.03 g"), 100.03);
  assert.equal(read("ohaus", "     192.21 g G"), 192.21);
  assert.equal(read("plain", "Load_cell output val: 123.45"), 123.45);
  const overloads = {
    "mt-sics": "S +",
    ohaus: "Err 8.3",
    and: "OL,+9999999E+19",
    sartorius: "Stat   High ",
    kern: "+ 999.99 G E",
  };
  for (const [protocol, line] of Object.entries(overloads)) assert.match(read(protocol, line), /overloaded/);
  assert.match(read("and", "OL,-9999999E+19"), /below zero/);
  assert.match(read("mt-sics", "S S  12.0 ozt"), /unknown unit \(ozt\)/);
  assert.match(read("plain", "HX711 reading: 84213"), /raw counts/);
  assert.match(read("sartorius", "+   0.750   "), /no unit/);
  assert.match(read("plain", "1,234"), /thousands or decimals/);
  const ignored = {
    "mt-sics": "T S  100.00 g",
    and: "EC,E01",
    kern: "E01",
    plain: "Startup is complete",
  };
  for (const [protocol, line] of Object.entries(ignored)) assert.equal(read(protocol, line), null);
});

Deno.test("no noise on the line throws, or gives a weight that is not a number", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."S DT,.+-019[]gkE?\r\0\xff"), maxLength: 12 });
  fc.assert(
    fc.property(fc.constantFrom(...SERIAL_PROTOCOL_NAMES), fc.array(noise, { minLength: 1 }), (protocol, lines) => {
      const news = read(protocol, ...lines);
      return news === null || typeof news === "string" || Number.isFinite(news);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

const weightsIn = (protocol, bytes) =>
  lineSplitter()(bytes).map(lineReader(SERIAL_PROTOCOLS[protocol])).flatMap((news) => news?.weightG ?? []);

Deno.test("one weight with a unit is read by any protocol, whatever surrounds it", () => {
  const lines = {
    212: [
      "   0.212 kg   ?G",
      "ST,NT,+  0.212kg",
      "4120,0.212,kg,23.50,0,",
      "wn000.212kg",
      "0.212KGM",
      "7100,212,g",
      "Weight (kg): 0.212",
      "kg 0.212",
    ],
    212.28: ["0.468 lbs", "0.468LB GR"],
    212.4: [
      "ST,GS,+  212.4 g",
      "\x02+  212.40 g",
      "Reading: 212.4 g",
      "ST,+00212.40,  g",
      "US,GS,1,  212.4gS",
      "01 W:+212.4g *",
      "10:11:00.250 -> 212.4 grams",
      "2024-05-02 10:11:00;212,4;g",
      "\x1b\xaaST 212.4 g\x00\x11",
      "t=7100 weight=212.4g temp=23.5\xb0C",
      '{"ms":7100,"weight_g":212.4}',
      "212.4 g  12.0 g/s",
      "7.49 oz / 212.4 g",
      "G 412.4 g  T 200.0 g  N 212.4 g",
      "412.4 g G  200.0 g T  212.4 g N",
      "+2.124E+02 g",
      "CH1 212.4 g",
      "212.4 g  Target: 250 g",
      "HX711 reading: 212.4 g",
    ],
    212.62: ["S D    0:07.50 lb:oz", "0 lb 7.5 oz"],
    "-666.21": ["S S   -1:07.50 lb:oz"],
    "-212.4": ["ST,-,212.4,g", "212.4- g", "\xe2\x88\x92212.4 g", "Net  -   212.4 g"],
    1212.4: ["1,212.4 g", "1.212,4 g", "1'212.4 g"],
  };
  for (const protocol of SERIAL_PROTOCOL_NAMES) {
    for (const [weightG, line] of Object.entries(lines).flatMap(([g, some]) => some.map((line) => [g, line]))) {
      for (const end of ["\r\n", "\r", "\n", "\r\n\r\n", "\x03", "\x037\x02"]) {
        const weightsG = weightsIn(protocol, (line + end).repeat(3));
        assert.ok(weightsG.length >= 2, `${protocol} does not read ${JSON.stringify(line + end)}`);
        for (const read of weightsG) assertNear(read, Number(weightG), 0.01, line);
      }
    }
  }
});

Deno.test("of gross, net and tare in turn one is followed, until the other takes its place", () => {
  const turn = "350.00 g   G\r\n150.00 g   N\r\n200.00 g   T\r\n";
  assert.deepEqual(weightsIn("ohaus", turn.repeat(3)), [350, 350, 350]);
  assert.deepEqual(weightsIn("ohaus", turn.repeat(3).slice(14)), [150, 150, 150]);
  assert.deepEqual(weightsIn("ohaus", "350 g\r150 g NET\r".repeat(3)), [350, 350, 350]);
  assert.deepEqual(weightsIn("ohaus", `350 g G\r${"0 g N\r".repeat(4)}`), [350, 0, 0]);
});

Deno.test("what a sketch prints besides its weight is passed over", () => {
  const others = [
    "Calibration factor: 420",
    "Place 100 g on the scale",
    "Max 5000 g",
    "v1.2",
    "Temp: 23.5",
    "23.5 C",
    "Tare: 200 g",
  ];
  assert.deepEqual(weightsIn("plain", others.map((line) => `${line}\n212,4\n`).join("")), Array(6).fill(212.4));
});

/** What would be said after these lines, `periodS` apart, and then none that is read for 1.4 s. */
function complaint(protocol, lines, periodS = 0.1) {
  const [notes, read] = [new SilenceNotes(SERIAL_PROTOCOLS[protocol]), lineReader(SERIAL_PROTOCOLS[protocol])];
  notes.noteBytes();
  const messages = lines.map((line, i) => i ? read(line) : undefined);
  lines.forEach((line, i) => notes.noteLine(i * periodS, line, messages[i]));
  return { weighs: messages.some((news) => news?.weightG), why: notes.explain((lines.length - 1) * periodS + 1.4) };
}

Deno.test("what is no weight, or is ambiguous, is refused with its line and its real cause", () => {
  for (
    const [lineAt, why] of [
      [(i) => `${7100 + 100 * i},212`, /\("7500,212"\) seem to hold a time/],
      [(i) => `${7100 + 100 * i},0 g`, /seem to hold a time/],
      [(i) => `${7100 + 100 * i}\t212`, /several numbers/],
      [(i) => `${-91234 - 67 * i}`, /\("-91502"\) would be -92 kg, so they must be raw counts/],
      [() => "120.5 g, 91.9 g", /several numbers/],
      [() => "1 212.4 g", /several numbers/],
      [() => "7 1/2 oz", /several numbers/],
      [() => "1,212 g", /thousands or decimals/],
      [() => "Weight - 212.4 g", /may or may not be a minus/],
      [() => "0.468LG", /unknown unit \(LG\)/],
      [() => "7.49 fl oz", /unknown unit \(fl\)/],
      [() => "1062.0 ct", /unknown unit \(ct\)/],
      [() => "2\xb12.4 g", /unreadable \("2<177>2.4 g"\): match baud \(57600\) and framing/],
      [() => "Waiting", /\("Waiting"\) hold no weight/],
    ]
  ) {
    const said = complaint("plain", [0, 1, 2, 3, 4].map(lineAt));
    assert.equal(said.weighs, false, lineAt(0));
    assert.match(said.why, why);
  }
  assert.match(complaint("plain", ["212.4", "212.4"], 2).why, /rate is too low: a reading comes only every 2.0 s/);
  assert.match(complaint("plain", ["212.4", "212.4"]).why, /readings have stopped/);
  const counts = [8423, 8391, 8460, 8402, 8455].map((weightG) => ({ weightG, stepG: 1 }));
  assert.match(checkWeights(counts).detail, /raw counts/);
});

Deno.test("on Windows a serial scale is refused in words", async () => {
  await using scale = openScale({ protocol: "mt-sics", port: "COM3" }, "/", "windows");
  assert.match((await firstValueFrom(scale.samples$)).detail, /cannot be read on Windows/);
});
