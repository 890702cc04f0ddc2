/** Saves one of the user's containers: its shape, sizes and capacity, then its own pose and crop. */
import type { ShrunkFrame } from "../../../devices/pictures.ts";
import { InputError } from "../../../errors.ts";
import { round } from "../../../numbers.ts";
import { capacityMl } from "../../../physics/container.ts";
import { CONTENTS } from "../../../physics/contents.ts";
import { checkSteadiness, examine } from "../../../rig/checks.ts";
import { changedBox } from "../../../rig/lags.ts";
import { containerOf } from "../../../rig/names.ts";
import { type Section, SECTIONS } from "../../../rig/schema.ts";
import { cropIn, pathOf } from "../../../rig/settings.ts";
import { examineSensors, openSensors, refuseUnlessOk, type Sensors } from "../../../trial/real_sensors.ts";
import { type Dialogue, numberIn } from "./dialogue.ts";
import { connectToGuide, GUIDE_TO_POSE, guided } from "./pose.ts";

type Saved = Section<"containers">;

const KEYS = SECTIONS.containers.shape;
const SIZE_QUESTIONS = {
  cup: { top_mm: "Inner diameter at the rim", bottom_mm: "Inner diameter at the base", height_mm: "Inner depth" },
  bottle: {
    top_mm: "Inner diameter of the neck",
    bottom_mm: "Inner diameter of the body",
    height_mm: "Whole inner depth",
    shoulder_mm: "Height of the shoulder",
    neck_mm: "Height of the neck",
  },
};

const oneOf = <Word extends string>(...words: Word[]) => (answer: string): Word | null =>
  words.find((word) => answer && word.startsWith(answer)) ?? null;

async function look(sensors: Sensors): Promise<ShrunkFrame> {
  const examined = await examineSensors(sensors);
  refuseUnlessOk(examined.findings);
  return examined.frame!;
}

async function steadyWeightG(dialogue: Dialogue, sensors: Sensors, request: string): Promise<number> {
  await dialogue.ask(`${request}, and press Enter.`);
  const { result, last } = await examine(sensors.scale!, checkSteadiness);
  refuseUnlessOk([{ device: "scale", ...result }]);
  return last!.weightG;
}

async function askCapacityMl(dialogue: Dialogue, usualMl: number): Promise<number> {
  const range = KEYS.capacity_ml.unwrap();
  const { scale } = dialogue.rig;
  const typed = await dialogue.askFor(
    `Capacity to the rim, in ml${scale ? ', or "weigh"' : ""}?`,
    `a number from ${range.minValue} to ${range.maxValue}`,
    (answer) => (scale && oneOf("weigh")(answer)) || numberIn(range, answer),
    usualMl,
  );
  if (typed !== "weigh") return typed;
  await using sensors = await openSensors(dialogue.rig, ["scale"]);
  const emptyG = await steadyWeightG(dialogue, sensors, "Put it on the scale, empty");
  const fullG = await steadyWeightG(dialogue, sensors, "Fill it to the rim with water");
  return round((fullG - emptyG) / CONTENTS.water.densityGPerMl, 1);
}

/** By the difference, so that it does not matter how the scale is zeroed. */
async function weighEmptyG(dialogue: Dialogue): Promise<number> {
  await using sensors = await openSensors(dialogue.rig, ["scale"]);
  for (;;) {
    const bareG = await steadyWeightG(dialogue, sensors, "Take it off the scale");
    const emptyG = round(await steadyWeightG(dialogue, sensors, "Put it on, empty and dry") - bareG, 1);
    if (KEYS.empty_g.safeParse(emptyG).success) return emptyG;
    console.error(`It weighed ${emptyG} g, which no container does. Do not tare the scale in between.`);
  }
}

async function askCrop(dialogue: Dialogue): Promise<string | undefined> {
  const typed = await dialogue.askFor(
    'Where is it in the picture: WIDTHxHEIGHT+LEFT+TOP, "find", or "skip"?',
    "a crop such as 120x300+200+80, find or skip",
    (answer) => oneOf("find", "skip")(answer) ?? (KEYS.crop.safeParse(answer).success ? answer : null),
    "skip",
  );
  if (typed === "skip") return;
  await using sensors = await openSensors(dialogue.rig, ["camera"]);
  if (typed !== "find") {
    cropIn(await look(sensors), KEYS.crop.parse(typed)!);
    return typed;
  }
  await dialogue.ask("Take the container out of the camera's view, and press Enter.");
  const without = await look(sensors);
  await dialogue.ask("Put it in its place, take your hands away, and press Enter.");
  const box = changedBox(without, await look(sensors));
  if (!box) {
    throw new InputError("The camera saw no change. Put a plain backdrop behind the container, or type its crop.");
  }
  const { shrink } = without;
  return `${box.width * shrink}x${box.height * shrink}+${box.left * shrink}+${box.top * shrink}`;
}

export async function teachContainer(dialogue: Dialogue, name: string): Promise<void> {
  if (!/^[\p{L}\p{N}][^=\n]*$/u.test(name)) {
    throw new InputError(`"${name}" cannot name a container. Use letters, digits and dashes, such as blue-mug.`);
  }
  const { rig } = dialogue;
  const section = ["containers", name];
  const before: Partial<Saved> = Object.hasOwn(rig.containers, name) ? rig.containers[name] : {};
  const shape = await dialogue.askFor(
    "Is it a cup or a bottle?",
    "cup or bottle",
    oneOf("cup", "bottle"),
    before.shape ?? "cup",
  );
  const sizes: Saved = { shape, shoulder_mm: undefined, neck_mm: undefined };
  for (
    const [key, question] of Object.entries(SIZE_QUESTIONS[shape]) as [keyof typeof SIZE_QUESTIONS.bottle, string][]
  ) {
    sizes[key] = await dialogue.askNumber(`${question}, in mm?`, KEYS[key].unwrap(), before[key]);
  }
  const isUnchanged = Object.entries(sizes).every(([key, size]) => [size, undefined].includes(before[key as "top_mm"]));
  const usualMl = (isUnchanged && before.capacity_ml) || Math.round(capacityMl(containerOf(name, sizes).container));
  const measured = { ...sizes, capacity_ml: await askCapacityMl(dialogue, usualMl) };
  containerOf(name, measured);
  dialogue.save(section, measured);
  if (
    rig.scale &&
    await dialogue.askFor(
      "Weigh it empty, so that a pour can tell what it holds?",
      "yes or no",
      oneOf("yes", "no"),
      "yes",
    ) === "yes"
  ) {
    dialogue.save(section, { empty_g: await weighEmptyG(dialogue) });
  }

  const question = "Does it need a pose of its own?";
  if (rig.arm?.kind === "baxter" && await dialogue.askFor(question, "yes or no", oneOf("yes", "no"), "no") === "yes") {
    await using robot = await connectToGuide(rig);
    dialogue.save(section, {
      pose: await guided(dialogue, robot, GUIDE_TO_POSE, (joints) => pathOf(rig, 90, joints).hold.pose),
    });
  }
  const crop = rig.camera && await askCrop(dialogue);
  if (crop) dialogue.save(section, { crop });
}
