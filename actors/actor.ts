import { ignoreElements, type Observable, type Observer, type OperatorFunction, tap } from "rxjs";
import { createActor, fromCallback } from "xstate";

export interface Stoppable {
  stop(): void;
}

/** An actor is one subscription with a lifetime. Each stands alone, so that one's failure cannot kill the machine. */
export function startActor<T>(id: string, stream$: Observable<T>, observer: Partial<Observer<T>>): Stoppable {
  const logic = fromCallback(() => {
    const subscription = stream$.subscribe(observer);
    return () => subscription.unsubscribe();
  });
  return createActor(logic, { id }).start();
}

/** Hands each value to `take` and passes nothing on. Unlike a subscriber's, an error in it is the stream's error. */
export function feed<T>(take: (value: T) => void): OperatorFunction<T, never> {
  return (source$) => source$.pipe(tap(take), ignoreElements());
}
