/** Bad usage or input. Its message is one line with the cause and the cure; the program exits with status 2. */
export class InputError extends Error {
  override name = "InputError";

  /** What it quotes of the user's may hold a line end. */
  constructor(message: string) {
    super(message.replaceAll("\r", "\\r").replaceAll("\n", "\\n"));
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
