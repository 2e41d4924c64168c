// Small helps on the chair's pages.
"use strict";

const zones = document.getElementById("zones");
if (zones) {
  zones.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  // Until there is a deadline, the zone to suggest is the chair's own, not the server's.
  if (!document.getElementById("id_deadline").value) {
    document.getElementById("id_time_zone").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

// The button says what the ticked items will undergo, and the box starts from their wording.
const wording = document.getElementById("wording");
if (wording) {
  const button = document.getElementById("wording-button");
  const ticked = () => [...document.querySelectorAll("[name=keys]:checked")];
  const name = () => (button.textContent = button.dataset.words.split("|")[Math.min(ticked().length, 2)]);
  const label = wording.elements.label;
  let offered = "";
  document.addEventListener("change", ({ target }) => {
    if (target.name !== "keys") return;
    name();
    if (label.value === offered) label.value = offered = ticked()[0]?.nextElementSibling.textContent ?? "";
  });
  name();
}
