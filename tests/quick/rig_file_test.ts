import assert from "node:assert/strict";
import * as fc from "fast-check";
import { stringify } from "smol-toml";
import { InputError } from "../../src/errors.ts";
import { capacityMl, depthMm } from "../../src/physics/container.ts";
import { loadRig, parseRig, saveToRig } from "../../src/rig/file.ts";
import { containerNamed, contentNamed } from "../../src/rig/names.ts";
import { KEYS } from "../../src/rig/schema.ts";
import { cropIn } from "../../src/rig/settings.ts";
import { starterRig } from "../../src/rig/starter.ts";
import { scratch } from "../peers/process.ts";
import { assertNear, assertRefused } from "../support/checks.ts";
import { inScratch, psnn } from "../support/cli.ts";

const SEEDED = { seed: 5, numRuns: 300 };
const WHOLE = `# The kitchen rig.
[microphone]
input = "pulse:default"   # the USB one

[camera]
input = "v4l2:/dev/video0"

[scale]
protocol = "mt-sics"
port = "/dev/ttyUSB0"

[arm]
kind = "baxter"
master = "http://127.0.0.1:1"
limb = "left"
pose = [
  -0.7854, -0.55, 0, 1.55, 0, -1, 0,
]

[source]
diameter_mm = 80
height_mm = 150

[containers.blue-mug]     # from the market
capacity_ml = 320
crop = "120x300+200+80"

[contents.oil]
density_g_per_ml = 0.92
`;

function refusalOf(text) {
  try {
    parseRig(text, "rig.toml");
  } catch (error) {
    assert.ok(error instanceof InputError, error);
    return error.message;
  }
}

Deno.test("a wrong rig file gets the key, the line and the nearest spelling", () => {
  for (
    const [right, wrong, expected] of [
      ["protocol =", "protocl =", /line 9: unknown key "scale.protocl". Did you mean "protocol"\?/],
      ["[microphone]", "[mic]", /line 2: unknown key "mic". Did you mean "microphone"\?/],
      ['"mt-sics"', '"mtsics"', /line 9: scale.protocol cannot be "mtsics". Did you mean "mt-sics"\?/],
      ["capacity_ml", "capacity", /line 25: unknown key "containers.blue-mug.capacity". Did you mean "capacity_ml"/],
      ["diameter_mm = 80", 'diameter_mm = "80 mm"', /line 21: source.diameter_mm must be a number/],
      ["diameter_mm = 80", "diameter_mm = 8", /line 21: source.diameter_mm must be at least 20/],
      ["diameter_mm = 80", "diameter_mm = nan", /line 21: source.diameter_mm must be a number/],
      ['port = "/dev/ttyUSB0"', "", /line 8: scale.port is missing/],
      ["http://127", "127", /line 14: arm.master must look like/],
      ["-1, 0,", "-1,", /line 16: arm.pose must be 7 joint angles/],
      ["120x300+200+80", "120,300", /line 26: containers.blue-mug.crop must look like/],
      ["capacity_ml = 320", "top_mm = 80", /line 24: containers.blue-mug.bottom_mm is missing/],
      ['"left"', "left", /line 15: .*limb = left/],
      ["[microphone]", "", /line 3: unknown key "input". Put it under a heading, such as \[microphone\]/],
    ]
  ) assert.match(refusalOf(WHOLE.replace(right, wrong)), expected);
});

Deno.test("any one slip in any key is traced to that key and its line", () => {
  const keys = Object.entries(KEYS).flatMap(([section, keys]) => keys.map((key) => [section, key]));
  fc.assert(
    fc.property(
      fc.constantFrom(...keys),
      fc.nat(),
      fc.nat(5),
      fc.constantFrom("\n", "\r\n"),
      ([section, key], at, blanks, end) => {
        const typed = key.slice(0, at % key.length) + "z" + key.slice(at % key.length);
        const heading = section.endsWith("s") ? `${section}.x` : section;
        const text = [...Array(blanks).fill("# note"), `[${heading}]`, `${typed} = 1`].join(end);
        assert.equal(
          refusalOf(text),
          `rig.toml, line ${blanks + 2}: unknown key "${heading}.${typed}". Did you mean "${key}"?`,
        );
      },
    ),
    SEEDED,
  );
});

Deno.test("whatever a rig file holds, it is read or refused in one line", () => {
  const edited = fc.tuple(fc.nat(WHOLE.length), fc.nat(30), fc.string({ unit: "binary-ascii", maxLength: 4 }))
    .map(([at, length, text]) => WHOLE.slice(0, at) + text + WHOLE.slice(at + length));
  const value = fc.oneof(fc.double(), fc.string(), fc.boolean(), fc.array(fc.integer()), fc.constant({}));
  const invented = fc.constantFrom(...Object.keys(KEYS)).chain((section) =>
    fc.oneof(value, fc.dictionary(fc.constantFrom(...KEYS[section]), value)).map((keys) =>
      stringify({ [section]: keys })
    )
  );
  fc.assert(
    fc.property(
      fc.oneof(edited, invented),
      (text) => assert.match(refusalOf(text) ?? "rig.toml, line 1: .", /^rig.toml, line \d+: .+$/),
    ),
    { ...SEEDED, numRuns: 1500 },
  );
});

