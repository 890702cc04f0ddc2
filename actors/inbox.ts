import { type Observable, Subject } from "rxjs";
import type { Envelope, Input } from "../src/messages.ts";
import type { TimerQueue } from "../src/time/timer_queue.ts";
import { startActor, type Stoppable } from "./actor.ts";
import type { Core } from "./core.ts";

/** The one way into a core. It numbers each input and stamps its arrival. */
export class Inbox {
  readonly #envelopes = new Subject<Envelope>();
  readonly envelopes$: Observable<Envelope> = this.#envelopes;
  #actors: Stoppable[] = [];
  #sequence = 0;

  constructor(private readonly core: Core, private readonly clock: TimerQueue) {}

  /** Starts the core, and an actor for each stream that feeds it. */
  open(streams: Record<string, Observable<Input> | undefined>): void {
    this.core.start();
    this.#actors = Object.entries(streams)
      .flatMap(([name, stream$]) => stream$ ? [startActor(name, stream$, { next: (input) => this.post(input) })] : []);
  }

  post(input: Input): void {
    const envelope = { sequence: this.#sequence++, arrivalS: this.clock.nowS, input };
    this.#envelopes.next(envelope);
    this.core.receive(envelope);
  }

  close(): void {
    for (const actor of this.#actors) actor.stop();
    this.core.stop();
    this.#envelopes.complete();
  }
}
