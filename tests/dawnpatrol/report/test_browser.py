"""The page in headless Chromium."""

import pytest

from tests.dawnpatrol.report import states
from tests.dawnpatrol.report.browser import CHROMIUM, Browser
from tests.support.hosted import STATE_BRANCH

pytestmark = [pytest.mark.slow, pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium: run .ci/install-chromium")]

OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"
PAST_THE_EDGE = """[...document.querySelectorAll('body *')]
  .filter(element => element.getBoundingClientRect().right > innerWidth).map(element => element.outerHTML)"""
# WCAG's contrast ratio, for every piece of text against what is behind it.
COLOURS = """(() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, at) => sum + part * [0.2126, 0.7152, 0.0722][at], 0);
  const behind = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === 'rgba(0, 0, 0, 0)' ? behind(element.parentElement) : colour;
  };
  const ratios = [...document.querySelectorAll('body *:not(title)')]
    .filter(element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim()))
    .map(element => {
      const ink = getComputedStyle(element)[element instanceof SVGElement ? 'fill' : 'color'];
      const pair = [light(ink) + 0.05, light(behind(element)) + 0.05];
      return Math.max(...pair) / Math.min(...pair);
    });
  return {page: light(behind(document.body)), texts: ratios.length, worst: Math.min(...ratios)};
})()"""
INJECT = "document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))"


def test_the_page_is_inert_fits_a_phone_and_reads_in_both_schemes(hosted, tmp_path):
    hosted.push(states.NIGHTLY)
    states.store(hosted.maintainer, *states.troubled())
    hosted.maintainer.git("push", "origin", f"refs/dawnpatrol/local:refs/heads/{STATE_BRANCH}")
    page = tmp_path / "report.html"
    hosted.clone().run("report", "--with-logs", "--out", page)

    with Browser(tmp_path / "profile") as browser:
        colours = {}
        for scheme, width in (("light", 360), ("dark", 780)):
            browser.open(page, width=width, scheme=scheme)
            browser.ask(OPEN_ALL)
            assert browser.ask(PAST_THE_EDGE) == []
            assert browser.ask("document.documentElement.scrollWidth") == width
            colours[scheme] = browser.ask(COLOURS)
            assert colours[scheme]["texts"] > 100 and colours[scheme]["worst"] >= 4.5
        assert colours["dark"]["page"] < 0.05 and colours["light"]["page"] > 0.8

        assert [sent["request"]["url"] for sent in browser.heard("Network.requestWillBeSent")] == [page.as_uri()]
        assert browser.heard("Log.entryAdded") == [], "the policy had to block something"
        assert browser.ask("document.querySelectorAll('script, img, [onerror]').length") == 0
        assert states.HOSTILE in browser.ask("document.body.innerText")
        links = browser.ask("[...document.links].map(link => link.getAttribute('href'))")
        assert {link.partition(":")[0] for link in links if not link.startswith("#")} == {"https"}
        assert browser.ask("[...document.links].filter(a => a.hash && !document.getElementById(a.hash.slice(1)))") == []
        described = "[...document.querySelectorAll('figure:has(svg[aria-label]):has(table td)')].length"
        assert browser.ask(described) == 4
        browser.ask(INJECT)
        assert browser.ask("window.ran") is None
