// Turns the document's text area into an editor that marks the lines at fault. The text area stays the form's field.

// Ace's syntax worker is loaded from a blob, which the content security policy forbids.
ace.config.setDefaultValue("session", "useWorker", false);

let editor = null;
let markers = [];

/** Call it whenever the text area has been drawn. Behind the form it is hidden, and gets no editor. */
export function attachYaml(field) {
  editor?.destroy();
  [editor, markers] = [null, []];
  if (field.hidden) return;
  const frame = Object.assign(document.createElement("div"), { className: "editor" });
  field.after(frame);
  field.hidden = true;
  editor = ace.edit(frame, {
    value: field.value,
    mode: "ace/mode/yaml",
    newLineMode: "unix",
    wrap: true,
    tabSize: 2,
    useSoftTabs: true,
    showPrintMargin: false,
    showFoldWidgets: false,
    minLines: 22,
    maxLines: 44,
    fontSize: 13,
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Document",
  });
  editor.session.on("change", () => {
    field.value = editor.getValue();
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

export function markLines(problems) {
  if (!editor) return;
  const { session } = editor;
  for (const marker of markers) session.removeMarker(marker);
  session.setAnnotations(problems.map(({ line, text }) => ({ row: line - 1, text, type: "error" })));
  markers = problems.map(({ line }) => session.addMarker(new ace.Range(line - 1, 0, line - 1, 1), "faulty-line", "fullLine"));
}

export function goToLine(line) {
  editor?.gotoLine(line, 0, false);
  editor?.focus();
}
