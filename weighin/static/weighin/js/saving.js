// Saves an assessment without ever leaving its answers behind, and keeps them in this tab until then.
// They are kept under the user's own name and for one shift at most, and signing out removes them.
import { PATIENCE, refresh, setState, start, troubleWith } from "./sheet.js";

const SHIFT = 12 * 60 * 60 * 1000;
const NEVER_KEPT = ["csrfmiddlewaretoken", "allow_incomplete"];
let form = document.querySelector(".sheet[data-keep]");
const { owner } = form.dataset;
const slot = `answers:${owner}:${form.dataset.keep}`;

function keep(extra = {}) {
  const fields = [...new FormData(form)].filter(([name]) => !NEVER_KEPT.includes(name));
  sessionStorage.setItem(slot, JSON.stringify({ at: Date.now(), fields, ...extra }));
}

function addressWith(card) {
  const address = new URL(location);
  address.hash = "";
  if (card) address.searchParams.set("card", card);
  else address.searchParams.delete("card");
  return address;
}

function restore({ fields }) {
  const values = new Map(fields);
  if (values.has("card") && values.get("card") !== form.elements.card.value) {
    // A newer version has been published since. The answers belong to the one that they were given on.
    sessionStorage.setItem(slot, JSON.stringify({ at: Date.now(), fields, interrupted: true }));
    return location.replace(addressWith(values.get("card")));
  }
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "radio") field.checked = values.get(field.name) === field.value;
    else if (values.has(field.name)) field.value = values.get(field.name);
  }
  keep();
  showNote("restored");
  refresh(form);
}

function showNote(name) {
  for (const note of form.querySelectorAll("[data-kept]")) note.hidden = note.dataset.kept !== name;
}

async function save() {
  const body = new URLSearchParams(new FormData(form));
  let trouble = "offline";
  keep();
  form.inert = true;
  try {
    const response = await fetch(location, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) });
    trouble = troubleWith(response, form);
    if (response.redirected && trouble !== "signed-out") {
      sessionStorage.removeItem(slot);
      return location.assign(response.url);
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const refused = page.querySelector(".sheet[data-keep]");
    if (refused) {
      form.replaceWith(refused);
      start((form = refused));
      keep();
      const refusal = form.querySelector("[data-refusal]");
      refusal.scrollIntoView({ behavior: "instant" });
      return refusal.focus();
    }
    if (trouble === "offline") document.getElementById("trouble").textContent = page.querySelector("main p")?.textContent ?? "";
  } catch {
    // It may have been saved all the same. The form keeps its id, so sending it again saves it once.
  }
  form.inert = false;
  form.querySelector("[data-unsaved]").hidden = false;
  form.querySelector(".dock button").focus();
  if (trouble === "offline") refresh(form, 3000, trouble);
  else setState(form, trouble);
}

for (const name of Object.keys(sessionStorage).filter((name) => name.startsWith("answers:"))) {
  const stale = Date.now() - JSON.parse(sessionStorage.getItem(name)).at > SHIFT;
  if (stale || !name.startsWith(`answers:${owner}:`)) sessionStorage.removeItem(name);
}
const kept = JSON.parse(sessionStorage.getItem(slot));
// On a fresh visit the clinician may be with another patient, so earlier answers are only offered.
const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (kept && (kept.interrupted || reloaded)) restore(kept);
else if (kept) showNote("offer");

document.addEventListener("input", ({ target }) => {
  if (!form.contains(target)) return;
  form.querySelector("[data-kept=offer]").classList.add("invisible");
  keep();
});
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-restore]")) restore(kept);
  if (target.matches("[data-sign-in]")) keep({ interrupted: true });
  if (target.matches("[data-discard]")) {
    sessionStorage.removeItem(slot);
    location.replace(addressWith(null));
  }
});
document.addEventListener("submit", (event) => {
  if (event.target !== form) return;
  event.preventDefault();
  if (!form.inert) save();
});
// The Back button must not bring back a form that has been saved.
addEventListener("pageshow", ({ persisted }) => persisted && location.replace(location));
