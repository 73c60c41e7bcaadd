// Menus, dialogs and tabs.
import { fill, on, setBusy } from "./dom.js";
import { keepFocusLater } from "./focus.js";
import { toastRefusal } from "./notices.js";
import { ask } from "./server.js";

/** @param {HTMLDetailsElement} menu gets the focus from its item, so that a dialog can give it back */
function closeMenu(menu) {
  if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
  menu.open = false;
}

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(event.target) || event.target.closest("a, button")) closeMenu(menu);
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

/**
 * On a phone, the open sidebar covers the page.
 * @param {HTMLElement} sidebar
 * @param {boolean} [open] is the opposite of what it was, unless given
 */
function expand(sidebar, open) {
  const expanded = sidebar.classList.toggle("open", open);
  sidebar.querySelector("[data-expand]").setAttribute("aria-expanded", String(expanded));
}

on("click", "[data-expand]", (button) => expand(button.closest(".sidebar")));

on("focusout", ".sidebar.open", (sidebar, { relatedTarget }) => {
  if (relatedTarget && !sidebar.contains(relatedTarget)) expand(sidebar, false);
});

on("keydown", "details.menu[open], .sidebar.open", (opened, event) => {
  if (event.key !== "Escape") return;
  if (opened.matches(".menu")) return closeMenu(opened);
  expand(opened, false);
  opened.querySelector("[data-expand]").focus();
});

on("click", "[data-open]", (button) => document.getElementById(button.dataset.open).showModal());

on("click", "[data-close]", (button) => button.closest("dialog").close());

// The event does not bubble.
document.addEventListener(
  "close",
  (event) => {
    if (!event.target.querySelector("[data-stale]")) return;
    keepFocusLater();
    location.reload();
  },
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
