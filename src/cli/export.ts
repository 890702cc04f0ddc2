import { existsSync, mkdirSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { InputError } from "../errors.ts";
import { replaceFile } from "../files.ts";
import { windowsCsv, writeWav } from "../recording/export_tracks.ts";
import { writeVideo } from "../recording/export_video.ts";
import { timelineOf } from "../recording/timeline.ts";
import { LOG_BANDS } from "../signal/contrasts.ts";
import { eachTrial } from "./each_trial.ts";
import { keptModel } from "./kept_model.ts";
import { Terminal } from "./terminal.ts";

export interface ExportOptions {
  out?: string;
  replace?: boolean;
  json?: boolean;
}

export async function exportTrials(place: string, options: ExportOptions): Promise<number> {
  const terminal = new Terminal();
  return await eachTrial(place, async (recording) => {
    const { path, header, isCutShort } = recording;
    const stem = join(options.out ?? dirname(path), basename(path, extname(path)));
    const files = {
      csv: `${stem}.csv`,
      wav: header.setup.sensors.includes("mic") ? `${stem}.wav` : null,
      video: `${stem}.mp4`,
    };
    const paths = Object.values(files).filter((file) => file !== null);
    const taken = paths.find((file) => existsSync(file));
    if (taken && !options.replace) throw new InputError(`${taken} exists. Change --out, or add --replace.`);
    const { rows } = timelineOf(recording);
    if (!rows.length) throw new InputError(`${path} ends before its first window, so there is nothing to export.`);
    mkdirSync(dirname(stem), { recursive: true });
    if (files.wav) await writeWav(recording, files.wav);
    const settings = (await keptModel(recording))?.spectrogram ?? LOG_BANDS;
    await writeVideo(recording, { rows, settings, wavPath: files.wav }, files.video);
    replaceFile(files.csv, windowsCsv(rows));
    const line = `${path}${isCutShort ? " (cut short)" : ""}: wrote ${paths.join(", ")}`;
    terminal.print(options.json ? JSON.stringify({ file: path, cut_short: isCutShort, ...files }) : line);
    return 0;
  });
}
