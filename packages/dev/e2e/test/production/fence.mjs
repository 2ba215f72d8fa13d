// Preloaded into a process that takes itself to be on Google Cloud, so that it can reach the stand-in and nothing else.
import { ChildProcess } from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";

const STAND_IN = { host: "127.0.0.1", port: Number(process.env.STAND_IN_PORT) };
const HTTPS_PORT = 443;

/** It is also printed, since a client may swallow the error. */
function refusal(what) {
  process.stderr.write(`The fence refused ${what}\n`);
  return Object.assign(new Error(`The fence refused ${what}`), { code: "EFENCED" });
}

// Every TCP, TLS and HTTP client ends up here, and the real method is never given another address than the stand-in's.
const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...given) {
  const [{ host = "localhost", port, path }, onConnect] = Array.isArray(given[0])
    ? given[0]
    : net._normalizeArgs(given);
  const isStandInHost = host === STAND_IN.host || net.isIP(host) === 0;
  if (!path && isStandInHost && [HTTPS_PORT, STAND_IN.port].includes(Number(port))) {
    return connect.call(this, { ...STAND_IN }, onConnect ?? undefined);
  }
  this.connecting = true;
  process.nextTick(() => this.destroy(refusal(`a connection to ${path || `${host}:${port}`}`)));
  return this;
};

// Every name is the stand-in's, and has no other record. A server that listens on 0.0.0.0 gets 127.0.0.1 this way too.
const found = { address: STAND_IN.host, family: 4 };
const noRecord = () => Object.assign(new Error("The fence knows no such record"), { code: "ENODATA" });
const answerAll = (resolver, answer) => {
  for (const name of Object.getOwnPropertyNames(resolver)) {
    if (/^(resolve|reverse|lookupService)/.test(name)) resolver[name] = answer;
  }
};
for (const resolver of [dns, dns.Resolver.prototype]) {
  answerAll(resolver, (...given) => process.nextTick(given.at(-1), noRecord()));
}
for (const resolver of [dns.promises, dns.promises.Resolver.prototype]) {
  answerAll(resolver, () => Promise.reject(noRecord()));
}
dns.lookup = (_name, options, done = options) =>
  process.nextTick(() => (options?.all ? done(null, [found]) : done(null, found.address, found.family)));
dns.promises.lookup = async (_name, options) => (options?.all ? [found] : found);

for (const method of ["bind", "connect", "send"]) {
  dgram.Socket.prototype[method] = () => {
    throw refusal("a datagram");
  };
}
// The auth library would run gcloud, which no fence holds.
ChildProcess.prototype.spawn = ({ file }) => {
  throw refusal(`the program ${file}`);
};
syncBuiltinESMExports();
