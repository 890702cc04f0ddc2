/** Recorded trials as news: one trial, or the table of a folder. Files are read as the page asks for more. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { trialPaths } from "../recording/folder.ts";
import { openRecording } from "../recording/reader.ts";
import type { OpenFeed } from "./feed.ts";
import { headOf, Narrator } from "./narrator.ts";
import type { Listing, News } from "./protocol.ts";

type Story = Generator<News, void>;

const CUT_SHORT = "The recording was cut short, so it has no ending.";

function* trialStory(path: string): Story {
  const { header, entries, isCutShort } = openRecording(path);
  const narrator = new Narrator(header.setup);
  yield headOf(header.setup, header.seed, basename(path));
  for (const entry of entries()) {
    if (entry.kind === "input") yield* narrator.input(entry.envelope);
    else if (entry.kind === "output") yield* narrator.output(entry.output);
    else if (entry.kind === "truth") narrator.truth = entry.truth;
    else if (entry.kind === "report") yield { type: "report", report: entry.report };
  }
  if (isCutShort) yield { type: "problem", text: CUT_SHORT };
}

function listingOf(path: string): Listing {
  const name = basename(path);
  try {
    const report = openRecording(path).report();
    return { type: "listing", name, report, problem: report ? null : CUT_SHORT };
  } catch (error) {
    return { type: "listing", name, report: null, problem: messageOf(error) };
  }
}

export function library(place: string): OpenFeed {
  function* story(trial: string | null): Story {
    try {
      const paths = trialPaths(place);
      if (!statSync(place).isDirectory()) return yield* trialStory(place);
      if (trial !== null) {
        const path = paths.find((path) => basename(path) === trial);
        if (!path) throw new InputError(`${place} holds no recording named ${trial}.`);
        return yield* trialStory(path);
      }
      yield { type: "folder", path: place, count: paths.length };
      for (const path of paths) yield listingOf(path);
    } catch (error) {
      yield { type: "problem", text: messageOf(error) };
    }
  }

  return (_wake, trial) => {
    const news = story(trial);
    return {
      next: () => {
        const { done, value } = news.next();
        return done ? null : JSON.stringify(value);
      },
      close: () => void news.return(),
    };
  };
}
