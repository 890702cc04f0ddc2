/** Recorded trials as news: one trial, or the table of a folder. Files are read as the page asks for more. */
import { statSync } from "node:fs";
import { basename } from "node:path";
import { InputError, messageOf } from "../errors.ts";
import { trialPaths } from "../recording/folder.ts";
import { openRecording } from "../recording/reader.ts";
import type { OpenFeed } from "./feed.ts";
import { headOf, Narrator } from "./narrator.ts";
import type { Listing, News } from "./protocol.ts";

/** A null is a moment at which other work may go first. */
type Story<Result = void> = Generator<News | null, Result>;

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

function* listingOf(path: string): Story<Listing> {
  const listing: Listing = { type: "listing", name: basename(path), report: null, problem: CUT_SHORT };
  try {
    for (const entry of openRecording(path).entries()) {
      if (entry.kind === "report") return { ...listing, report: entry.report, problem: null };
      yield null;
    }
    return listing;
  } catch (error) {
    return { ...listing, problem: messageOf(error) };
  }
}

export function library(place: string): OpenFeed {
  /** A finished recording never changes, and its report is at its far end. */
  const listings = new Map<string, Listing>();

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
      for (const path of paths) {
        const listing = listings.get(path) ?? (yield* listingOf(path));
        if (listing.report) listings.set(path, listing);
        yield listing;
      }
    } catch (error) {
      yield { type: "problem", text: messageOf(error) };
    }
  }

  return (_wake, trial) => {
    const news = story(trial);
    return {
      next: () => {
        const { done, value } = news.next();
        return done ? null : value ? JSON.stringify(value) : "";
      },
      close: () => void news.return(),
    };
  };
}
