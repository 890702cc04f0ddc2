/** Calls a ROS service, which `@foxglove/ros1` cannot. */
import { Buffer } from "node:buffer";
import { TcpConnection } from "@foxglove/ros1";
import { parse } from "@foxglove/rosmsg";
import { MessageReader, MessageWriter } from "@foxglove/rosmsg-serialization";
import { dial, inTime, type RosLink } from "./link.ts";

export interface Service<Request, Response> {
  /** Never set. It only carries the types. */
  call?: (request: Request) => Response;
  name: string;
  md5: string;
  request: string;
  response: string;
}

function framed(body: Uint8Array): Buffer {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

/** A header, a status byte and a body. Null until all have come; a refusal or a failure is thrown. */
export function replyBody(bytes: Buffer): Buffer | null {
  const blockAt = (at: number): Buffer | null =>
    bytes.length < at + 4 || bytes.length < at + 4 + bytes.readUInt32LE(at)
      ? null
      : bytes.subarray(at + 4, at + 4 + bytes.readUInt32LE(at));
  const header = blockAt(0);
  const refusal = header && TcpConnection.ParseHeader(header).get("error");
  if (refusal) throw new Error(refusal);
  const body = header && blockAt(header.length + 5);
  if (body && bytes[header.length + 4] === 0) throw new Error(body.toString());
  return body;
}

export async function callService<Request, Response>(
  { node }: RosLink,
  service: Service<Request, Response>,
  request: Request,
): Promise<Response> {
  const [status, , address] = await inTime(node.rosMasterClient.lookupService(node.name, service.name));
  if (status !== 1) throw new Error(`the robot has no service ${service.name}. Check that it has booted`);
  const socket = await dial(String(address));
  const read = async (): Promise<Response> => {
    let bytes = Buffer.alloc(0);
    for await (const chunk of socket) {
      // A server may drop a request that comes before its own header has gone out.
      if (!bytes.length) socket.write(framed(new MessageWriter(parse(service.request)).writeMessage(request)));
      const body = replyBody(bytes = Buffer.concat([bytes, chunk]));
      if (body) return new MessageReader(parse(service.response)).readMessage<Response>(body);
    }
    throw new Error(`${service.name} hung up. Restart the robot`);
  };
  try {
    const header = new Map([["callerid", node.name], ["service", service.name], ["md5sum", service.md5]]);
    socket.write(framed(TcpConnection.SerializeHeader(header)));

    return await inTime(read());
  } finally {
    socket.destroy();
  }
}
