// Shows a campaign's results by whatever is chosen.
import { fill, on, setBusy } from "./dom.js";
import { explain } from "./notices.js";
import { ask } from "./server.js";

let loading = new AbortController();

on("change", "select[data-results]", async (select) => {
  loading.abort();
  loading = new AbortController();
  // The answer goes into a copy, where the page's first load cannot overwrite it.
  const shown = document.getElementById(select.getAttribute("aria-controls"));
  const table = shown.cloneNode(true);
  shown.replaceWith(table);
  delete table.dataset.load;
  setBusy(table, true);
  const address = `${select.dataset.results}?${new URLSearchParams({ by: select.value })}`;
  try {
    fill(table, (await ask(address, { signal: loading.signal })).html);
  } catch (refusal) {
    table.replaceChildren(explain(refusal, "nothing"));
  }
  setBusy(table, false);
});
