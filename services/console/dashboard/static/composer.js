// The message and the named links of a new campaign.
import { on } from "./dom.js";
import { addRow } from "./editor.js";
import { preview } from "./upload.js";

/** Each preview sends the file, so a larger one is previewed only when the message is left. */
const mostBytesWhileTyping = 1 << 20;

let typing = 0;

on("input", "#upload [name=message]", ({ form }) => {
  clearTimeout(typing);
  if (form.elements.file.files[0]?.size <= mostBytesWhileTyping)
    typing = setTimeout(preview, 700, form);
});

for (const type of ["change", "submit"]) on(type, "#upload", () => clearTimeout(typing));

// These set the length of a link, and so of a message.
on("change", "#upload :is([name=domain], [name=group])", ({ form }) => {
  if (form.elements.message?.value) preview(form);
});

on("click", "#upload [data-insert]", (button) => {
  const { message } = button.form.elements;
  message.setRangeText(button.value, message.selectionStart, message.selectionEnd, "end");
  message.focus();
  preview(button.form);
});

on("click", "#upload [data-set]", (button) => {
  for (const [name, value] of Object.entries(JSON.parse(button.dataset.set))) {
    const input = button.form.elements[name];
    if (input.type === "checkbox") input.checked = true;
    else input.value = value;
  }
  preview(button.form);
});

/**
 * @param {HTMLElement} list
 * @param {{name: string, template: string}} link
 * @param {boolean} optOut
 */
function addLink(list, { name, template }, optOut) {
  const row = addRow(list);
  row.querySelector("[name$='.name']").value = name;
  Object.assign(row.querySelector("[name$='.url']"), {
    value: template,
    required: template !== "",
  });
  row.querySelector("[name$='.opt_out']").checked = optOut;
  return row;
}

on("click", "#upload [data-offer]", ({ form, dataset }) => {
  const offer = JSON.parse(dataset.offer);
  const list = form.elements.link;
  const trap = list.querySelector("[data-row]:has([name$='.trap']:checked) [name$='.name']")?.value;
  for (const row of list.querySelectorAll("[data-row]")) row.remove();
  for (const link of offer.links) {
    const row = addLink(list, link, link.name === offer.opt_out);
    row.querySelector("[name$='.trap']").checked = link.name === trap?.trim();
  }
  list.closest("details").open = true;
  form.elements.message.value = offer.message;
  form.elements.template.value = "";
  preview(form);
});

// Named links take the place of the one that a row had, so that becomes the first of them.
on("click", "#upload [data-add-link]", ({ form, dataset }) => {
  const list = form.elements.link;
  const template = form.querySelector("[data-destination]")?.dataset.destination;
  if (template && !list.querySelector("[data-row]")) {
    addLink(list, { name: dataset.addLink, template }, false);
    form.elements.template.value = "";
    preview(form);
  }
  addRow(list).querySelector("input").focus();
});

for (const role of ["[name$='.opt_out']", "[name$='.trap']"]) {
  on("click", `#upload ${role}`, (box) => {
    for (const other of box.form.querySelectorAll(role)) other.checked &&= other === box;
  });
}

// A row that was removed has left the form by now, and its button with it.
on("click", "[data-remove-row], [data-move]", () => {
  const form = document.getElementById("upload");
  if (form) preview(form);
});
