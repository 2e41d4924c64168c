// Saves a ballot as it is filled in, and says plainly when it is not saved.
"use strict";

const focusOnNews = () => document.getElementById("faults")?.focus();
focusOnNews();
document.addEventListener("htmx:afterSettle", focusOnNews);
const ballot = document.getElementById("ballot");
if (ballot) autosave(ballot);

// Trade-offs save each choice with htmx, and stay on the same pair if that fails.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful || !detail.elt.closest("#pair")) return;
  const status = document.getElementById("saving");
  status.textContent = detail.xhr.status === 422 ? detail.xhr.responseText : status.dataset.failed;
  status.classList.add("unsaved");
});

function autosave(form) {
  const status = document.getElementById("saving");
  const unsaved = new Set();
  // Changes are dated by the server's clock, so that it can order those from different devices.
  const clockOffset = Number(form.dataset.now) - Date.now();
  let changedAt = 0;
  let timer, sending, failed, refused, leaving;

  const say = (text, trouble = false) => {
    status.textContent = text;
    status.classList.toggle("unsaved", trouble);
  };

  function changed(name) {
    unsaved.add(name);
    changedAt = Math.max(changedAt + 1, Date.now() + clockOffset);
    if (!failed && !refused) say(status.dataset.saving);
    clearTimeout(timer);
    timer = setTimeout(save, 350);
  }

  // One request at a time, so that a slow reply never shows points for older answers.
  function save(keepalive = false) {
    sending = Promise.resolve(sending).then(() => unsaved.size && send(keepalive));
    return sending;
  }

  async function send(keepalive) {
    const [names, at, all] = [[...unsaved], changedAt, new FormData(form)];
    const body = new URLSearchParams("preview" in form.dataset ? all : []);
    for (const name of names) body.set(name, all.getAll(name).filter(Boolean).pop() ?? "");
    body.set("at", at);
    try {
      const response = await fetch(form.dataset.save, { method: "POST", body, keepalive, signal: AbortSignal.timeout(10000) });
      const reply = await response.json();
      [failed, refused] = [false, reply.refused];
      if (refused) return say(refused, true);
      if (at !== changedAt) return;
      unsaved.clear();
      say(status.dataset.saved);
      show(reply);
      names.forEach(showFeedback);
    } catch {
      failed = true;
      say(status.dataset.failed, true);
      clearTimeout(timer);
      timer = setTimeout(save, 2000 + 2000 * Math.random());
    }
  }

  function show({ progress, points, problems }) {
    const own = (values, key) => (Object.hasOwn(values, key) ? values[key] : "");
    document.getElementById("progress").textContent = progress;
    for (const mark of form.querySelectorAll("[data-points]")) mark.textContent = own(points, mark.dataset.points);
    for (const question of form.querySelectorAll(".question")) {
      const [note, problem] = [question.querySelector(".problem"), own(problems, question.dataset.key)];
      if (note.textContent !== problem && (problem || question.dataset.touched)) note.textContent = problem;
    }
  }

  async function showFeedback(name) {
    if (!form.dataset.feedback || !name.startsWith("w#")) return;
    const key = name.slice(2);
    const response = await fetch(`${form.dataset.feedback}?${new URLSearchParams({ key })}`).catch(() => null);
    const place = form.querySelector(`[data-key="${CSS.escape(key)}"] [data-live]`);
    if (response?.ok) place.innerHTML = await response.text();
  }

  function drawSlider(amount) {
    const [slider, box] = amount.children;
    const value = parseFloat(box.value.replace(",", "."));
    slider.value = value || 0;
    slider.style.setProperty("--set", Number.isNaN(value) ? 0 : 1);
    slider.style.setProperty("--filled", `${slider.value}%`);
  }

  function edited({ target }) {
    const question = target.closest(".question");
    const amount = target.closest(".amount");
    const field = amount ? amount.lastElementChild : target;
    if (target.type === "range") field.value = target.value;
    // A number and "cannot judge" share a name, and each clears the other.
    for (const twin of field.type === "radio" ? [] : question?.querySelectorAll("input") ?? []) {
      if (twin === field || twin.name !== field.name) continue;
      if (twin.type === "checkbox") twin.checked = false;
      else twin.value = "";
    }
    question?.querySelectorAll(".amount").forEach(drawSlider);
    if (question) question.dataset.touched = "yes";
    changed(field.name);
  }

  form.querySelectorAll(".amount").forEach(drawSlider);
  form.addEventListener("input", edited);
  // A tap at the very start of an unset slider changes nothing, so it sends no input event.
  form.addEventListener("click", (event) => event.target.type === "range" && edited(event));

  // Enter moves on to the next box. It must not finish the ballot.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
    event.preventDefault();
    const next = event.target.closest(".question")?.nextElementSibling;
    (next?.querySelector("input:not([type=range]), textarea") ?? form.elements.finish).focus();
  });

  // Leaving the page without a connection would lose what is not saved.
  form.addEventListener("submit", async (event) => {
    if (leaving) return;
    event.preventDefault();
    if (!unsaved.size) changed("since");
    await save();
    if (failed || refused) return;
    leaving = true;
    setTimeout(() => form.requestSubmit(event.submitter));
  });
  addEventListener("pageshow", () => (leaving = false));
  addEventListener("online", () => save());
  document.addEventListener("visibilitychange", () => document.hidden && unsaved.size && send(true));
  addEventListener("beforeunload", (event) => {
    if (failed && unsaved.size) event.preventDefault();
  });
}
