// Keeps a form's result in step with its answers. The server does all the arithmetic.
const TYPING_PAUSE = 250;
const RETRY = 3000;
export const PATIENCE = 20000;
const pending = new WeakMap();

// How a reply that is not the expected one is explained. Signing in elsewhere changes the CSRF token: 403.
export function troubleWith(response, form) {
  const signIn = form.querySelector("[data-sign-in]").pathname;
  if (response.status === 403 || new URL(response.url).pathname === signIn) return "signed-out";
  return [404, 422].includes(response.status) ? "gone" : "offline";
}

export function setState(form, state) {
  form.dataset.state = state;
  form.querySelector("[data-detail]").inert = state !== "current";
}

function showItems(form, items) {
  form.querySelectorAll(".question").forEach((question, position) => {
    const [points, remark, problem, skipped] = items[position];
    for (const [name, text] of Object.entries({ points, remark, problem })) {
      const place = question.querySelector(`[data-${name}]`);
      if (place && place.textContent !== text) place.textContent = text;
    }
    question.hidden = skipped;
    question.querySelector(".form-control")?.setAttribute("aria-invalid", Boolean(problem));
  });
}

// From the moment that an answer changes, the old result is hidden and any reply to older answers is dropped.
export function refresh(form, delay = 0, state = "waiting") {
  pending.get(form)?.abort();
  const turn = new AbortController();
  pending.set(form, turn);
  setState(form, state);
  setTimeout(async () => {
    if (turn.signal.aborted || !form.isConnected) return;
    const timer = setTimeout(() => turn.signal.aborted || refresh(form, 0, "offline"), PATIENCE);
    let trouble = "offline";
    try {
      const body = new URLSearchParams(new FormData(form));
      const response = await fetch(form.dataset.live, { method: "POST", body, signal: turn.signal });
      if (response.ok && !response.redirected) {
        const { brief, detail, items } = await response.json();
        if (turn.signal.aborted) return;
        form.querySelector("[data-brief]").innerHTML = brief;
        form.querySelector("[data-detail]").innerHTML = detail;
        showItems(form, items);
        return setState(form, "current");
      }
      trouble = troubleWith(response, form);
    } catch {
      // No reply: the connection is down, or a newer answer has taken over.
    } finally {
      clearTimeout(timer);
    }
    if (turn.signal.aborted) return;
    if (trouble === "offline") refresh(form, RETRY, trouble);
    else setState(form, trouble);
  }, delay);
}

export function start(form) {
  showItems(form, JSON.parse(form.querySelector("script[type='application/json']").textContent));
  setState(form, "current");
}

function clearPicks(question) {
  for (const radio of question.querySelectorAll(":checked[type=radio]")) radio.checked = false;
}

function clear(question) {
  clearPicks(question);
  question.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("input", ({ target }) => {
  const question = target.closest(".sheet .question");
  if (!question) return;
  // A number and a special answer such as "not measured" exclude each other.
  const typed = target.matches(".form-control");
  const box = question.querySelector("input.form-control");
  if (typed) clearPicks(question);
  else if (box && target.type === "radio") box.value = "";
  refresh(question.form, typed ? TYPING_PAUSE : 0);
});

document.addEventListener("click", ({ target }) => {
  if (target.matches(".sheet [data-clear]")) clear(target.closest(".question"));
});

document.addEventListener("keydown", (event) => {
  const question = event.target.closest(".sheet :is(.question, [data-next])");
  if (!question || !event.target.matches("input")) return;
  if (event.target.type === "radio" && ["Delete", "Backspace"].includes(event.key)) clear(question);
  if (event.key !== "Enter") return;
  // Enter moves on. Saving a half-filled form is never what it means here.
  event.preventDefault();
  const stops = [...question.closest("form").querySelectorAll(".question:not([hidden]):has(input, textarea), [data-next], .dock button")];
  const next = stops[stops.indexOf(question) + 1];
  (next.querySelector(":checked[type=radio]") ?? next.querySelector("input, textarea") ?? next).focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
});

document.addEventListener("reset", ({ target }) => target.matches(".sheet") && refresh(target));
document.addEventListener("submit", (event) => event.target.matches(".sheet:not([data-keep])") && event.preventDefault());

function startAll() {
  document.querySelectorAll(".sheet:not([data-state])").forEach(start);
}
document.addEventListener("htmx:load", startAll);
startAll();
