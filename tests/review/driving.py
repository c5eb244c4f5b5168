"""Uses the correction page as a person does: by keys, and by what it shows."""

import time

from playwright.sync_api import expect

from tests.support import ROOT, absent

VIEWS = ["To do", "Done", "Set aside", "Aligned", "Slips", "Not saved"]
_TEXTS_UNDER_12_PIXELS = """[...document.querySelectorAll("body *")]
    .filter(it => it.checkVisibility() && parseFloat(getComputedStyle(it).fontSize) < 12)
    .map(it => it.outerHTML)"""


class Tab:
    def __init__(self, page, address, folder):
        self.page, self.address, self.folder = page, address, folder
        self.row = page.locator(".row[aria-current]")
        self.field = self.row.get_by_role("textbox")
        self.fields = page.locator(".row textarea")
        self.end = page.locator("#end")
        self.alert = page.get_by_role("alert")
        page.goto(address)
        expect(page.locator("textarea:focus, #end:focus")).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key.replace("Mod", "ControlOrMeta"))

    def hold(self, key, repeats=6):
        keys = key.replace("Mod", "ControlOrMeta").split("+")
        for pressed in [*keys, *[keys[-1]] * repeats]:
            self.page.keyboard.down(pressed)
        for pressed in reversed(keys):
            self.page.keyboard.up(pressed)

    def enter_at(self, seconds):
        """Enter, stamped with that time, so that a busy machine cannot stretch a double press."""
        key = {"key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "timestamp": seconds}
        browser = self.page.context.new_cdp_session(self.page)
        browser.send("Input.dispatchKeyEvent", key | {"type": "keyDown", "text": "\r"})
        browser.send("Input.dispatchKeyEvent", key | {"type": "keyUp"})

    def pause(self):
        """Long enough that the next click or Enter is not the second half of a double one."""
        time.sleep(0.35)

    def reload(self):
        self.page.reload()
        expect(self.page.locator("textarea:focus, #end:focus")).to_be_visible()

    def retype(self, text):
        self.press("Mod+a")
        self.page.keyboard.insert_text(text)

    @property
    def name(self):
        return self.row.get_attribute("data-name")

    def row_of(self, name):
        return self.page.locator(f'.row[data-name="{name}"]')

    def go_to(self, name):
        self.row_of(name).get_by_role("textbox").focus()

    def tab(self, view):
        return self.page.get_by_role("navigation").get_by_role("button", name=view)

    def open(self, view):
        self.press("Escape", str(VIEWS.index(view) + 1))
        expect(self.tab(view)).to_have_attribute("aria-current", "page")
        expect(self.page.locator("textarea:focus, #end:focus")).to_be_visible()

    def texts(self, suffix=".gt.txt"):
        """On disk, once the page has nothing on its way there."""
        expect(self.page.locator("#saving")).not_to_have_text("Saving…")
        return {
            file.name.removesuffix(suffix): file.read_text("utf-8").removesuffix("\n")
            for file in self.folder.glob(f"*{suffix}")
        }

    def assert_accessible(self):
        assert self.page.evaluate(_TEXTS_UNDER_12_PIXELS) == []
        script = ROOT / "node_modules/axe-core/axe.min.js"
        if not script.exists():
            absent("axe-core, from `npm ci`")
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate(script.read_text("utf-8") + ";0")
        found = self.page.evaluate('axe.run({preload: false, resultTypes: ["violations"]})')
        faults = [node for rule in found["violations"] for node in rule["nodes"]]
        assert not faults, [(node["html"], node["failureSummary"]) for node in faults]
