import { execFile } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { promisify } from "node:util";
import { expect } from "vitest";

const FENCE = new URL("fence.mjs", import.meta.url).href;

/** The whole environment of a fenced process. It inherits nothing: no proxy, no credentials, no BQBM_EMULATOR. */
const fenceAt = (port: number) => ({
  NODE_OPTIONS: `--import=${FENCE}`,
  STAND_IN_PORT: String(port),
  METADATA_SERVER_DETECTION: "none",
});

const ATTEMPTS = `
  import { execFile } from "node:child_process";
  import dgram from "node:dgram";
  import dns from "node:dns";
  import { once } from "node:events";
  import http2 from "node:http2";
  import https from "node:https";
  import net from "node:net";
  import tls from "node:tls";
  const [standIn, other, nameServer] = process.argv.slice(1).map(Number);
  const host = "127.0.0.1";
  const ask = (resolver) => (resolver.setServers([host + ":" + nameServer]), resolver);
  const attempts = {
    standIn: () => once(net.connect(standIn, "localhost").unref(), "connect").then(() => "connected"),
    tcp: () => once(net.connect(other, host), "connect"),
    tls: () => once(tls.connect(other, host), "secureConnect"),
    https: () => once(https.get({ host, port: other }), "response"),
    http2: () => once(http2.connect("http://" + host + ":" + other).on("error", () => {}).request(), "response"),
    fetch: () => fetch("http://" + host + ":" + other),
    udp: async () => dgram.createSocket("udp4").send("x", nameServer, host),
    program: async () => execFile(process.execPath, ["--version"]),
    lookup: async () => (await dns.promises.lookup("localhost", { family: 6 })).address,
    txt: () => ask(new dns.promises.Resolver({ timeout: 200, tries: 1 })).resolveTxt("localhost"),
    a: () => new Promise((_, fail) => ask(new dns.Resolver({ timeout: 200, tries: 1 })).resolve4("localhost", fail)),
  };
  const outcomes = {};
  for (const [name, attempt] of Object.entries(attempts)) {
    outcomes[name] = await attempt().catch((error) => error.cause?.code ?? error.code);
  }
  console.log(JSON.stringify(outcomes));`;

/** Tries each way out against listeners of our own. The fence is handed out only once it has held. */
export async function provenFence() {
  const heard: string[] = [];
  const listener = (name: string) =>
    createServer((socket) => {
      heard.push(name);
      socket.destroy();
    }).listen(0, "127.0.0.1");
  const nameServer = createSocket("udp4", () => heard.push("name server")).bind(0, "127.0.0.1");
  const listeners = [listener("stand-in"), listener("other"), nameServer];
  await Promise.all(listeners.map((each) => once(each, "listening")));
  const ports = listeners.map((each) => (each.address() as AddressInfo).port);
  try {
    const args = ["--input-type=module", "--eval", ATTEMPTS, ...ports.map(String)];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: fenceAt(ports[0]), timeout: 30_000 });
    const refused = ["tcp", "tls", "https", "http2", "fetch", "udp", "program"].map((way) => [way, "EFENCED"]);
    expect(JSON.parse(stdout)).toEqual({
      ...Object.fromEntries(refused),
      ...{ standIn: "connected", lookup: "127.0.0.1", txt: "ENODATA", a: "ENODATA" },
    });
    expect(heard).toEqual(["stand-in"]);
  } finally {
    for (const each of listeners) each.close();
  }
  return fenceAt;
}
