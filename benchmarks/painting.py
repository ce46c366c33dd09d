"""From a key press to the next card on the screen, over a slow network."""

from collections.abc import Iterator
from statistics import median, quantiles

from benchmarks.browser import reviewers_page
from benchmarks.figures import Figure
from benchmarks.stage import Stage

LATENCY = 100  # Milliseconds added to each request.
PRESSES, BETWEEN = 150, 150  # Far quicker than anyone reads.

# A task queued from an animation frame runs once that frame has been painted.
TIME_NEXT_PRESS = """() => {
  const shown = () => document.querySelector("#desk [data-key]")?.dataset.key;
  const before = shown();
  window.timed = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
    const look = () => shown() && shown() !== before
      ? setTimeout(() => done(performance.now() - timeStamp))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }, { capture: true, once: true }));
}"""
ROUND_TRIP = """async () => {
  const start = performance.now();
  await fetch("/healthz");
  return performance.now() - start;
}"""


def measure(stage: Stage) -> Iterator[Figure]:
    with reviewers_page(stage.small, "painter") as (page, address):
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        conditions = {"offline": False, "latency": LATENCY, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", conditions)
        page.goto(address, wait_until="networkidle")
        if page.evaluate(ROUND_TRIP) < 0.95 * LATENCY:
            raise RuntimeError("the browser did not delay its requests")
        times = []
        for press in range(PRESSES):
            if page.locator("#desk .task-break").count():
                page.keyboard.press("Space")
            page.evaluate(TIME_NEXT_PRESS)
            page.keyboard.press(str(press % 3))
            times.append(page.evaluate("window.timed"))
            page.wait_for_timeout(BETWEEN)
    slow = quantiles(times, n=20)[-1]
    source = f"p95 {slow:.0f} ms, median {median(times):.0f} ms"
    yield Figure(f"key to paint, p95 / {LATENCY} ms round trip", slow / LATENCY, "<", 0.5, source)
