// What the page asks of the server.
const PATIENCE_MS = 120_000;

export function post(address, body, signal = AbortSignal.timeout(PATIENCE_MS)) {
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]")?.value ?? "" };
  return fetch(address, { method: "POST", body, headers, signal });
}

/** The answer for the longest song in a file. The server reads it, since it knows more formats than a browser. */
export async function judge(endpoint, file, signal) {
  const body = new FormData();
  body.append("file", file);
  try {
    const response = await post(endpoint, body, signal);
    const { details, detail, file: complaints } = await response.json();
    if (!response.ok) return { outcome: "refused", detail: detail ?? complaints };
    return { ...details.answer, features: details.features, version: details.version };
  } catch {
    return { outcome: "unreachable" };
  }
}
