// `card` and `run(answers)`, which gives the value of each of the card's steps, are written above this.

function round(value, places) {
  const scale = 10 ** places;
  return (Math.sign(value) * Math.floor(Math.abs(value) * scale + (0.5 + 5e-10))) / scale + 0;
}

// What cannot be read is NaN, which passes no test of a plausible range. "1,234" could be either number.
function readNumber(text) {
  const typed = text.replace("\u2212", "-");
  const plain = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(typed);
  return plain && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(typed) ? Number(typed.replace(",", ".")) : NaN;
}

function contains(text, separators, needles) {
  const spaced = [...text.toLowerCase()].map((letter) => (separators.includes(letter) ? " " : letter));
  const words = ` ${spaced.join("").split(" ").filter(Boolean).join(" ")} `;
  return needles.some((needle) => words.includes(needle));
}

const byId = (id) => document.getElementById(id);
const form = document.querySelector("form");
const boxes = [...form.querySelectorAll("[data-field]")];
const panels = [...form.querySelectorAll(".item")];
const flags = [...document.querySelectorAll(".flag")];
const shown = (value, places = 9) => String(round(value, places)).replace("-", "\u2212");
const signed = (value) => (value > 0 ? "+" : "") + shown(value);

function put(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

function answers() {
  const given = Object.create(null);
  for (const box of boxes) {
    const name = box.dataset.field;
    given[name] = box.type === "radio" && !box.checked ? (given[name] ?? "") : box.value.trim();
  }
  return given;
}

function outcome(s) {
  if ("risk" in s) {
    const inHundred = round(100 * s.risk, 0);
    const often = inHundred < 1 ? "fewer than 1" : inHundred > 99 ? "more than 99" : `about ${inHundred}`;
    return `${card.outcome}: ${often} in 100 such cases.`;
  }
  if (!card.interval) return "";
  const [coverage, ...ends] = card.interval;
  const [middle, low, high] = [0, ...ends].map((end) => shown(Number((s.estimate + end).toPrecision(4))));
  return `${card.outcome}: about ${middle} (${coverage}% interval ${low} to ${high}).`;
}

// Shows one item's state, and says what it holds up: "wrong", "withheld", "open" or nothing.
function showItem(item, panel, s, given) {
  const step = (name) => s[`${name}:${item.key}`];
  panel.hidden = step("applies") === false;
  const points = step("done") && step("points") !== undefined ? signed(step("points")) : "";
  const workedOut = step("yes") === undefined || !step("done") ? "" : step("yes") ? "Yes" : "No";
  put(panel.querySelector(".earned"), [workedOut, points].filter(Boolean).join(" \u00b7 "));
  const number = panel.querySelector(".number");
  if (number) {
    // "3" on the way to "38" is no mistake yet.
    const wrong = step("wrong") && (document.activeElement !== number || number.getAttribute("aria-invalid") === "true");
    number.setAttribute("aria-invalid", wrong);
    panel.querySelector(".problem").hidden = !wrong;
  }
  if (step("wrong")) return "wrong";
  if (step("withheld")) return "withheld";
  return item.needed && !panel.hidden && !given[item.key] && !given[`${item.key}#special`] ? "open" : "";
}

function whyNoTotal(states) {
  const first = (state) => card.items[states.indexOf(state)]?.label;
  const open = states.filter((state) => state === "open").length;
  if (first("wrong")) return `Check \u201c${first("wrong")}\u201d`;
  if (first("withheld")) return `The answer to \u201c${first("withheld")}\u201d leaves no total`;
  return open === 1 ? `Still to answer: ${first("open")}` : `${open} answers to go`;
}

function update() {
  const given = answers();
  const s = run(given);
  const states = card.items.map((item, at) => showItem(item, panels[at], s, given));
  const band = s.complete ? card.bands[s.band] : undefined;
  flags.forEach((flag, at) => (flag.hidden = !s[`flag:${at}`]));
  put(byId("total"), s.complete ? shown(s.total) : "");
  put(byId("out-of"), s.complete ? ` of ${card.highest}` : "No total yet");
  put(byId("state"), s.complete ? "" : whyNoTotal(states));
  put(byId("band"), band?.label ?? "");
  byId("band").className = `chip tone-${band?.tone}`;
  put(byId("advice"), band?.advice ?? "");
  put(byId("outcome"), s.complete ? outcome(s) : "");
  byId("copy").disabled = !s.complete;
  byId("summary").hidden = true;
}

function summary() {
  const text = (element) => (element.hidden ? "" : element.textContent);
  const answer = (box) =>
    box.type === "radio" ? box.checked && box.nextSibling.textContent : box.value && (box.selectedOptions?.[0].text ?? box.value);
  const lines = card.items.map((item, at) => {
    const said = [...panels[at].querySelectorAll("[data-field], span.unit")].map((part) => (part.dataset.field ? answer(part) : part.textContent));
    const earned = text(panels[at].querySelector(".earned"));
    return !panels[at].hidden && `${item.label}: ${[...said, earned && `(${earned})`].filter(Boolean).join(" ")}`;
  });
  const total = [`Total ${text(byId("total"))}${text(byId("out-of"))}`, text(byId("band"))].filter(Boolean).join(", ");
  return [card.name, total, text(byId("outcome")), ...flags.map(text), ...lines].filter(Boolean).join("\n");
}

form.addEventListener("input", ({ target }) => {
  // A number and a special answer exclude each other, so the later one clears the other.
  const other = target.matches(".number") ? ".special" : target.matches(".special") ? ".number" : "";
  const box = other && target.value && target.closest(".item").querySelector(other);
  if (box) box.value = "";
  update();
});
form.addEventListener("focusout", update);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", update);
byId("clear").addEventListener("click", () => {
  form.reset();
  update();
  scrollTo(0, 0);
});
byId("copy").addEventListener("click", () => {
  Object.assign(byId("summary"), { value: summary(), hidden: false }).select();
  navigator.clipboard?.writeText(byId("summary").value).catch(() => {});
});
byId("no-script").remove();
update();
