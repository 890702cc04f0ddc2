/** The forms in which people have their recordings, as ffmpeg's options after the input, for each pass. */
import { ffmpeg } from "./peers.ts";

const VIDEO = "-f lavfi -i testsrc=s=64x48:d=4 -map 0:a -map 1:v -ar 48000 -ac 2 -b:a 128k";

export const SOUND_FORMS = {
  "24-bit 44 kHz.wav": "-ar 44100 -c:a pcm_s24le",
  "32-bit 96 kHz.wav": "-ar 96000 -c:a pcm_s32le",
  "float 22 kHz.wav": "-ar 22050 -c:a pcm_f32le",
  "an infinite sample.wav": "-af aeval=if(eq(n\\,20000)\\,1/0\\,val(0)) -c:a pcm_f32le",
  "-café: left dead.wav": "-af pan=stereo|c1=c0 -ar 48000",
  "right dead.wav": "-af pan=stereo|c0=c0",
  "left only hums.wav": "-af aeval=0.02*sin(2*PI*50*t)|val(0):c=stereo",
  "one side inverted.wav": "-af pan=stereo|c0=c0|c1=-1*c0",
  // Its microphones lie 15, 19 and 23 cm from the first, so sound from one side reaches them this much later.
  "kinect.wav": "-af pan=4c|c0=c0|c1=c0|c2=c0|c3=c0,adelay=0S|7S|9S|11S -c:a pcm_s32le",
  "30 dB quieter.wav": "-af volume=-30dB",
  "song.mp3": "-ar 44100 -ac 2 -b:a 128k",
  "memo.m4a": "-ar 48000 -b:a 64k",
  "message.opus": "-b:a 32k",
  "no duration.webm": "-c:a libopus -b:a 64k -live 1",
  // ffmpeg sets the rotation only when it copies.
  "rotated.mov": [VIDEO, "-c copy -metadata:s:v rotate=90"],
  "variable rate.mp4": `${VIDEO} -vf select=lt(mod(n\\,7)\\,3) -vsync vfr`,
};

export const POOR_FORMS = { "8 kHz.wav": "-ar 8000", "8-bit.wav": "-c:a pcm_u8", "mu-law.wav": "-c:a pcm_mulaw" };

/** Gives the names of the files that it wrote into `dir`. */
export async function writeForms(source, forms, dir) {
  for (const name in forms) {
    let from = source;
    for (const [pass, options] of [forms[name]].flat().entries()) {
      await ffmpeg("-i", from, ...options.split(" "), from = `${dir}/${pass}${name}`);
    }
    await Deno.rename(from, `${dir}/${name}`);
  }
  return Object.keys(forms);
}

/** From the lines of `listen --json`, how far one file's fill is from another's in each window of the first. */
export function fillsApart(lines, first, second) {
  const byFile = Object.groupBy(lines, ({ file }) => file);
  return byFile[first].map(({ fill }, i) => Math.abs(fill - byFile[second][i].fill));
}
