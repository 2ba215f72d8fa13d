import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { startConsole } from "@bqbm/console/server";
import { expect, onTestFinished, vi } from "vitest";
import type { Deployment } from "../../src/index.ts";
import { fromRoot, PATIENTLY } from "../cli/processes.ts";

/** Calls a console as its page does. Not with fetch, which cannot set Host. */
export function clientOf(url: string) {
  const { origin, hash } = new URL(url);
  const authorization = `Bearer ${hash.replace("#token=", "")}`;
  const send = async (path: string, body?: object | string, headers = {}) => {
    const sent = request(origin + path, {
      method: body ? "POST" : "GET",
      headers: { authorization, "content-type": "application/json", ...headers },
      agent: false,
    });
    const [response] = await once(sent.end(typeof body === "object" ? JSON.stringify(body) : body), "response");
    return { code: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const json = async (path: string, body?: object) => {
    const reply = await send(`/api/${path}`, body);
    if (reply.code !== 200) throw new Error(`${reply.code} ${JSON.parse(reply.body).message}`);
    return JSON.parse(reply.body);
  };
  const read = (name: string, query = {}) => json(`${name}?${new URLSearchParams(query)}`);
  /** Reads until the reply matches. */
  const until = (name: string, query: object, wanted: object) =>
    vi.waitFor(async () => {
      const reply = await read(name, query);
      expect(reply).toMatchObject(wanted);
      return reply;
    }, PATIENTLY);
  /** Says yes to a plan. @returns The query for the restore that it started. */
  const start = async (plan: { id: string }) => ({ id: (await json("confirm", { plan: plan.id })).restore });
  return { send, read, until, start, act: (name: string, body = {}) => json(name, body) };
}

/** A console that is closed when the test ends. */
export async function openConsole({ cloud, now, readClock }: Pick<Deployment, "cloud" | "now">) {
  const server = await startConsole(
    { cloud, now, readClock, onClose: () => {} },
    { port: 0, assets: fromRoot("dist/console") },
  );
  onTestFinished(() => server.close());
  return { ...server, ...clientOf(server.url) };
}

/** Makes one kind of call fail for good. @returns What ends that. */
export const refuse = ({ emulator }: Deployment, refused: string) =>
  emulator.faults.add(({ method }) =>
    method === refused ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );

/** Holds back one kind of call. @returns What lets it through. */
export function holdBack({ emulator }: Deployment, held: string) {
  const gate = new AbortController();
  const opened = once(gate.signal, "abort").then(() => {});
  emulator.faults.add(({ method }) => (method === held ? { before: () => opened } : undefined));
  onTestFinished(() => gate.abort());
  return () => gate.abort();
}
