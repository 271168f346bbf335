// Chooses light or dark before the first paint. With no choice stored it follows the system.
"use strict";

{
  const KEY = "modelward:theme";
  const CHOICES = ["system", "light", "dark"];
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const chosen = () => localStorage.getItem(KEY) ?? "system";

  const show = () => {
    const system = systemIsDark.matches ? "dark" : "light";
    document.documentElement.dataset.theme = chosen() === "system" ? system : chosen();
    const label = document.querySelector("#theme-button span");
    if (label) label.textContent = `Theme: ${chosen()}`;
  };
  const change = () => {
    show();
    document.dispatchEvent(new Event("themechange"));
  };

  show();
  document.addEventListener("DOMContentLoaded", show);
  systemIsDark.addEventListener("change", change);
  window.addEventListener("storage", ({ key }) => key === KEY && change());
  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#theme-button")) return;
    localStorage.setItem(KEY, CHOICES[(CHOICES.indexOf(chosen()) + 1) % CHOICES.length]);
    change();
  });
}
