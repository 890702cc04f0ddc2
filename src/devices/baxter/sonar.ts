import { comesTrue } from "../live.ts";
import type { RosLink } from "../ros/link.ts";
import { SET_SONARS, SONARS } from "./topics.ts";

const ALL_ON = 4095;

/** The head's sonar clicks in the microphone. It is switched off, and on disposal put back as it was. */
export async function quietSonar(link: RosLink): Promise<Disposable> {
  let before: number | undefined;
  const reading = link.subscribe(SONARS).subscribe({ next: ({ data }) => before = data, error: () => {} });
  const sonars = await link.advertise(SET_SONARS);
  await comesTrue(0.5, () => before !== undefined && sonars.isHeard());
  reading.unsubscribe();
  sonars.publish({ data: 0 });
  return { [Symbol.dispose]: () => sonars.publish({ data: before ?? ALL_ON }) };
}
