/** A camera, read and shrunk in a Worker so that pictures never delay a command. */
import { defer, filter, finalize, first, firstValueFrom, map, of, share, timeout } from "rxjs";
import { CAMERA_WORKER_URL } from "../paths.ts";
import type { Input } from "./inputs.ts";
import { type Device, hostNowS } from "./live.ts";
import type { ShrunkFrame } from "./pictures.ts";
import type { RosAddress } from "./ros/link.ts";
import { startThread } from "./worker.ts";

export interface CameraSettings {
  source: Input | (RosAddress & { topic: string });
  /** More than this are dropped. */
  framesPerS: number;
}

export type CameraOrder = CameraSettings | "play" | "pause" | "close";
export type CameraNews = ShrunkFrame | { type: "closed" };

export function openCamera(settings: CameraSettings): Device<ShrunkFrame> {
  const { post, news$, terminate } = startThread<CameraOrder, CameraNews>("camera", CAMERA_WORKER_URL);
  post(settings);
  return {
    samples$: defer(() => (post("play"), news$)).pipe(
      filter((news) => news.type !== "closed"),
      // The Worker's clock is not this thread's.
      map((news) => news.type === "frame" ? { ...news, atS: hostNowS() } : news),
      finalize(() => post("pause")),
      share(),
    ),
    async [Symbol.asyncDispose](): Promise<void> {
      post("close");
      // A terminated Worker would leave its ffmpeg running.
      await firstValueFrom(
        news$.pipe(first(({ type }) => type === "closed"), timeout({ first: 3000, with: () => of(null) })),
      );
      terminate();
    },
  };
}
