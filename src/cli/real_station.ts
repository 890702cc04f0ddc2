import { InputError } from "../errors.ts";
import type { Operator, Station, Steering } from "./station.ts";

export interface RigOptions {
  rig?: string;
  yes?: boolean;
  dryRun?: boolean;
  json?: boolean;
}

export function openRealStation(rig: string, _steering: Steering, _options: RigOptions): Promise<Station> {
  return Promise.reject(new InputError(`Cannot use ${rig}: real devices are not supported yet. Drop --rig.`));
}

/** Adds what a person at a real rig needs of the terminal. */
export function atTheRig(operator: Operator, _options: RigOptions, _interrupted: AbortSignal): Operator {
  return operator;
}
