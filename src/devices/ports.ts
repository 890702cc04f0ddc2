/** What a trial needs of a rig. Nothing downstream can tell a real device from a simulated one. */
import type { Observable } from "rxjs";
import type { DeviceStatus, Frame, MessageOf, Sound, Tilt, Weight, Window } from "../messages.ts";
import type { TimerQueue } from "../time/timer_queue.ts";

export type Samples<Sample> = Observable<Sample | DeviceStatus>;

/** Joints and kinematics stay behind this. */
export interface Arm {
  readonly tilts$: Samples<Tilt>;
  command(tiltDeg: number): void;
}

/** Runs a model outside the core. Its readings must come later, never during the call that caused them. */
export type Inference = (work$: Observable<MessageOf<"heard"> | Window>) => Samples<MessageOf<"reading">>;

export interface Rig {
  /** The time on which the devices run and their samples are stamped. */
  clock: TimerQueue;
  microphone?: Samples<Sound>;
  camera?: Samples<Frame>;
  scale?: Samples<Weight>;
  inference?: Inference;
  arm: Arm;
}
