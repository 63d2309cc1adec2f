// What the page asks of the server.
const PATIENCE_MS = 120_000;

export function post(address, body, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]")?.value ?? "" };
  return fetch(address, { method: "POST", body, headers, signal });
}

/** False also when the server cannot be reached. */
export async function isWithdrawn(endpoint) {
  return navigator.onLine && (await fetch(endpoint, { method: "HEAD" }).catch(() => null))?.status === 404;
}

/** The answer for the longest song in a file. The server reads it, since it knows more formats than a browser. */
export async function judge(endpoint, file, dances, signal) {
  const address = new URL(endpoint, location);
  for (const label of dances) address.searchParams.append("dances", label);
  const body = new FormData();
  body.append("file", file);
  try {
    const response = await post(address, body, signal);
    if (response.status === 404) return { outcome: "withdrawn" };
    if (response.status === 413) return { outcome: "too_large" };
    const { details, detail, file: complaints } = await response.json();
    if (!response.ok) return { outcome: "refused", detail: detail ?? complaints };
    return { ...details.answer, features: details.features, version: details.version };
  } catch {
    return { outcome: "unreachable" };
  }
}