Deno.test("saving keeps the user's comments and line ends, and never leaves a broken file", async () => {
  await using place = await scratch();
  const path = place.rig(WHOLE.replaceAll("\n", "\r\n"));
  saveToRig(path, ["microphone"], { lag_s: 0.04 });
  saveToRig(path, ["arm"], { pose: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7] });
  saveToRig(path, ["containers", "blue-mug"], { capacity_ml: 333.5, crop: undefined });
  saveToRig(path, ["containers", "Tall glass 0.5"], { capacity_ml: 500 });
  const saved = Deno.readTextFileSync(path);
  for (const comment of WHOLE.match(/#.*/g)) assert.ok(saved.includes(comment), saved);
  assert.doesNotMatch(saved, /[^\r]\n/);
  const { microphone, arm, containers } = loadRig(path);
  assert.deepEqual([microphone.lag_s, arm.pose[6], containers["Tall glass 0.5"].capacity_ml], [0.04, 0.7, 500]);
  assert.deepEqual(containers["blue-mug"], { shape: "cup", capacity_ml: 333.5 });
  assert.throws(() => saveToRig(path, ["source"], { height_mm: -1 }), /height_mm must be at least/);
  assert.equal(Deno.readTextFileSync(path), saved);
});

Deno.test("containers and contents are what the file says", () => {
  const rig = parseRig(
    `${WHOLE}[containers.flask]\nshape = "bottle"\ntop_mm = 20\nbottom_mm = 60\nheight_mm = 200\nshoulder_mm = 40\n` +
      "neck_mm = 30\ncapacity_ml = 450\n[containers.slip]\ntop_mm = 40\nbottom_mm = 40\nheight_mm = 100\ncapacity_ml = 500",
    "rig.toml",
  );
  const [mug, flask] = [containerNamed(rig, "Blue-Mug"), containerNamed(rig, "flask")];
  assertNear(capacityMl(mug.container), 320, 1e-6);
  assertNear(capacityMl(flask.container), 450, 1e-6);
  assert.deepEqual([mug.hasStandInShape, flask.hasStandInShape, depthMm(flask.container)], [true, undefined, 200]);
  assert.throws(() => containerNamed(rig, "slip"), /make 126 ml, but its capacity is 500/);
  assert.throws(() => containerNamed(rig, "bluemug"), /Did you mean "blue-mug"/);
  assert.deepEqual([contentNamed(rig, "oil").densityGPerMl, contentNamed(rig).name], [0.92, "water"]);
  assert.deepEqual(cropIn({ width: 213, height: 160, shrink: 3 }, mug.crop), { x: 66, y: 26, width: 40, height: 100 });
  assert.throws(
    () => cropIn({ width: 160, height: 120, shrink: 2 }, mug.crop),
    /outside the camera's picture of 320x240/,
  );
});

Deno.test("a mistake is found on its line in a long file, past lists and texts of many lines", () => {
  const mug = (i) => `[containers.mug${i}]\ncapacity_ml = 300\npose = [\n${"  0,\n".repeat(7)}]\n`;
  const mugs = Array.from({ length: 700 }, (_, i) => mug(i));
  const text = `[microphone]\ninput = """\na = 1\n[b]\n"""\n`;
  for (const at of [0, 1, 350, 700]) {
    const wrong = text + mugs.toSpliced(at, 0, "[containers.jar]\n\ncapacty_ml = [\n1]\n").join("");
    assert.throws(() => parseRig(wrong, "rig.toml"), new RegExp(`line ${8 + 11 * at}: unknown key`));
  }
});

Deno.test("a starter file is valid, takes what was found, and guesses no protocol", () => {
  const bare = parseRig(starterRig([]), "rig.toml");
  assert.deepEqual([bare.arm.kind, bare.camera, bare.scale], ["hand", undefined, undefined]);
  const text = starterRig([
    { device: "camera", settings: { input: 'dshow:Cam "A" \\ B' } },
    { device: "scale", settings: { port: "COM3" } },
  ]);
  assert.deepEqual([parseRig(text, "").camera.input, parseRig(text, "").scale], ['dshow:Cam "A" \\ B', undefined]);
  assert.match(text, /# port = "COM3"/);
});

Deno.test("an order that a real rig cannot meet is refused before any device is touched", async () => {
  await using place = await scratch();
  const rig = place.rig(WHOLE);
  const untaught = place.rig(WHOLE.replace(/pose = [^\]]+\]/, ""), "untaught.toml");
  for (
    const [args, expected] of [
      [["pour", "--rig", rig], /no default target/],
      [["pour", "--rig", rig, "--to", "150g", "--use", "mic"], /An amount needs the container/],
      [["pour", "--rig", rig, "--to", "400g", "--container", "blue-mug"], /above the capacity of blue-mug/],
      [["pour", "--rig", rig, "--to", "50%", "--use", "scale"], /A scale alone cannot tell how full/],
      [
        ["pour", "--rig", rig, "--to", "50%", "--container", "blue-mug", "--model", "psnn-av-cat"],
        /camera may not see/,
      ],
      [["pour", "--rig", untaught, "--to", "50%"], /no taught pose. Run calibrate/],
      [["doctor", "--rig", `${rig}.gone`], /Cannot read the rig file/],
      [["doctor", "--write", rig], /Cannot write .*exists/],
      [["arm", "status", "--rig", "hand"], /has no robot/],
      [["listen"], /either files .* or --rig/],
    ]
  ) assertRefused(await psnn(args), expected);
  assert.equal(Deno.readTextFileSync(rig), WHOLE);
});

Deno.test("a no-break space is named, and a file past the limit is refused unread", () =>
  inScratch(async (dir) => {
    assert.throws(() => parseRig('[arm]\nkind\u00a0= "hand"', "rig.toml"), /line 2: .*kind<no-break space>=/);
    await Deno.writeTextFile(`${dir}/rig.toml`, "");
    await Deno.truncate(`${dir}/rig.toml`, 10e9);
    assert.throws(() => loadRig(`${dir}/rig.toml`), /^InputError: \S+rig.toml is larger than 0.1 MB/);
  }));
