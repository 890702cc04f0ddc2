import type { Observable } from "rxjs";
import type { Inference } from "../src/devices/ports.ts";
import type { Input } from "../src/messages.ts";
import type { Bus } from "./bus.ts";
import { sensor } from "./sensor.ts";

/** The model stands outside the core, like a device: its readings come back through the inbox. */
export function inference(bus: Bus, run: Inference): Observable<Input> {
  return sensor("model", run(bus.on("heard", "window")));
}
