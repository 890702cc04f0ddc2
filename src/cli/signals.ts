const MEANINGS = { SIGINT: "Ctrl-C", SIGTERM: "SIGTERM", SIGHUP: "a closed terminal" } as const;

/**
 * Runs `job` with the signals that would kill the program turned into an abort, whose reason names the signal.
 * More signals change nothing, so that impatience cannot cut a safe ending short.
 */
export async function interruptibly<T>(job: (interrupted: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const listeners = Object.entries(MEANINGS)
    .filter(([signal]) => Deno.build.os !== "windows" || signal === "SIGINT")
    .map(([signal, meaning]) => [signal as Deno.Signal, (): void => controller.abort(meaning)] as const);
  for (const listener of listeners) Deno.addSignalListener(...listener);
  try {
    return await job(controller.signal);
  } finally {
    for (const listener of listeners) Deno.removeSignalListener(...listener);
  }
}
