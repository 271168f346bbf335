"""Using the editor in a browser test."""

from playwright.sync_api import expect


def switch_to(page, mode):
    """`mode` is "Form" or "YAML"."""
    page.wait_for_selector("#editor[data-ready]")
    button = page.get_by_role("button", name=mode, exact=True)
    button.click()
    expect(button).to_have_attribute("aria-pressed", "true")


def write(page, text):
    """Replaces the whole document, in YAML."""
    page.wait_for_selector("#editor[data-ready]")
    if not page.locator(".editor").count():
        switch_to(page, "YAML")
    page.evaluate("(text) => document.querySelector('.editor').env.editor.setValue(text, 1)", text)


def document_in(page):
    """What the YAML editor holds."""
    return page.locator("textarea[name=manifest]").input_value()


def role(page, name="Pods"):
    """The form's fields for "Pods", "Prefill" or "Decode"."""
    return page.get_by_role("group", name=name, exact=True)
