// Puts what the server says beside the fields: the problems that the plan's place lists, and the hints.
import { goToLine, markLines } from "./yaml.js";

const form = document.getElementById("editor");
const inputNamed = (name) => form.querySelector(`[name="${CSS.escape(name)}"]`);

function describe(input, change) {
  const ids = (input.getAttribute("aria-describedby") ?? "").split(" ").filter(Boolean);
  input.setAttribute("aria-describedby", change(ids).join(" "));
}

function unfold(input) {
  input.closest("details")?.setAttribute("open", "");
}

/** Until something is refused, an empty field is one that has not been reached yet. */
export function markProblems() {
  for (const error of form.querySelectorAll(".field .error")) error.remove();
  for (const input of form.querySelectorAll("[aria-invalid]")) {
    input.removeAttribute("aria-invalid");
    describe(input, (ids) => ids.filter((id) => !id.startsWith("problem-")));
  }
  const isRefusal = form.querySelector("#plan [role=alert]");
  form.querySelectorAll("#problems [data-input]").forEach((problem, index) => {
    const input = inputNamed(problem.dataset.input);
    if (!input || !(input.value || isRefusal)) return;
    const error = { className: "error", id: `problem-${index}`, textContent: problem.querySelector("span").textContent };
    input.closest("[data-row], .field").append(Object.assign(document.createElement("div"), error));
    input.setAttribute("aria-invalid", "true");
    describe(input, (ids) => [...ids, error.id]);
    if (isRefusal) unfold(input);
  });
  const lines = [...form.querySelectorAll("#problems [data-line]")];
  markLines(lines.map((problem) => ({ line: Number(problem.dataset.line), text: problem.textContent })));
}

/** `problem` is an entry of the list. */
export function goTo(problem) {
  if (problem.dataset.line) return goToLine(Number(problem.dataset.line));
  const input = inputNamed(problem.dataset.input);
  if (input) unfold(input);
  input?.focus();
}

export function showHints(hints) {
  for (const note of form.querySelectorAll("[data-note-for]")) {
    const hint = hints[note.dataset.noteFor];
    const input = inputNamed(note.dataset.noteFor);
    note.textContent = hint?.note ?? "";
    note.classList.toggle("warning", Boolean(hint?.is_warning));
    if (!hint || !input || input.disabled) continue;
    if (input.matches("select")) input.querySelector("option[value='']").textContent = hint.placeholder;
    else if (input.type !== "radio") input.placeholder = hint.placeholder;
  }
}
