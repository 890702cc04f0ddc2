/** Pictures over ROS. Baxter's own cameras publish only while open, and only two of the three have power at once. */
import {
  defer,
  finalize,
  ignoreElements,
  merge,
  mergeMap,
  type Observable,
  share,
  takeUntil,
  timeout,
  timer,
} from "rxjs";
import type { RosImage } from "../pictures.ts";
import { type RosAddress, RosLink } from "../ros/link.ts";
import { callService } from "../ros/service.ts";
import { CLOSE_CAMERA, images, LIST_CAMERAS, OPEN_CAMERA } from "./topics.ts";

async function switchOn(link: RosLink, name: string): Promise<void> {
  const { cameras } = await callService(link, LIST_CAMERAS, {});
  if (cameras.length && !cameras.includes(name)) {
    return void await callService(link, CLOSE_CAMERA, { name: cameras[0] });
  }
  await callService(link, OPEN_CAMERA, { name, width: 640, height: 400, fps: 20, controls: [] });
}

/** A camera that is already running keeps its settings. Any other is asked again until a picture really comes. */
export function rosImages(address: RosAddress, topicName: string): Observable<RosImage> {
  const topic = images(topicName);
  const [, camera] = /^\/cameras\/((?:head|left_hand|right_hand)_camera)\/image$/.exec(topicName) ?? [];
  return defer(() => RosLink.open(address)).pipe(mergeMap((link) => {
    const images$ = link.subscribe(topic).pipe(share());
    const asking$ = timer(700, 1200).pipe(
      mergeMap(async () => camera && await switchOn(link, camera)),
      ignoreElements(),
      takeUntil(images$),
    );
    const silence$ = defer(async () => Promise.reject(new Error(await link.whySilent(topic))));
    return merge(images$, asking$).pipe(
      timeout({ first: 6000, each: 2000, with: () => silence$ }),
      finalize(() => link[Symbol.asyncDispose]()),
    );
  }));
}
