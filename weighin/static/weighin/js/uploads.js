// A download leaves the page in place, but its upload is gone: show what to do next instead of dead buttons.
"use strict";

for (const form of document.querySelectorAll("form[data-once]")) {
  form.addEventListener("submit", () => {
    const next = document.getElementById(form.dataset.once);
    form.hidden = true;
    next.hidden = false;
    next.focus();
  });
}
