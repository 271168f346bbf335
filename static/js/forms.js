// What every form does: ask before a destructive button, and carry a CSRF token that is still valid.

/** From the cookie, since logging in again in another tab replaces the token that this page was drawn with. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )modelward_csrf=([^;]*)/)?.[1] ?? "";
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});

document.addEventListener("formdata", ({ target, formData }) => {
  if (target.getAttribute("method") === "post" && csrfToken()) formData.set("csrfmiddlewaretoken", csrfToken());
}, true);

document.addEventListener("change", ({ target }) => {
  if (target.matches("form.filters select")) target.form.requestSubmit();
});
