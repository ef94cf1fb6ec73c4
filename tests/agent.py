"""A person at the desk's page, who works it by mouse, by touch or by keyboard alone."""

import time

from playwright.sync_api import expect

PATIENCE_MS = 30_000
DOUBLE_TAP_SECONDS = 0.45  # Two taps on one spot within this are one double tap, whose second half the page ignores.
MOST_TABS = 150
SCREENS = {"mouse": (1280, 850), "keyboard": (1280, 850), "phone": (360, 720)}
# A browser reports each refusal of the server as an error, though the page expects it.
NETWORK = "Failed to load resource"

expect.set_options(timeout=PATIENCE_MS)


class Agent:
    def __init__(self, browser, link, name, hands="mouse"):
        self.name, self.hands, self.errors, self._tapped = name, hands, [], 0.0
        width, height = SCREENS[hands]
        self.context = browser.new_context(viewport={"width": width, "height": height}, has_touch=hands == "phone")
        self.page = page = self.context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", self.errors.append)
        page.on("console", lambda m: m.type == "error" and NETWORK not in m.text and self.errors.append(m.text))
        page.goto(link)
        self.dialog, self.queue = page.get_by_role("dialog"), page.locator("#exceptions")
        self.press("Give your name")
        self.fill("Your name", name)
        self.finish("Continue")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()
        assert self.errors == []

    def use(self, control):
        expect(control).to_be_visible()
        if self.hands == "keyboard":
            self._tab_to(control)
            self.page.keyboard.press("Enter")
        elif self.hands == "phone":
            assert self.page.evaluate("document.documentElement.scrollWidth") == SCREENS["phone"][0]
            time.sleep(max(0, self._tapped + DOUBLE_TAP_SECONDS - time.monotonic()))
            control.tap()
            self._tapped = time.monotonic()
        else:
            control.click()

    def _tab_to(self, control):
        element = control.element_handle()
        for _ in range(MOST_TABS):
            place = element.evaluate("wanted => wanted.compareDocumentPosition(document.activeElement)")
            if not place:
                return
            self.page.keyboard.press("Shift+Tab" if place & 4 else "Tab")
        raise AssertionError(f"Tab does not reach {control}")

    def press(self, name, within=None):
        within = within or (self.dialog if self.dialog.count() else self.page)
        self.use(within.get_by_role("button", name=name, exact=True))

    def follow(self, name, within=None):
        self.use((within or self.page).get_by_role("link", name=name, exact=True).first)

    def fill(self, label, text):
        field = self.dialog.get_by_label(label)
        self._tab_to(field) if self.hands == "keyboard" else field.click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def finish(self, name):
        self.press(name)
        expect(self.dialog).to_be_hidden()

    def find(self, text):
        self.page.keyboard.press("/") if self.hands == "keyboard" else self.page.get_by_label("Find a booking").click()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.type(text)

    def open(self, booking):
        self.find(booking)
        expect(self.page.locator("article h3 a").first).to_have_text(booking)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#party h2")).to_contain_text(f"{booking} ")

    def sees(self, text, within="main"):
        expect(self.page.locator(within)).to_contain_text(text, use_inner_text=True)
