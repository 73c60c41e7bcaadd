// Shows a chart's values under the pointer, or by the arrow keys.
import { each } from "./dom.js";

/** @param {HTMLElement} plot */
function follow(plot) {
  /** @type {[time: string, value: string, top: number][]} */
  const points = JSON.parse(plot.dataset.points || "[]");
  const marker = plot.querySelector(".marker");
  const last = points.length - 1;
  let current = last;
  if (last < 1) return;

  /** @param {number} index */
  const show = (index) => {
    current = Math.min(Math.max(index, 0), last);
    const [time, value, top] = points[current];
    marker.style.left = `${(100 * current) / last}%`;
    marker.style.setProperty("--top", `${top}%`);
    marker.classList.toggle("late", current > last / 2);
    marker.querySelector("small").textContent = time;
    marker.querySelector("b").textContent = value;
    marker.hidden = false;
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    const box = plot.getBoundingClientRect();
    show(Math.round((last * (event.clientX - box.left)) / box.width));
  };

  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("focus", () => show(current));
  plot.addEventListener("blur", () => marker.toggleAttribute("hidden", true));
  plot.addEventListener("pointerleave", (event) =>
    marker.toggleAttribute("hidden", event.pointerType !== "touch"),
  );
  plot.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    show(next);
  });
}

each(".plot", follow);
