// The jump-to search: `/` or Ctrl-K opens it, the arrows choose, and Enter goes.
import { openDialog } from "./controls.js";

const PAUSE_MILLISECONDS = 100;
const TIMEOUT_MILLISECONDS = 10_000;

function start(dialog) {
  const input = dialog.querySelector("input");
  const results = dialog.querySelector("[role=listbox]");
  const options = () => [...results.querySelectorAll("a")];
  const chosen = () => results.querySelector("[aria-selected=true]");
  let timer, shown;

  function choose(option) {
    for (const each of options()) each.ariaSelected = String(each === option);
    option ? input.setAttribute("aria-activedescendant", option.id) : input.removeAttribute("aria-activedescendant");
    option?.scrollIntoView({ block: "nearest" });
  }

  async function load() {
    clearTimeout(timer);
    const search = input.value;
    const response = await fetch(`${input.dataset.url}?${new URLSearchParams({ search })}`, {
      headers: { "X-Requested-With": "fetch" },
      signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
    }).catch(() => null);
    const html = response?.ok && (await response.text());
    if (search !== input.value) return;
    if (html) results.innerHTML = html;
    else results.textContent = response?.status === 401 ? "Your login has expired." : "Modelward is not answering.";
    shown = html ? search : undefined;
    choose(options()[0]);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(load, PAUSE_MILLISECONDS);
  });
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      const all = options();
      choose(all.at((all.indexOf(chosen()) + step) % all.length));
    } else if (event.key === "Enter" && !event.isComposing) {
      // Someone who types faster than the answers come means the match for all that they typed.
      if (shown !== input.value) await load();
      if (shown === input.value) chosen()?.click();
    }
  });
  dialog.addEventListener("dialog:opened", () => {
    input.select();
    load();
  });
  dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("input:not([type=checkbox], [type=radio]), textarea, select");
    const hasModifier = event.ctrlKey || event.metaKey;
    if (hasModifier ? event.key !== "k" : event.key !== "/" || isTyping) return;
    event.preventDefault();
    openDialog(dialog.id);
  });
}

const dialog = document.getElementById("jump");
if (dialog) start(dialog);
