"use strict";
const byId = (id) => document.getElementById(id);
const form = byId("review-form");

// A note asks for a revision, unless the reader has decided otherwise.
form.addEventListener("input", (event) => {
  if (event.target.matches("textarea") && !form.elements.decision.value) form.elements.decision.value = "request-revision";
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { task, question, report } = form.dataset;
  const decision = form.elements.decision.value;
  const note = byId("review-note").value.trim();
  const entries = [...form.querySelectorAll("[data-id]")]
    .map((field) => ({ id: field.dataset.id, note: field.value.trim() }))
    .filter((entry) => entry.note);

  const hasNotes = note !== "" || entries.length > 0;
  const unread = decision === "accept" && hasNotes;
  const empty = decision === "request-revision" && !hasNotes;
  byId("review-notes-unread").hidden = !unread;
  byId("review-needs-note").hidden = !empty;
  byId("review-exported").hidden = unread || empty;
  if (unread || empty) return;

  const text = JSON.stringify({ task, question, report, decision, note, entries }, null, 2) + "\n";
  const link = document.createElement("a");
  link.download = `review-${task}-${question}.json`.replace(/[^\p{L}\p{N}._-]/gu, "-");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.click();
  byId("review-text").value = text;
  byId("review-command").textContent = "okstra answer --review " + link.download;
});
