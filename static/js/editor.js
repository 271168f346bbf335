// Turns the document's text area into an editor that marks the lines at fault. The text area stays the form's field.
"use strict";

const field = document.querySelector("textarea[name=manifest]");
const frame = Object.assign(document.createElement("div"), { className: "editor" });
field.after(frame);
field.hidden = true;

// Ace's syntax worker is loaded from a blob, which the content security policy forbids.
ace.config.setDefaultValue("session", "useWorker", false);
const editor = ace.edit(frame, {
  value: field.value,
  mode: "ace/mode/yaml",
  tabSize: 2,
  useSoftTabs: true,
  showPrintMargin: false,
  minLines: 22,
  maxLines: 40,
  fontSize: 13,
  enableKeyboardAccessibility: true,
  textInputAriaLabel: "Document",
});
editor.session.on("change", () => (field.value = editor.getValue()));
editor.session.setAnnotations(
  [...document.querySelectorAll("[data-line]")].map((problem) => ({
    row: Number(problem.dataset.line) - 1,
    text: problem.textContent,
    type: "error",
  })),
);
