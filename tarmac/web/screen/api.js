// Talking to the desk's server. docs/desk-api.md describes what it answers.
const SILENT_AT_MOST = 35_000; // The stream has a heartbeat every ten seconds.
const TOKEN = `tarmac-token ${location.pathname}`;
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

// The token leaves the address, so that it is in no bookmark and on no shared screen.
if (new URLSearchParams(location.search).has("token")) {
  localStorage.setItem(TOKEN, new URLSearchParams(location.search).get("token"));
  history.replaceState(null, "", location.pathname + location.hash);
}

class Refusal extends Error {
  constructor(status, answer) {
    super(answer.error);
    Object.assign(this, { status, answer, isUnsure: status === 0 || status >= 500 });
  }
}

async function call(path, { headers, ...options } = {}) {
  const authorised = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}`, ...headers };
  const response = await fetch(`api/${path}`, { headers: authorised, ...options }).catch(() => {
    throw new Refusal(0, { error: "The desk's server cannot be reached." });
  });
  if (response.ok || response.status === 304) return response;
  if (response.status === 401) throw new Refusal(401, { error: "The desk's token has changed. Open its link again." });
  throw new Refusal(response.status, await response.json().catch(() => ({ error: `The server answered ${response.status}.` })));
}

const get = async (path) => (await call(path)).json();
const unsure = new Map(); // The key of each request that got no answer. Sent again with it, the request is applied once.

async function post(path, fields) {
  const body = JSON.stringify({ by: agent(), ...fields });
  const key = unsure.get(path + body) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  unsure.delete(path + body);
  try {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": key };
    return await (await call(path, { method: "POST", headers, body })).json();
  } catch (error) {
    if (error.isUnsure !== false) unsure.set(path + body, key);
    throw error;
  }
}

// Makes a fetch that can be asked for at any rate. One runs at a time, and a slow one rests in proportion.
// One that fails for want of a server is tried again.
function paced(fetchIt, rest) {
  let [isWanted, isRunning] = [false, false];
  return async function ask() {
    isWanted = true;
    if (isRunning) return;
    for (isRunning = true; isWanted; ) {
      const began = performance.now();
      isWanted = false;
      await fetchIt().catch(async (error) => {
        if (!(error instanceof Refusal || error.name === "TypeError")) reportError(error);
        setFault(error.message);
        isWanted ||= error.status !== 401;
        await sleep(2000);
      });
      await sleep(Math.min(10_000, rest * (performance.now() - began)));
    }
    isRunning = false;
  };
}

// Tells of each state of the run for as long as the page is open. A browser allows a host six connections,
// so a tab that is out of sight gives up its own.
async function follow(onState, onLost) {
  let connection;
  document.addEventListener("visibilitychange", () => document.hidden && connection.abort());
  for (;;) {
    let watchdog;
    try {
      connection = new AbortController();
      const response = await call("events?entries=false", { signal: connection.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let unread = ""; ; ) {
        clearTimeout(watchdog);
        watchdog = setTimeout(() => connection.abort(), SILENT_AT_MOST);
        const { done, value } = await reader.read();
        if (done) throw new Error("The stream has ended.");
        const events = (unread + value).split("\n\n");
        unread = events.pop();
        for (const event of events) if (event.startsWith("event: state")) onState(JSON.parse(event.slice(event.indexOf("{"))));
      }
    } catch (error) {
      clearTimeout(watchdog);
      connection.abort();
      if (!document.hidden) onLost(error);
      if (document.hidden) await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
      else await sleep(1500);
    }
  }
}
