import { type SchedulerAction, type SchedulerLike, Subscription } from "rxjs";

interface Timer {
  dueMs: number;
  fire(): void;
}

/**
 * A clock that moves only when told to. It serves as RxJS's scheduler and as XState's clock, and fires timers by due
 * time, then in the order they were set. XState's own fires late and misses chained timers; RxJS's overflows the stack.
 */
export class TimerQueue implements SchedulerLike {
  #nowMs = 0;
  /** Soonest last. There are only ever a handful. */
  readonly #timers: Timer[] = [];

  now(): number {
    return this.#nowMs;
  }

  get nowS(): number {
    return this.#nowMs / 1000;
  }

  setTimeout(fire: () => void, delayMs: number): Timer {
    const timer = { dueMs: this.#nowMs + Math.max(0, delayMs), fire };
    this.#timers.splice(this.#timers.findLastIndex(({ dueMs }) => dueMs > timer.dueMs) + 1, 0, timer);
    return timer;
  }

  clearTimeout(timer: Timer | undefined): void {
    const at = timer ? this.#timers.indexOf(timer) : -1;
    if (at >= 0) this.#timers.splice(at, 1);
  }

  schedule<T>(work: (this: SchedulerAction<T>, state: T) => void, delayMs = 0, state?: T): Subscription {
    let timer: Timer | undefined;
    const action: SchedulerAction<T> = Object.assign(new Subscription(() => this.clearTimeout(timer)), {
      schedule: (nextState?: T, nextDelayMs = 0): Subscription => {
        this.clearTimeout(timer);
        if (!action.closed) timer = this.setTimeout(() => work.call(action, nextState as T), nextDelayMs);
        return action;
      },
    });
    return action.schedule(state, delayMs);
  }

  /** Fires every timer due by then, each at its own time. An earlier time changes nothing. */
  advanceTo(timeS: number): void {
    // Whole microseconds, or 0.29 s would fall just short of a timer due at 290 ms.
    const timeMs = Math.round(timeS * 1e6) / 1000;
    while (this.#timers.length && this.#timers[this.#timers.length - 1].dueMs <= timeMs) {
      const timer = this.#timers.pop()!;
      this.#nowMs = timer.dueMs;
      timer.fire();
    }
    this.#nowMs = Math.max(this.#nowMs, timeMs);
  }
}
