// Shows a campaign's results by whatever is chosen, and checks a sheet of orders.
import { fill, on, setBusy } from "./dom.js";
import { explain } from "./notices.js";
import { ask } from "./server.js";

/** @type {WeakMap<Element, AbortController>} */
const loads = new WeakMap();

on("change", "select[data-results]", async (select) => {
  const loading = new AbortController();
  loads.get(select)?.abort();
  loads.set(select, loading);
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

on("change", "[data-recheck]", (_, { target: control }) => {
  const form = document.getElementById("orders-form");
  // The columns that were chosen belong to the file and the match that they were chosen for.
  if (control.type === "file") document.getElementById("orders").replaceChildren();
  if (control.name === "match") form.elements.match_column?.replaceChildren();
  // What is shown may only be recorded while it is what the form says.
  document.getElementById("record")?.remove();
  if (form.elements.file.value) form.requestSubmit();
});

on("input", "[data-recheck]", () => {
  document.getElementById("orders-form").dataset.outdated = "true";
});

on("click", "[data-print]", () => print());
