// A second tap would drop the answer to the first.
let sentAt = Number.NEGATIVE_INFINITY;
document.forms[0].addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 3000) event.preventDefault();
  else sentAt = event.timeStamp;
});
