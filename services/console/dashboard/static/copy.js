import { on } from "./dom.js";
import { toast } from "./notices.js";

/**
 * Copies where there is no Clipboard API, as on plain HTTP.
 * @param {HTMLElement} button
 * @returns {boolean}
 */
function copyBySelection(button) {
  const field = Object.assign(document.createElement("textarea"), {
    className: "unseen",
    value: button.dataset.copy,
    readOnly: true,
  });
  button.after(field); // only this part of the page is live if a dialog is open
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  button.focus();
  return copied;
}

on("click", "[data-copy]", async (button) => {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
  } catch {
    if (!copyBySelection(button)) return prompt("", button.dataset.copy);
  }
  toast(document.body.dataset.copied);
  button.classList.add("copied");
  setTimeout(() => button.classList.remove("copied"), 1800);
});
