/** An Ogg file declares no length, and ffmpeg takes wherever it stops for its end. Only its last page can tell. */
import { Buffer } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";

/** From RFC 3533. */
const PAGE = { longestBytes: 65_307, flagsAt: 5, lastFlag: 4, segmentsAt: 26 };

/** Whether the file ends with a whole page that is marked as its stream's last. */
export function isWholeOgg(path: string): boolean {
  const file = openSync(path, "r");
  const { size } = fstatSync(file);
  const tail = Buffer.alloc(Math.min(size, PAGE.longestBytes));
  readSync(file, tail, 0, tail.length, size - tail.length);
  closeSync(file);
  const page = tail.subarray(tail.lastIndexOf("OggS\0"));
  const bodyAt = PAGE.segmentsAt + 1 + page[PAGE.segmentsAt];
  const bodyBytes = page.subarray(PAGE.segmentsAt + 1, bodyAt).reduce((sum, bytes) => sum + bytes, 0);
  return (page[PAGE.flagsAt] & PAGE.lastFlag) > 0 && page.length >= bodyAt + bodyBytes;
}
