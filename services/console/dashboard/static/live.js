// The live feed of clicks.
import { each } from "./dom.js";

const rowsKept = 8;

/** @type {EventSource | undefined} */
let source;

// A browser has few connections to one host, so a hidden tab gives its own back.
function connect() {
  source?.close();
  const feed = document.querySelector("[data-live]");
  if (!feed || document.hidden) return;
  const card = feed.closest(".card");
  const opened = new EventSource(feed.dataset.live);
  source = opened;
  opened.onerror = () => {
    card.classList.remove("connected");
    // The browser gives up after an error status, as during a restart behind a proxy.
    if (opened.readyState === EventSource.CLOSED)
      setTimeout(() => source === opened && connect(), 10000);
  };
  opened.onmessage = (event) => {
    card.classList.add("connected");
    const rows = document.createElement("template");
    rows.innerHTML = JSON.parse(event.data);
    for (const row of rows.content.children) row.classList.add("fresh");
    feed.prepend(rows.content);
    while (feed.rows.length > rowsKept) feed.deleteRow(-1);
    if (feed.rows.length) document.getElementById("waiting")?.remove();
  };
}

each("[data-live]", connect);
document.addEventListener("visibilitychange", connect);
addEventListener("pagehide", () => source?.close());
