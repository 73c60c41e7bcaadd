// The editor of a link.
import { each, enhance, on } from "./dom.js";
import { getParameter, setParameter } from "./query.js";

/** @type {(form: HTMLFormElement) => NodeListOf<HTMLInputElement>} */
const utmInputs = (form) => form.querySelectorAll("[data-utm]");

/** @param {HTMLInputElement} url */
function readUTM(url) {
  for (const input of utmInputs(url.form)) {
    // What was filled in before there was a URL is not lost to it.
    const early = input.dataset.early && input.value;
    input.value = getParameter(url.value, input.dataset.utm) || early || "";
    if (input.value) input.closest("details").open = true;
  }
}

/** @param {HTMLInputElement} input */
function writeUTM(input) {
  const { url } = input.form.elements;
  input.dataset.early = url.value ? "" : "true";
  if (url.value) url.value = setParameter(url.value.trim(), input.dataset.utm, input.value.trim());
}

each("#editor [name=url]", readUTM);
on("input", "#editor [name=url]", readUTM);
on("input", "[data-utm]", writeUTM);
on("change", "#editor [name=url]", (url) => {
  for (const input of utmInputs(url.form)) if (input.dataset.early) writeUTM(input);
});

/** @param {HTMLElement} list has rows whose inputs are named as in the API, such as rules[2].url */
function renumber(list) {
  for (const [i, row] of list.querySelectorAll("[data-row]").entries()) {
    for (const input of row.querySelectorAll("[name]"))
      input.name = input.name.replace(/\[\d+\]/, `[${i}]`);
  }
}

on("click", "[data-add-row]", (button) => {
  const list = button.closest("[data-rows]");
  const blank = list.querySelector("template");
  const row = blank.content.firstElementChild.cloneNode(true);
  blank.before(row);
  renumber(list);
  enhance(row);
  row.querySelector("summary, input:not([type=hidden])").focus();
});

on("click", "[data-remove-row]", (button) => {
  const list = button.closest("[data-rows]");
  button.closest("[data-row]").remove();
  renumber(list);
  list.querySelector("[data-add-row]").focus();
});

/** @param {HTMLElement} picker */
function summarise(picker) {
  const summary = picker.querySelector("[data-chosen]");
  const chosen = [...picker.querySelectorAll(":checked")].map(
    (box) => box.parentElement.textContent,
  );
  summary.textContent = chosen.join(", ") || summary.dataset.chosen;
  summary.classList.toggle("soft", chosen.length === 0);
}

each(".picker", summarise);
on("change", ".picker", summarise);

// A browser cannot point at an invalid input within a closed fold. The event does not bubble.
document.addEventListener(
  "invalid",
  (event) => event.target.closest("details")?.setAttribute("open", ""),
  true,
);
