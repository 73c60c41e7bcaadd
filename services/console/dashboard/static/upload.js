// Previews a sheet. The server keeps no file between requests, so each one sends it.
import { fill, on, setBusy } from "./dom.js";
import { clearRefusal, showRefusal } from "./notices.js";
import { ask } from "./server.js";

let previewing = new AbortController();

/**
 * @param {HTMLFormElement} form
 * @returns {(share: number) => void}
 */
export function uploadProgress(form) {
  const bar = form.querySelector(".dropzone progress");
  return (share) => {
    bar.value = share;
    bar.hidden = share >= 1;
  };
}

/** @param {HTMLFormElement} form */
async function preview(form) {
  const target = document.getElementById("preview");
  previewing.abort();
  previewing = new AbortController();
  clearRefusal(form);
  setBusy(target, true);
  try {
    const { html } = await ask(form.dataset.preview, {
      body: new FormData(form),
      progress: uploadProgress(form),
      signal: previewing.signal,
    });
    const focused = document.activeElement?.id;
    fill(target, html);
    if (focused) document.getElementById(focused)?.focus();
  } catch (refusal) {
    showRefusal(form, { message: refusal.message, field: refusal.field ?? "file" });
  }
  form.querySelector("[data-after-file]").hidden = Boolean(target.querySelector("#encodings"));
  setBusy(target, false);
}

on("change", ".dropzone input", (input) => {
  const { form } = input;
  const [file] = input.files;
  const name = form.querySelector("[data-file-name]");
  name.dataset.fileName ||= name.textContent;
  name.textContent = file?.name ?? name.dataset.fileName;
  input.parentElement.classList.toggle("filled", Boolean(file));
  document.getElementById("preview").replaceChildren();
  // What was right for the last file would misread this one without a sign.
  for (const option of ["encoding", "header_row", "delimiter", "date_order"])
    form.elements[option].value = "";
  form.querySelector("[data-after-file]").hidden = true;
  if (file?.size > Number(form.dataset.mostBytes))
    showRefusal(form, { message: form.dataset.tooLarge, field: "file" });
  else if (file) preview(form);
});

on("change", "[data-reread]", (part) => preview(part.closest("form")));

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
