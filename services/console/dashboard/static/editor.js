// The editor of a link.
import { each, enhance, on } from "./dom.js";
import { readUTM } from "./editor-urls.js";

/** @param {HTMLElement} list has rows whose inputs are named as in the API, such as rules[2].url */
function renumber(list) {
  for (const [i, row] of list.querySelectorAll("[data-row]").entries()) {
    for (const input of row.querySelectorAll("[name]"))
      input.name = input.name.replace(/\[\d+\]/, `[${i}]`);
    for (const button of row.querySelectorAll("[data-move]"))
      button.disabled = !neighbour(row, button.dataset.move);
  }
}

/**
 * @param {HTMLElement} row
 * @param {string} direction is "up" or "down"
 * @returns {Element | undefined}
 */
function neighbour(row, direction) {
  const next = direction === "up" ? row.previousElementSibling : row.nextElementSibling;
  return next?.matches("[data-row]") ? next : undefined;
}

each("[data-rows]", renumber);

on("click", "[data-move]", (button) => {
  const row = button.closest("[data-row]");
  const other = neighbour(row, button.dataset.move);
  // Moving the other row leaves the focus where it is.
  if (button.dataset.move === "up") row.after(other);
  else row.before(other);
  renumber(row.closest("[data-rows]"));
  if (button.disabled) row.querySelector("[data-move]:enabled").focus();
});

on("change", "[name=remove_password]", (box) => {
  Object.assign(box.form.elements.password, { value: "", disabled: box.checked });
});

/**
 * @param {HTMLElement} list
 * @returns {HTMLElement} a blank row, at the list's end
 */
export function addRow(list) {
  const blank = list.querySelector("template");
  const row = blank.content.firstElementChild.cloneNode(true);
  blank.before(row);
  renumber(list);
  enhance(row);
  return row;
}

on("click", "[data-add-row]", (button) => {
  const row = addRow(button.closest("[data-rows]"));
  row.querySelector("summary, input:not([type=hidden])").focus();
});

on("click", "[data-remove-row]", (button) => {
  const list = button.closest("[data-rows]");
  button.closest("[data-row]").remove();
  renumber(list);
  readUTM(list.closest("form"));
  list.querySelector("[data-add-row], [data-add-link]").focus();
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
