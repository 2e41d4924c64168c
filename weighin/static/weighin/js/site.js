// Behaviour that any page can ask for with a data attribute.
"use strict";

const tabs = document.querySelector(".tabs[data-current]");
tabs?.querySelector(`[data-tab="${tabs.dataset.current}"]`)?.setAttribute("aria-current", "page");

// Unsaved answers wait in the tab for their own author. The next user of a shared device never gets them.
const user = document.body.dataset.user;
for (const key of user ? Object.keys(sessionStorage) : []) {
  if (key.startsWith("answers:") && !key.startsWith(`answers:${user}:`)) sessionStorage.removeItem(key);
}

document.addEventListener("click", async ({ target }) => {
  if (target.closest("[data-back]")) history.back();
  if (target.closest("[data-print]")) print();
  const button = target.closest("[data-copy]");
  if (!button) return;
  const field = button.closest(".copy").querySelector("input, textarea");
  field.select();
  // A site on a room's own network has no HTTPS, and so no clipboard API.
  await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
  button.dataset.label ??= button.textContent;
  button.textContent = button.dataset.done;
  setTimeout(() => (button.textContent = button.dataset.label), 2000);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (event.target.getAttribute("action")?.endsWith("/logout/")) sessionStorage.clear();
}, true);

// htmx leaves the page as it is when a request fails, so say that it did. An element marked
// data-own-errors shows its own "not saved" state.
const trouble = document.getElementById("trouble");
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) trouble.textContent = "";
});
for (const failure of ["htmx:responseError", "htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, ({ detail }) => {
    if (detail.elt.closest("[data-own-errors]")) return;
    const explained = detail.xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
    trouble.textContent = explained ? detail.xhr.responseText : trouble.dataset.offline;
  });
}
