// Swagger UI has a dark look of its own, which it wears by a class.
"use strict";

{
  const page = document.documentElement;
  const follow = () => page.classList.toggle("dark-mode", page.dataset.theme === "dark");
  follow();
  document.addEventListener("themechange", follow);
}
