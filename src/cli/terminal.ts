/** Standard output. A reader that has gone, such as `head` or a closed terminal, must not kill a pour in progress. */
const encoder = new TextEncoder();
const CLEAR_LINE = "\r\x1b[K";

export class Terminal {
  /** Nothing is being read any more, so there is no point in starting more work. */
  isClosed = false;
  readonly isLive: boolean = Deno.stdout.isTerminal();

  print(line: string): void {
    this.#write(`${this.isLive ? CLEAR_LINE : ""}${line}\n`);
  }

  /** A line that the next one replaces. Files and pipes do not get it. */
  status(line: string): void {
    if (this.isLive && !this.isClosed) this.#write(CLEAR_LINE + line);
  }

  #write(text: string): void {
    try {
      for (let bytes = encoder.encode(text); bytes.length;) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
    } catch {
      this.isClosed = true;
    }
  }
}

export const percent = (share: number): string => `${Math.round(100 * share)} %`;

export function bar(share: number, width = 20): string {
  const filled = Math.round(width * Math.min(1, Math.max(0, share)));
  return "█".repeat(filled) + "·".repeat(width - filled);
}

export const grams = (weightG: number): string => `${weightG.toFixed(1)} g`;
