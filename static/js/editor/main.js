// The editor: its live plan, the switch between form and YAML, and proposing. The server reads and writes the document.
import { morph } from "../morph.js";
import { localise } from "../times.js";
import { address, dropDraft, saveDraft, savedDraft } from "./drafts.js";
import { goTo, markProblems, showHints } from "./marks.js";
import "./layout.js";
import "./rows.js";
import { post } from "./server.js";
import { attachYaml } from "./yaml.js";

const PAUSE = 500;
const WHOLE_DOCUMENT = /^["\s]*kind"?: *"?ModelService(Config|Preset)\b/m;

const byId = (id) => document.getElementById(id);
const form = byId("editor");
const plan = byId("plan");

let isEdited = false;
// Rises with each edit and each button, so that an answer about anything older is dropped.
let version = 0;
let timer;
let isPreviewing = false;
let isBusy = false;

function fields() {
  const data = new URLSearchParams(new FormData(form));
  data.delete("csrfmiddlewaretoken");
  return data;
}

function showFailure(text) {
  Object.assign(byId("failure"), { hidden: !text, textContent: text ?? "" });
}

function showPlan({ plan: html, hints }) {
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  localise(content);
  morph(byId("plan-body"), content);
  plan.classList.remove("stale");
  showHints(hints);
  markProblems();
  // A screen reader hears one short sentence, and only when it is news.
  const status = plan.querySelector("[data-status]:not([role=alert])")?.dataset.status ?? "";
  if (byId("plan-status").textContent !== status) byId("plan-status").textContent = status;
}

function previewSoon(pause = PAUSE) {
  version++;
  plan.classList.add("stale");
  clearTimeout(timer);
  timer = setTimeout(preview, pause);
}

async function preview() {
  if (isPreviewing || isBusy) return void (timer = setTimeout(preview, PAUSE / 5));
  const asked = version;
  isPreviewing = true;
  const answer = await post(fields(), { live: "" });
  isPreviewing = false;
  if (asked !== version) return;
  showFailure(answer.failure);
  if (!answer.failure) showPlan(answer);
}

/** For what a button asks. Resolves to nothing if it failed, or if another is under way. */
async function ask(data, extra) {
  if (isBusy) return null;
  version++;
  clearTimeout(timer);
  form.ariaBusy = isBusy = true;
  showFailure(null);
  const answer = await post(data, extra);
  form.ariaBusy = isBusy = false;
  showFailure(answer.failure);
  if (answer.failure) byId("failure").scrollIntoView({ block: "nearest" });
  return answer.failure ? null : answer;
}

/** Draws the fields anew from `data`. Nothing can be typed meanwhile, since it would be lost. */
async function redraw(data, extra) {
  if (isBusy) return false;
  const parts = ["document", "options"];
  for (const part of parts) byId(part).inert = true;
  const answer = await ask(data, extra);
  for (const part of parts) byId(part).inert = false;
  if (!answer) return false;
  for (const part of parts) byId(part).innerHTML = answer[part];
  attachYaml(form.elements.manifest);
  if (isEdited) saveDraft(fields());
  if (isEdited || "ownText" in form.dataset || "previewsAtOnce" in form.dataset) previewSoon(0);
  return true;
}

async function switchTo(mode) {
  if (mode === form.elements.mode.value) return;
  await redraw(fields(), { show: mode });
  form.querySelector(`[data-shows=${mode}]`).focus({ preventScroll: true });
  document.cookie = `modelward_editor=${mode}; path=/; max-age=${365 * 86400}; samesite=lax`;
}

function showDraftNotice(draft, state) {
  const notice = byId("draft");
  for (const part of notice.querySelectorAll("[data-when]")) part.hidden = part.dataset.when !== state;
  notice.querySelector("time").dateTime = draft.at.toISOString();
  localise(notice);
  notice.hidden = false;
}

async function restore(draft) {
  isEdited = true;
  const isRestored = await redraw(draft.fields, { show: draft.fields.get("mode") });
  showDraftNotice(draft, isRestored ? "restored" : "offered");
}

form.addEventListener("input", ({ target }) => {
  // Ace takes keys through a text area of its own, and reports the result through the form's.
  if (target.closest(".editor")) return;
  isEdited = true;
  saveDraft(fields());
  previewSoon();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const isPreview = event.submitter?.name === "preview";
  const asked = version + 1;
  const answer = await ask(fields(), isPreview ? { preview: "" } : {});
  if (answer?.location) {
    form.ariaBusy = isBusy = true;
    dropDraft();
    return location.assign(answer.location);
  }
  if (!answer) return;
  showPlan(answer);
  if (asked !== version) return;
  const first = plan.querySelector("#problems :is([data-input], [data-line])");
  if (first && !isPreview) goTo(first);
  else if (document.activeElement === event.submitter) plan.focus();
});

form.addEventListener("click", async (event) => {
  const { target } = event;
  const problem = target.closest("a")?.closest("#problems [data-input], #problems [data-line]");
  if (problem) {
    event.preventDefault();
    goTo(problem);
  } else if (target.closest("[data-shows]")) {
    await switchTo(target.closest("[data-shows]").dataset.shows);
  } else if (target.closest("[data-carries-over]")) {
    if (await redraw(fields(), { show: form.elements.mode.value, carry_over: "" })) plan.focus();
  } else if (target.closest("[data-cancels]")) {
    // A draft that is only on offer is not what is being cancelled.
    if (!isEdited) return;
    if (window.confirm("Discard what you typed?")) dropDraft();
    else event.preventDefault();
  }
});

// A whole document takes the place of the form, or of a new service's untouched text.
document.addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text");
  const isForm = form.elements.mode.value === "form";
  const isBlank = !isEdited && form.elements.manifest.value.includes('name: ""');
  if (!WHOLE_DOCUMENT.test(text) || !(isForm || isBlank)) return;
  event.preventDefault();
  event.stopPropagation();
  const isFilled = [...form.querySelectorAll(".service-form input")].some((input) => input.type === "text" && input.value);
  if (isFilled && !window.confirm("Replace what the form holds with the pasted document?")) return;
  const data = fields();
  data.set("mode", "yaml");
  data.set("manifest", text);
  isEdited = true;
  redraw(data, { show: "yaml" });
}, true);

// Coming back from the change that was made, the browser may show this page as it was left.
window.addEventListener("pageshow", ({ persisted }) => persisted && isBusy && location.reload());

attachYaml(form.elements.manifest);
markProblems();

const draft = savedDraft();
byId("draft").querySelector("[data-restores]").addEventListener("click", () => restore(draft));
byId("draft").querySelector("[data-discards]").addEventListener("click", ({ target }) => {
  dropDraft();
  if (target.previousElementSibling.hidden) location.assign(address);
  else byId("draft").hidden = true;
});
if (draft && "ownText" in form.dataset) showDraftNotice(draft, "offered");
if (draft && !("ownText" in form.dataset)) await restore(draft);
else if ("previewsAtOnce" in form.dataset) previewSoon(0);
form.dataset.ready = "";
