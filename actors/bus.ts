/** How the core's actors hear each other. */
import { merge, type Observable, queueScheduler, Subject } from "rxjs";
import type { Message, MessageOf } from "../src/messages.ts";
import { TimerQueue } from "../src/time/timer_queue.ts";

export class Bus {
  /** The core's only clock. It moves with the inputs' arrival times and nothing else. */
  readonly clock: TimerQueue = new TimerQueue();
  readonly #all = new Subject<Message>();
  readonly #byType = new Map<Message["type"], Subject<Message>>();
  readonly messages$: Observable<Message> = this.#all;

  on<Type extends Message["type"]>(...types: Type[]): Observable<MessageOf<Type>> {
    for (const type of types) if (!this.#byType.has(type)) this.#byType.set(type, new Subject());
    return merge(...types.map((type) => this.#byType.get(type)!)) as Observable<MessageOf<Type>>;
  }

  close(): void {
    this.#all.complete();
  }

  /** A message sent while another is being delivered waits its turn, so no effect is heard before its cause. */
  publish(message: Message): void {
    queueScheduler.schedule(() => {
      this.#all.next(message);
      this.#byType.get(message.type)?.next(message);
    });
  }
}
