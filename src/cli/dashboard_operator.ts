import { InputError } from "../errors.ts";
import type { Operator, Order, Station } from "./station.ts";

export interface DashboardOptions {
  ui?: boolean;
  port?: number;
  host?: string;
  json?: boolean;
}

/** `first` is what the command line asked for. */
export function dashboardOperator(
  _station: Station,
  _first: Order,
  _options: DashboardOptions,
  _interrupted: AbortSignal,
): Promise<Operator> {
  return Promise.reject(new InputError("The dashboard is not supported yet. Drop --ui."));
}
