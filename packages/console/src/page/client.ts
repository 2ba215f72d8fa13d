import {
  QueryClient,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from "@tanstack/preact-query";
import type { Actions, Reads } from "../api.ts";

// The server is on this machine, whether or not the browser is online, and has already retried what is worth it.
export const queryClient = new QueryClient({
  defaultOptions: {
    // A page that is opened again must not show how things stood before an action.
    queries: { gcTime: 0, networkMode: "always", retry: false, refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

/** Moves the token from the address to storage that only this origin, port included, can read. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "#/");
  return true;
}

async function call<Reply>(path: string, body?: object): Promise<Reply> {
  const headers = { authorization: `Bearer ${localStorage.getItem("token")}`, "content-type": "application/json" };
  const request = body ? { headers, method: "POST", body: JSON.stringify(body) } : { headers };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error("The console does not answer. If it was stopped, start `bqbm ui` and open its new address.");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.message);
  return reply;
}

interface ReadOptions<Reply> {
  /** In how many milliseconds to ask again. */
  again?: (reply: Reply) => number | false;
  /** Goes on showing the last reply while one to another query is on its way. */
  keepsLast?: boolean;
}

export function useRead<Name extends keyof Reads>(
  name: Name,
  query: Reads[Name][0],
  { again, keepsLast }: ReadOptions<Reads[Name][1]> = {},
): UseQueryResult<Reads[Name][1]> {
  const path = `${name}?${new URLSearchParams(query as Record<string, string>)}`;
  return useQuery<unknown>({
    queryKey: [path],
    queryFn: () => call(path),
    refetchInterval: ({ state }) => state.data !== undefined && again?.(state.data as Reads[Name][1]),
    placeholderData: (last: unknown) => (keepsLast ? last : undefined),
  }) as UseQueryResult<Reads[Name][1]>;
}

export function useAction<Name extends keyof Actions>(
  name: Name,
  onSuccess?: (reply: Actions[Name][1]) => unknown,
): UseMutationResult<Actions[Name][1], Error, Actions[Name][0]> {
  return useMutation({ mutationFn: (body: Actions[Name][0]) => call<Actions[Name][1]>(name, body), onSuccess });
}

/** Reads all that is on the page again. */
export const readAgain = (): Promise<void> => queryClient.invalidateQueries();
