import { merge, type Observable, ReplaySubject, Subject } from "rxjs";
import type { DeviceStatus } from "../messages.ts";
import { trouble } from "./live.ts";

export interface Thread<Order, News> {
  post(order: Order): void;
  /** The Worker's death is a status, which later listeners hear too. */
  news$: Observable<News | DeviceStatus>;
  terminate(): void;
}

const LOADED = "loaded";

export function startThread<Order, News>(device: DeviceStatus["device"], url: URL): Thread<Order, News> {
  const worker = new Worker(url, { type: "module" });
  const news = new Subject<News>();
  const death = new ReplaySubject<DeviceStatus>(1);
  // An order that arrives while the Worker's modules are loading is lost.
  let waiting: Order[] | null = [];
  const post = (order: Order): void => void (waiting ? waiting.push(order) : worker.postMessage(order));
  worker.onmessage = ({ data }): void => {
    if (data !== LOADED) return news.next(data);
    for (const order of waiting!) worker.postMessage(order);
    waiting = null;
  };
  worker.onerror = (event): void => {
    // Or the error would kill this thread as well, in mid-pour.
    event.preventDefault();
    death.next(trouble(device, `its Worker died (${event.message}). Start the program again`));
  };
  return { post, news$: merge(news, death), terminate: () => worker.terminate() };
}

/** The other end, inside the Worker. Gives the function that sends news. */
export function takeOrders<Order, News>(obey: (order: Order) => unknown): (news: News) => void {
  const scope = self as unknown as Worker;
  scope.onmessage = ({ data }): unknown => obey(data);
  scope.postMessage(LOADED);
  return (news) => scope.postMessage(news);
}
