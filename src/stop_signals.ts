/** The signals that would end the program, and what each means. Windows sends SIGHUP when its console is closed. */
export function stopSignals(os: typeof Deno.build.os = Deno.build.os): [signal: Deno.Signal, meaning: string][] {
  const everywhere: [Deno.Signal, string][] = [
    ["SIGINT", "Ctrl-C"],
    ["SIGTERM", "SIGTERM"],
    ["SIGHUP", "a closed terminal"],
  ];
  return os === "windows" ? [...everywhere, ["SIGBREAK", "Ctrl-Break"]] : everywhere;
}
