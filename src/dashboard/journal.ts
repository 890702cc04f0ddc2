/** The live trial so far, kept so that a page that comes late, reloads or falls behind can catch up. */
import type { Feed } from "./feed.ts";
import type { Desk, News, TrialNews } from "./protocol.ts";

export class Journal {
  readonly #wakers = new Set<() => void>();
  #texts: string[] = [];
  #deskText: string | null = null;

  /** A head starts a new trial, and the old one is forgotten. */
  add(news: TrialNews): void {
    if (news.type === "head") this.#texts = [];
    this.#texts.push(JSON.stringify(news));
    this.#wake();
  }

  /** Only the newest matters, and it goes ahead of whatever is waiting. */
  setDesk(desk: Desk): void {
    this.#deskText = JSON.stringify({ type: "desk", desk } satisfies News);
    this.#wake();
  }

  open(wake: () => void): Feed {
    let [texts, read, deskText]: [string[], number, string | null] = [this.#texts, 0, null];
    this.#wakers.add(wake);
    return {
      next: () => {
        if (deskText !== this.#deskText) return deskText = this.#deskText;
        if (texts !== this.#texts) [texts, read] = [this.#texts, 0];
        return read < texts.length ? texts[read++] : null;
      },
      close: () => void this.#wakers.delete(wake),
    };
  }

  #wake(): void {
    for (const wake of this.#wakers) wake();
  }
}
