import { CloudError, InputError, isPermanent, messageOf } from "@bqbm/core";
import pRetry from "p-retry";

/** Slack cuts a message at 40,000 characters. */
const MAX_TEXT_LENGTH = 12_000;
const DEADLINE_MS = 10_000;

/** The address is a secret, so no message repeats it. */
export function parseWebhook(text: string): URL {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new InputError("The webhook is not a web address. Give one that starts with https://.");
}

/** Slack would read these as markup, and `<!channel>` in a table's error as a call for everyone. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/**
 * Posts a message that Slack, Mattermost and Google Chat show as it is. The last line is kept when it has to be cut.
 * @throws CloudError
 */
export async function postToWebhook(url: URL, title: string, lines: string[]): Promise<void> {
  const all = lines.join("\n");
  const body = all.length > MAX_TEXT_LENGTH ? `${all.slice(0, MAX_TEXT_LENGTH)}\n...\n${lines.at(-1)}` : all;
  const request = {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ text: escaped(`${title}\n${body}`), mrkdwn: false }),
  };
  const post = async (): Promise<void> => {
    const { ok, status } = await fetch(url, {
      ...request,
      redirect: "error",
      signal: AbortSignal.timeout(DEADLINE_MS),
    });
    if (!ok)
      throw new CloudError(
        `it answered ${status}`,
        status >= 500 || status === 429 ? "transient" : "permanent",
        status,
      );
  };
  await pRetry(post, { retries: 2, shouldRetry: ({ error }) => !isPermanent(error) }).catch((error: unknown) => {
    const cause = error instanceof CloudError ? messageOf(error) : "it could not be reached";
    throw new CloudError(`The webhook at ${url.host} was not told: ${cause}.`, "permanent", 0, "webhook");
  });
}
