// A list with too many choices to offer has an option, marked data-find, that opens a search.
import { fill, on, settled } from "./dom.js";
import { toastRefusal } from "./notices.js";
import { ask } from "./server.js";

/** @type {WeakMap<HTMLSelectElement, HTMLOptionElement>} */
const lastChoice = new WeakMap();
/** @type {HTMLSelectElement | undefined} */
let asking;
let searching = new AbortController();

/**
 * @param {HTMLSelectElement} select
 * @param {string} address
 */
async function openFinder(select, address) {
  const dialog = document.getElementById("remote");
  asking = select;
  try {
    fill(dialog, (await ask(address)).html);
    dialog.showModal();
  } catch (refusal) {
    toastRefusal(refusal);
  }
}

/** @param {Event} event is kept from the page if it only asks for the search */
function intercept(event) {
  const select = event.target;
  if (!(select instanceof HTMLSelectElement)) return;
  const [option] = select.selectedOptions;
  if (!option?.dataset.find) return void lastChoice.set(select, option);
  event.stopPropagation();
  if (event.type !== "change") return;
  const before = lastChoice.get(select) ?? select.querySelector("option[selected]");
  select.selectedIndex = before?.isConnected ? before.index : 0;
  openFinder(select, option.dataset.find);
}

for (const type of ["input", "change"]) document.addEventListener(type, intercept, true);

const searchSoon = settled(async (input) => {
  searching.abort();
  searching = new AbortController();
  const address = new URL(input.dataset.findAt, location.href);
  address.searchParams.set("q", input.value);
  try {
    const { html } = await ask(String(address), { signal: searching.signal });
    if (input.isConnected) fill(document.getElementById("matches"), html);
  } catch (refusal) {
    toastRefusal(refusal);
  }
});

on("input", "[data-find-at]", (input, event) => event.isComposing || searchSoon(input));
on("compositionend", "[data-find-at]", searchSoon);

on("click", "[data-choose]", (button) => {
  if (![...asking.options].some((option) => option.value === button.value)) {
    asking.querySelector("[data-find]").before(new Option(button.dataset.choose, button.value));
  }
  asking.value = button.value;
  button.closest("dialog").close();
  for (const type of ["input", "change"]) asking.dispatchEvent(new Event(type, { bubbles: true }));
});
