// The Copy button beside a secret that is shown once.
"use strict";

document.getElementById("copy-secret").addEventListener("click", async ({ target }) => {
  const secret = document.getElementById("secret");
  window.getSelection().selectAllChildren(secret);
  try {
    await navigator.clipboard.writeText(secret.textContent);
    target.textContent = "Copied";
  } catch {
    // Browsers give no clipboard to a page that is served over plain HTTP.
    target.textContent = "Selected: copy it with the keyboard";
  }
});
