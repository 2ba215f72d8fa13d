import type { v1 } from "@google-cloud/pubsub";
import DataLoader from "dataloader";
import type { Connection } from "./connection.ts";
import { initialized, Lazy } from "./lazy.ts";

// Pub/Sub takes 1,000 messages and 10 MB in one request.
const MAX_BATCH_MESSAGES = 1000;
const MAX_BATCH_BYTES = 9_000_000;

/** Publishes JSON messages to the host project's topics. */
export class Publisher {
  private readonly client: Lazy<v1.PublisherClient>;
  private readonly gatherers = new Map<string, DataLoader<object, string>>();

  constructor(private readonly connection: Connection) {
    this.client = new Lazy(async () => {
      const { v1 } = await import("@google-cloud/pubsub");
      return initialized(new v1.PublisherClient(await connection.grpcOptions()));
    });
  }

  /** Publishes one message, in one call with others of the same moment. @returns Its message id. */
  publish(topic: string, message: object): Promise<string> {
    const gatherer =
      this.gatherers.get(topic) ??
      new DataLoader((messages: readonly object[]) => this.publishAll(topic, messages), {
        cache: false,
        maxBatchSize: MAX_BATCH_MESSAGES,
        batchScheduleFn: (send) => setTimeout(send, this.connection.timing.gatherMs),
      });
    this.gatherers.set(topic, gatherer);
    return gatherer.load(message);
  }

  /** Publishes in as few calls as Pub/Sub allows. @returns The message ids. */
  async publishAll(topic: string, messages: readonly object[]): Promise<string[]> {
    const ids: string[] = [];
    for (const batch of batches(messages)) {
      const [reply] = await this.connection.call(`publish to topic ${topic}`, async () => {
        const request = { topic: `projects/${this.connection.project}/topics/${topic}`, messages: batch };
        // Left to itself, the client merges calls and gives each of them the ids of all.
        return (await this.client.get()).publish(request, { ...this.connection.grpcCall, isBundling: false });
      });
      ids.push(...(reply.messageIds ?? []));
    }
    return ids;
  }

  close(): Promise<void> {
    return this.client.close((client) => client.close());
  }
}

function* batches(messages: readonly object[]): Generator<{ data: Buffer }[]> {
  let batch: { data: Buffer }[] = [];
  let bytes = 0;
  for (const message of messages) {
    const data = Buffer.from(JSON.stringify(message));
    if (batch.length === MAX_BATCH_MESSAGES || (batch.length > 0 && bytes + data.length > MAX_BATCH_BYTES)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push({ data });
    bytes += data.length;
  }
  if (batch.length > 0) yield batch;
}
