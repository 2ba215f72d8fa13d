// Google's side of signing in: the credentials that it hands out, and whose a bearer token is.
import { createVerify, generateKeyPairSync, randomUUID } from "node:crypto";
import { HOST } from "../../src/index.ts";

export const ROBOT = `robot@${HOST}.iam.gserviceaccount.com`;
export const PERSON = "person@example.com";
export const IMPERSONATED = `backups@${HOST}.iam.gserviceaccount.com`;
export const QUOTA_PROJECT = "pays-for-calls";
export const ALL_SCOPES = "https://www.googleapis.com/auth/cloud-platform";

const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const IMPERSONATION = `https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/${IMPERSONATED}:generateAccessToken`;
const user = { type: "authorized_user", client_id: "id", client_secret: randomUUID(), refresh_token: randomUUID() };

/** As gcloud writes them. */
export const CREDENTIALS = {
  key: {
    type: "service_account",
    project_id: "home-of-the-key",
    client_email: ROBOT,
    private_key_id: "1",
    private_key: privateKey.export({ type: "pkcs8", format: "pem" }),
  },
  user: { ...user, quota_project_id: QUOTA_PROJECT },
  expiredUser: { ...user, refresh_token: "expired" },
  impersonation: {
    type: "impersonated_service_account",
    service_account_impersonation_url: IMPERSONATION,
    source_credentials: user,
    delegates: [],
  },
};

export interface Identity {
  account: string;
  /** Or the one service that a self-signed token names as its audience. */
  scopes: string[];
}

const issued = new Map<string, Identity>();

function issue(identity: Identity): string {
  const token = randomUUID();
  issued.set(token, identity);
  return token;
}

function signedByKey(jwt: string): Identity | undefined {
  const [head, body, signature = ""] = jwt.split(".");
  if (!createVerify("RSA-SHA256").update(`${head}.${body}`).verify(publicKey, signature, "base64url")) return undefined;
  const { iss, scope, aud, exp } = JSON.parse(Buffer.from(body, "base64url").toString());
  return exp * 1000 > Date.now() ? { account: iss, scopes: scope?.split(" ") ?? [aud] } : undefined;
}

/** A token that was issued here, or that the account's key has signed itself. */
export function identityOf(authorization = ""): Identity | undefined {
  const token = /^Bearer (.+)/.exec(authorization)?.[1] ?? "";
  return issued.get(token) ?? signedByKey(token);
}

export const isSignIn = (url: string) =>
  [IMPERSONATION, "https://oauth2.googleapis.com/token", "https://www.googleapis.com/oauth2/v4/token"].includes(url);

export function signIn(url: string, body: string, authorization?: string): [status: number, reply: object] {
  if (url === IMPERSONATION) {
    const { scope } = JSON.parse(body);
    if (identityOf(authorization)?.account !== PERSON || !scope?.length) return [403, { error: { code: 403 } }];
    const expireTime = new Date(Date.now() + 3_600_000);
    return [200, { accessToken: issue({ account: IMPERSONATED, scopes: scope }), expireTime }];
  }
  const form = new URLSearchParams(body);
  const isUser = form.get("refresh_token") === user.refresh_token && form.get("client_secret") === user.client_secret;
  const identity = isUser ? { account: PERSON, scopes: [ALL_SCOPES] } : signedByKey(form.get("assertion") ?? "");
  if (!identity) return [400, { error: "invalid_grant", error_description: "Token has been expired or revoked." }];
  return [200, { access_token: issue(identity), expires_in: 3600, token_type: "Bearer" }];
}
