// Previews a sheet. The server keeps no file between requests, so each one sends it.
import { fill, on, setBusy } from "./dom.js";
import { keepFocus } from "./focus.js";
import { clearRefusal, showRefusal } from "./notices.js";
import { ask, encoded } from "./server.js";

let previewing = new AbortController();

/** Holds the fields of the last preview. */
let previewed = "";

/** @type {(form: HTMLFormElement) => string} */
const fieldsOf = (form) => encoded(new FormData(form)).toString();

/**
 * @param {HTMLFormElement} form
 * @returns {(share: number) => void}
 */
export function uploadProgress(form) {
  const bar = form.querySelector("progress");
  return (share) => {
    if (!bar) return;
    bar.value = share;
    bar.hidden = share >= 1;
  };
}

/**
 * Moves the parts of a preview that belong beside an option to their places. A place that gets none
 * is emptied, unless it holds a choice that goes for the next file too.
 * @param {HTMLFormElement} form
 */
function fillSlots(form) {
  for (const slot of form.querySelectorAll("[data-slot]")) {
    const part = form.querySelector(`#preview > template[data-for="${slot.dataset.slot}"]`);
    // Drawing a button again between press and release would swallow the click.
    if (part?.innerHTML === slot.innerHTML) continue;
    if (part || !("kept" in slot.dataset))
      slot.replaceChildren(part?.content.cloneNode(true) ?? "");
  }
}

/** @param {HTMLFormElement} form */
export async function preview(form) {
  const target = document.getElementById("preview");
  previewing.abort();
  previewing = new AbortController();
  previewed = fieldsOf(form);
  clearRefusal(form);
  setBusy(target, true);
  try {
    const { html } = await ask(form.dataset.preview, {
      body: new FormData(form),
      progress: uploadProgress(form),
      signal: previewing.signal,
    });
    fill(target, html);
    keepFocus(() => fillSlots(form));
    const blame = target.querySelector("[data-blames]");
    if (blame)
      showRefusal(form, { message: blame.textContent, field: blame.dataset.blames }, false);
  } catch (refusal) {
    previewed = "";
    const typing = document.activeElement?.matches("[data-reread] :is(input, textarea)");
    showRefusal(form, { message: refusal.message, field: refusal.field ?? "file" }, !typing);
  }
  form.querySelector("[data-after-file]").hidden = Boolean(target.querySelector("#encodings"));
  setBusy(target, false);
}

on("change", ".dropzone input", (input) => {
  const [file] = input.files;
  const name = input.form.querySelector("[data-file-name]");
  name.dataset.fileName ||= name.textContent;
  name.textContent = file?.name ?? name.dataset.fileName;
  input.parentElement.classList.toggle("filled", Boolean(file));
});

on("change", "#upload .dropzone input", ({ form, files: [file] }) => {
  document.getElementById("preview").replaceChildren();
  fillSlots(form);
  // What was right for the last file would misread this one without a sign.
  for (const option of ["encoding", "header_row", "delimiter", "date_order"])
    form.elements[option].value = "";
  form.querySelector("[data-after-file]").hidden = true;
  if (file?.size > Number(form.dataset.mostBytes))
    showRefusal(form, { message: form.dataset.tooLarge, field: "file" });
  else if (file) preview(form);
});

// A row that is half filled in waits. So does a text that was previewed while it was typed, since
// drawing the preview again would swallow the click that left it.
on("change", "[data-reread]", (part, event) => {
  const form = part.closest("form");
  if (event.target.closest("[data-row]")?.querySelector(":invalid")) return;
  if (event.target.name !== "message" || fieldsOf(form) !== previewed) preview(form);
});

// A button that answers a question sets the option, which then shows the answer.
on("click", "#preview [data-option]", (button) => {
  button.form.elements[button.dataset.option].value = button.value;
  preview(button.form);
});

// Enter would start the whole job from a field that only changes the preview.
on("keydown", "[data-reread] input", (input, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  preview(input.form);
});

// The input covers the zone, so the browser takes the drop itself.
for (const type of ["dragenter", "dragleave", "drop"]) {
  on(type, ".dropzone", (zone) => zone.classList.toggle("over", type === "dragenter"));
}
