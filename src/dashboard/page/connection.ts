/** The page's line to the program. The address's token goes with everything. */
import type { Command, News } from "../protocol.ts";

const LONGEST_SILENCE_MS = 2500;
const RETRY_MS = 500;

/** Every connection starts with `hello`, and then tells the whole trial again. */
export function listen(onNews: (batch: News[]) => void, onLost: () => void): void {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}/news${location.search}`);
  const lose = (): void => {
    clearTimeout(silence);
    socket.onmessage = socket.onclose = null;
    socket.close();
    onLost();
    setTimeout(() => listen(onNews, onLost), RETRY_MS);
  };
  // A pulled cable or a frozen program closes nothing.
  let silence = setTimeout(lose, LONGEST_SILENCE_MS);
  socket.onclose = lose;
  socket.onmessage = ({ data }) => {
    clearTimeout(silence);
    silence = setTimeout(lose, LONGEST_SILENCE_MS);
    socket.send("more");
    onNews(JSON.parse(data));
  };
}

/** Whether the program took it. It has a request of its own, so that Stop never waits behind the news. */
export function send(command: Command): Promise<boolean> {
  const request = { method: "POST", body: JSON.stringify(command), signal: AbortSignal.timeout(LONGEST_SILENCE_MS) };
  return fetch(`/command${location.search}`, request).then(({ ok }) => ok, () => false);
}
