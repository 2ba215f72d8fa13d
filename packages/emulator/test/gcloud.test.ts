// The JSON API requests behind `gcloud storage cp`. The program itself is not run.
import { expect, onTestFinished, test } from "vitest";
import { startEmulator } from "../src/index.ts";

test("a file is copied up and down as gcloud does it", async () => {
  const emulator = await startEmulator({ hostProject: "host" });
  onTestFinished(() => emulator.close());
  emulator.storage.createBucket("policies", { project: "host", location: "EU" });
  const ask = (path: string, init?: RequestInit) => fetch(`http://${emulator.address}${path}`, init);
  const object = "/storage/v1/b/policies/o/a%2Fpolicy.json";

  expect(await (await ask("/storage/v1/b/policies/storageLayout?alt=json")).json()).toEqual({
    ...{ kind: "storage#storageLayout", bucket: "policies" },
    ...{ location: "EU", locationType: "multi-region" },
  });
  expect((await ask("/storage/v1/b/other/storageLayout?alt=json")).status).toBe(404);
  expect((await ask(`${object}?alt=json&projection=noAcl`)).status).toBe(404);

  // Python's e-mail library writes the parts: bare line feeds, and a quoted boundary.
  const part = (body: string) => `--==1==\nContent-Type: application/json\nMIME-Version: 1.0\n\n${body}\n`;
  const uploaded = await ask("/upload/storage/v1/b/policies/o?alt=json&uploadType=multipart", {
    method: "POST",
    headers: { "content-type": "multipart/related; boundary='==1=='" },
    body: `${part('{"bucket": "policies", "name": "a/policy.json"}')}${part("{}\n")}--==1==--\n`,
  });
  const { generation, size, error } = await uploaded.json();
  expect(error).toBeUndefined();
  expect([size, await (await ask(`/download${object}?generation=${generation}&alt=media`)).text()]).toEqual([
    "3",
    "{}\n",
  ]);
});
