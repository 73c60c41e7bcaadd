// Keeps the parts of a page that are marked data-region up to date with its address.
import { each, enhance, fill, on, setBusy, settled } from "./dom.js";
import { keepFocus } from "./focus.js";
import { explain, toastRefusal } from "./notices.js";
import { ask, encoded } from "./server.js";
import { selectTab } from "./widgets.js";

let loading = new AbortController();

/** @param {string} html is a whole page */
function replaceRegions(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const tabs = [...document.querySelectorAll("[role=tab][aria-selected=true]")].map(
    (tab) => tab.id,
  );
  const scrolled = [...document.querySelectorAll(".scroll[id]")].map((box) => [
    box.id,
    box.scrollLeft,
  ]);
  for (const region of document.querySelectorAll("[data-region]")) {
    const next = page.getElementById(region.id);
    if (!next) continue;
    region.replaceWith(next);
    enhance(next);
  }
  for (const tab of tabs.map((id) => document.getElementById(id))) if (tab) selectTab(tab);
  for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
}

/**
 * Shows another address of the same page. What is there stays, dimmed, until the answer comes.
 * @param {string} address
 */
async function show(address) {
  loading.abort();
  loading = new AbortController();
  const regions = document.querySelectorAll("div[data-region]");
  for (const region of regions) setBusy(region, true);
  try {
    const { html } = await ask(address, { signal: loading.signal });
    keepFocus(() => replaceRegions(html));
    history.replaceState(null, "", address);
  } catch (refusal) {
    if (refusal.status === 401) location.assign(address);
    toastRefusal(refusal);
  }
  for (const region of regions) setBusy(region, false);
}

/** @param {HTMLFormElement} form */
function filter(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, value] = part.dataset.when.split("=");
    part.hidden = part.disabled = form.elements[name].value !== value;
  }
  if (!form.checkValidity()) return;
  const query = new URLSearchParams([...encoded(new FormData(form))].filter(([, value]) => value));
  show([form.getAttribute("action"), String(query)].filter(Boolean).join("?"));
}

const filterSoon = settled(filter);

on(
  "input",
  "form[data-filter] input",
  (input, event) => event.isComposing || filterSoon(input.form),
);
on("compositionend", "form[data-filter]", filterSoon);
on("change", "form[data-filter] select", (select) => filter(select.form));
on("submit", "form[data-filter]", (form, event) => {
  event.preventDefault();
  filter(form);
});

on("click", "a[data-swap]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  show(link.href);
});

/** @param {HTMLElement} region is replaced by each answer, which may ask for another */
function poll(region) {
  setTimeout(async () => {
    try {
      if (!document.hidden && region.isConnected) {
        const { html } = await ask(location.href);
        keepFocus(() => replaceRegions(html));
      }
    } catch (refusal) {
      if (refusal.status === 401) return location.reload();
      toastRefusal(refusal);
    }
    if (region.isConnected) poll(region);
  }, Number(region.dataset.poll));
}

each("[data-poll]", poll);

/** @param {HTMLElement} part */
async function load(part) {
  try {
    const { html } = await ask(part.dataset.load);
    fill(part, html);
  } catch (refusal) {
    if (!part.matches("select")) part.replaceChildren(explain(refusal, "nothing"));
  }
  delete part.dataset.load;
}

/** @type {(part: HTMLElement | null) => void} */
const loadIfShown = (part) => part?.dataset.load && !part.hidden && load(part);

each("[data-load]", loadIfShown);
on("click", "[role=tab]", (tab) =>
  loadIfShown(document.getElementById(tab.getAttribute("aria-controls"))),
);

// The list is long, so it is made only when somebody reaches for it.
for (const type of ["pointerdown", "focusin"]) {
  on(type, "select[data-zones]", (select) => {
    const chosen = select.value;
    const zones = new Set(["UTC", chosen, ...(Intl.supportedValuesOf?.("timeZone") ?? [])]);
    select.replaceChildren(
      ...[...zones].sort().map((zone) => new Option(zone, zone, false, zone === chosen)),
    );
    delete select.dataset.zones;
  });
}
