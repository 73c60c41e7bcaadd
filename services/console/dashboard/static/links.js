// The list of links.
import "./finder.js";
import { each, on } from "./dom.js";

/** @returns {HTMLInputElement[]} */
const boxes = () => [...document.querySelectorAll("input[form=selection]")];

function countSelection() {
  const form = document.getElementById("selection");
  const count = boxes().filter((box) => box.checked).length;
  const all = form.querySelector("[data-select-all]");
  const label = form.querySelector("[data-count]");
  all.checked = count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
  label.textContent = count ? label.dataset.count.replace("#", String(count)) : label.dataset.none;
  form.querySelector(".actions").hidden = count === 0;
}

each("#selection", countSelection);
on("change", "input[form=selection]", countSelection);
on("change", "[data-select-all]", (all) => {
  for (const box of boxes()) box.checked = all.checked;
  countSelection();
});

// The new link is announced once, and not again after a reload.
each("#made", () => {
  const address = new URL(location.href);
  address.searchParams.delete("code");
  address.searchParams.delete("domain");
  history.replaceState(null, "", address);
});

on("click", "a[data-carry]", (link) => {
  const form = new FormData(document.getElementById("shorten"));
  const pairs = link.dataset.carry.split(" ").map((name) => [name, form.get(name)]);
  link.search = String(new URLSearchParams(pairs.filter(([, value]) => value)));
});

on("paste", "body", (_, event) => {
  const box = document.querySelector("#shorten [name=url]");
  if (
    !box ||
    event.target.matches("input:not([type=checkbox])") ||
    document.querySelector("dialog[open]")
  )
    return;
  event.preventDefault();
  box.value = event.clipboardData.getData("text").trim();
  box.focus();
});

on("keydown", "body", (_, event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || !search || event.target.closest("input, select, dialog")) return;
  event.preventDefault();
  search.focus();
});
