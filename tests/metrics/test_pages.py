"""The charts, the fleet's cells and the other pages in a browser."""

import gzip
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.drift.models import DriftEpisode
from tests.metrics.scenarios import SUCCESSES, exporters, play
from tests.support.browser import screenshot
from tests.support.programs import free_port

PLOT = "document.querySelector('[data-panel={}] [data-part=plot]')"


@pytest.fixture
def open_as(visit, live_server, client, settings):
    def opened(user, path):
        client.force_login(user)
        page, name = visit(live_server.url), settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page.goto(path)
        return page

    return opened


def panel(page, panel_id):
    return page.locator(f"[data-panel={panel_id}]")


def plotted(page, panel_id, part):
    return page.evaluate(f"() => {PLOT.format(panel_id)}.{part}")


def test_charts_show_the_values_and_marks_and_keep_their_zoom_through_a_refresh(open_as, lab, cast):
    service, pods, _ = play(lab, "vllm")
    exporters(lab, *pods)
    service.revisions.update(applied_at=timezone.now() - timedelta(minutes=10))
    began = timezone.now() - timedelta(minutes=4)
    DriftEpisode.objects.create(service=service, generation=1, differences=[], started_at=began)
    page = open_as(cast.viewer, f"/services/{service.pk}/")

    expect(panel(page, "requests")).to_contain_text("9.75/s")
    expect(panel(page, "latency")).to_contain_text("p95 750 ms")
    expect(panel(page, "gpu_memory").locator(".annotation")).to_have_text(["r1", "drift"])
    screenshot(page, "charts")
    whole = plotted(page, "latency", "layout.xaxis.range")
    area = panel(page, "requests").locator(".nsewdrag")
    area.drag_to(area, source_position={"x": 60, "y": 50}, target_position={"x": 160, "y": 50}, force=True)
    expect(page.get_by_role("button", name="Reset zoom")).to_be_visible()
    zoomed = plotted(page, "requests", "layout.xaxis.range")
    assert whole[0][11:] != zoomed[0][11:]

    lab.pod(service, "c").counter("vllm:request_success_total", 10, finished_reason="stop")
    expect(panel(page, "requests")).to_contain_text("19.8/s")
    assert plotted(page, "requests", "layout.xaxis.range") == plotted(page, "latency", "layout.xaxis.range") == zoomed
    page.get_by_role("button", name="Reset zoom").click()
    page.wait_for_function(f"(zoomed) => {PLOT.format('requests')}.layout.xaxis.range[0] !== zoomed", arg=zoomed[0])
    colour = f"{PLOT.format('requests')}.data[0].line.color"
    light = page.evaluate(f"() => {colour}")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function(f"(light) => {colour} !== light", arg=light)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")

    page.evaluate("() => (window.isSamePage = true)")
    page.context.clear_cookies()
    with page.expect_response(lambda answer: "/charts/data/" in answer.url and answer.status == 401):
        page.get_by_role("button", name="1h").click()
    expect(page.locator("#login-expired")).to_be_visible()
    assert page.evaluate("() => window.isSamePage")


def test_range_split_and_comparison_live_in_the_address(open_as, lab, cast, places):
    service, other = lab.service(), lab.service(namespace=places.production.models)
    lab.pod(service, gap=(-900, -600)).counter(SUCCESSES, 2, model="<a href='/x'>link</a>")
    lab.pod(other).counter(SUCCESSES, 5, model="iris")
    page = open_as(cast.viewer, f"/services/{service.pk}/")

    page.get_by_role("button", name="1h").click()
    page.get_by_label("Split").select_option("model")
    page.get_by_label("Compare with").select_option(label="production/models/iris")
    expect(page).to_have_url(re.compile(rf"\?range=1h&split=model&compare={other.pk}$"))
    page.reload()

    legend = panel(page, "requests").locator(".legendtext")
    expect(legend).to_have_text(["staging/iris <a href='/x'>link</a>", "production/iris iris"])
    expect(page.get_by_role("button", name="1h")).to_have_attribute("aria-pressed", "true")
    assert panel(page, "requests").locator(".trace.scatter").first.locator(".js-line").count() == 2
    screenshot(page, "charts-compared")
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert "production/iris iris,5" in download.value.path().read_text()


def test_a_hanging_prometheus_delays_no_page_and_a_dead_one_is_named(open_as, lab, relay, cast):
    service = lab.service()
    relay.open.clear()

    page = open_as(cast.admin, f"/services/{service.pk}/")

    expect(page.get_by_role("button", name="1h")).to_be_visible()
    expect(page.locator("#chart-notice")).to_contain_text("Asking Prometheus")
    lab.connect(f"http://127.0.0.1:{free_port()}")
    expect(panel(page, "requests")).to_have_attribute("data-state", "error")
    expect(page.locator("#chart-notice")).to_contain_text("cannot be reached")
    screenshot(page, "charts-error")
    page.get_by_role("link", name="Open the Prometheus settings").click()
    expect(page.get_by_role("status").filter(has_text="cannot be reached")).to_be_visible()
    page.get_by_label("URL").fill(lab.prometheus.url)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Prometheus answers")).to_be_visible()
    screenshot(page, "prometheus")


def test_no_data_offers_its_fix(open_as, lab, cast):
    unmonitored, unscraped = lab.service(monitoring={"enabled": False}), lab.service(name="b")

    page = open_as(cast.editor, f"/services/{unmonitored.pk}/")

    expect(panel(page, "requests")).to_have_attribute("data-state", "no_data")
    expect(page.get_by_role("button", name="Turn monitoring on")).to_be_visible()
    screenshot(page, "charts-no-data")
    page.goto(f"/services/{unscraped.pk}/")
    page.get_by_role("link", name="Get the scrape config").click()
    expect(page.locator("pre")).to_contain_text("job_name: modelward")
    screenshot(page, "exports")


def test_the_fleets_cells_are_filled_and_stay_filled_when_the_list_is_swapped(open_as, lab, cast, places):
    busy, _, _ = play(lab, "triton", "busy")
    quiet, unscraped = lab.service(name="quiet"), lab.service(name="unscraped")
    cut_off, tokens_only = lab.service(namespace=places.production.models), lab.service("llama.cpp", "llm")
    lab.pod(quiet)
    lab.connect(f"http://127.0.0.1:{free_port()}", places.production.cluster)
    page = open_as(cast.viewer, "/services/")

    def cells(service):
        return page.locator(f"[data-traffic][data-service='{service.pk}']")

    expect(cells(busy)).to_have_text(["11/s", "3/s", "50 ms mean"])
    expect(cells(quiet)).to_have_text(["0/s", "0/s", "no data"])
    for service, word in ((unscraped, "no data"), (cut_off, "error"), (tokens_only, "n/a")):
        expect(cells(service)).to_have_text([word] * 3)
    screenshot(page, "fleet")
    assert not page.evaluate("() => window.Plotly")
    newcomer = lab.service(name="newcomer")
    cells(newcomer).first.wait_for(state="attached")
    assert cells(busy).first.inner_text() == "11/s"
    expect(cells(newcomer).first).to_have_text("no data")


def test_the_chart_library_is_compressed_and_cached(client, cast):
    client.force_login(cast.viewer)

    first = client.get("/metrics/plotly.min.js", headers={"Accept-Encoding": "gzip"})

    assert gzip.decompress(first.content) == client.get("/metrics/plotly.min.js").content
    assert "max-age" in first["Cache-Control"]
    assert client.get("/metrics/plotly.min.js", headers={"If-None-Match": first["ETag"]}).status_code == 304
