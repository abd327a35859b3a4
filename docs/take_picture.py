"""Take the README's picture from the running app: ``python -m docs.take_picture``."""

from pathlib import Path

from benchmarks.serving import MILVIZ, chromium, serve

OUTPUT = Path(__file__).with_name("answer.png")
VIEW = "/instances?data=shelves&view=bag"


def main() -> None:
    with serve(MILVIZ) as (address, _), chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(300_000)
        page.goto(address + VIEW)
        page.wait_for_function("document.querySelectorAll('.js-plotly-plot').length == 2")
        page.wait_for_selector('[data-test-script-state="notRunning"]')
        # Plotly adds the photographs after the chart.
        page.wait_for_timeout(3000)
        page.screenshot(path=OUTPUT)


if __name__ == "__main__":
    main()
