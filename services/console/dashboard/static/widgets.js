// Menus, dialogs and tabs.
import { fill, on, setBusy } from "./dom.js";
import { toastRefusal } from "./notices.js";
import { ask } from "./server.js";

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target) || event.target.closest("a, button")) menu.open = false;
  }
});

on("focusout", "details.menu[open]", (menu, event) => {
  if (
    event.relatedTarget &&
    !menu.contains(event.relatedTarget) &&
    event.relatedTarget.id !== "main"
  )
    menu.open = false;
});

on("keydown", "details.menu[open]", (menu, event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

on("click", "[data-expand]", (button) => {
  button.setAttribute("aria-expanded", String(button.closest(".sidebar").classList.toggle("open")));
});

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());

on("click", "[data-close]", (button) => button.closest("dialog").close());

// The event does not bubble.
document.addEventListener(
  "close",
  (event) => event.target.querySelector("[data-stale]") && location.reload(),
  true,
);

on("click", "[data-show]", async (button) => {
  const dialog = document.getElementById("remote");
  setBusy(button, true);
  try {
    fill(dialog, (await ask(button.dataset.show)).html);
    dialog.showModal();
  } catch (refusal) {
    toastRefusal(refusal);
  }
  setBusy(button, false);
});

/**
 * Asks a question.
 * @param {string} question
 * @param {string} yes labels the button that agrees
 * @returns {Promise<boolean>}
 */
export function confirmed(question, yes) {
  const dialog = document.getElementById("confirm");
  dialog.querySelector("#question").textContent = question;
  dialog.querySelector("[value=yes]").textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/** @param {HTMLElement} chosen */
export function selectTab(chosen) {
  for (const tab of chosen.parentElement.querySelectorAll("[role=tab]")) {
    tab.setAttribute("aria-selected", String(tab === chosen));
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

on("click", "[role=tab]", selectTab);

on("keydown", "[role=tab]", (tab, event) => {
  const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[
    event.key
  ];
  next?.focus();
  next?.click();
});
