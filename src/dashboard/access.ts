/** Who may see the page, and who may move the robot from it. */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";

export type Role = "operator" | "visitor";

const LOOPBACK_NAMES = ["127.0.0.1", "localhost", "[::1]"];
const encoder = new TextEncoder();

/** As it stands in an address. */
const urlName = (host: string): string =>
  URL.parse(`http://${host.includes(":") ? `[${host}]` : host}`)?.hostname ?? host;

export class Access {
  readonly #tokens: Record<Role, string> = {
    operator: randomBytes(16).toString("hex"),
    visitor: randomBytes(16).toString("hex"),
  };
  /** The first is the one that is printed. */
  readonly #names: string[];

  constructor(host: string) {
    const name = urlName(host);
    if (name === "0.0.0.0" || name === "[::]") {
      const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
      const first = own.find(({ internal, family }) => !internal && family === "IPv4")?.address ?? LOOPBACK_NAMES[0];
      const names = [first, ...own.map(({ address }) => address), hostname(), `${hostname()}.local`];
      this.#names = [...names.map(urlName), ...LOOPBACK_NAMES];
    } else this.#names = [name, ...LOOPBACK_NAMES.includes(name) ? LOOPBACK_NAMES : []];
  }

  address(role: Role, port: number): string {
    return `http://${this.#names[0]}:${port}/?token=${this.#tokens[role]}`;
  }

  /** Another site's page gives its own origin. One that has pointed its name at this computer gives its own host. */
  isForeign({ headers }: Request): boolean {
    const own = URL.parse(`http://${headers.get("host")}`);
    return !own || !this.#names.includes(own.hostname) || (headers.get("origin") ?? own.origin) !== own.origin;
  }

  roleOf(token: string | null): Role | null {
    const given = encoder.encode(token ?? "");
    return (["operator", "visitor"] as const).find((role) => {
      const wanted = encoder.encode(this.#tokens[role]);
      return given.length === wanted.length && timingSafeEqual(given, wanted);
    }) ?? null;
  }
}
