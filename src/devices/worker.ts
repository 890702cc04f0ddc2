import { merge, type Observable, ReplaySubject, Subject } from "rxjs";
import type { DeviceStatus } from "../messages.ts";
import { trouble } from "./live.ts";

export interface Thread<Order, News> {
  post(order: Order): void;
  /** The Worker's death is a status, which later listeners hear too. */
  news$: Observable<News | DeviceStatus>;
  terminate(): void;
}

export function startThread<Order, News>(device: DeviceStatus["device"], url: URL): Thread<Order, News> {
  const worker = new Worker(url, { type: "module" });
  const news = new Subject<News>();
  const death = new ReplaySubject<DeviceStatus>(1);
  worker.onmessage = ({ data }): void => news.next(data);
  worker.onerror = (event): void => {
    // Or the error would kill this thread as well, in mid-pour.
    event.preventDefault();
    death.next(trouble(device, `its Worker died (${event.message}). Start the program again`));
  };
  return { post: (order) => worker.postMessage(order), news$: merge(news, death), terminate: () => worker.terminate() };
}

/** The other end, inside the Worker. */
export interface WorkerScope<Order, News> {
  onmessage(event: MessageEvent<Order>): void;
  postMessage(news: News): void;
}
