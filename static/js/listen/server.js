// Asks the server. Its answers and its failures both come back as an outcome that the page can show.

/** The answer for the longest song in a file, and the one for its end. */
export async function judge(endpoint, file, signal) {
  const body = new FormData();
  body.append("file", file);
  const headers = { "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]")?.value ?? "" };
  const both = (answer) => ({ answer, latest: answer });
  try {
    const response = await fetch(endpoint, { method: "POST", body, headers, signal });
    const { details, detail, file: complaints } = await response.json();
    if (!response.ok) return both({ outcome: "refused", detail: detail ?? complaints });
    return { answer: details.answer, latest: details.timeline.at(-1) };
  } catch {
    return both({ outcome: "unreachable" });
  }
}

/** Windows of samples as one 16-bit WAV file. */
export function wavFile(windows, rate) {
  const parts = windows.map((window) => Int16Array.from(window, (sample) => 32767 * Math.max(-1, Math.min(sample, 1))));
  const bytes = parts.reduce((sum, part) => sum + part.byteLength, 0);
  const header = [
    ...["RIFF", Uint32Array.of(36 + bytes), "WAVE"],
    ...["fmt ", Uint32Array.of(16), Uint16Array.of(1, 1), Uint32Array.of(rate, 2 * rate), Uint16Array.of(2, 16)],
    ...["data", Uint32Array.of(bytes)],
  ];
  return new File([...header, ...parts], "live.wav");
}
