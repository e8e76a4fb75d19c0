package io.sluice.tck.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.process.Child;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Prints the figures of docs/console.md: {@code .ci/console -Dit.test=ConsoleSpeed}. */
class ConsoleSpeed {
  private static final Duration WARM_UP = Duration.ofSeconds(10);
  private static final Duration MEASURED = Duration.ofSeconds(30);

  private static final String WATCH =
      """
      window.seen = { frameGaps: [], keyToFrame: [], newestRowAge: [] };
      let last = performance.now();
      requestAnimationFrame(function frame() {
        const now = performance.now();
        seen.frameGaps.push(now - last);
        last = now;
        const time = document.querySelector('#rows-body tr:last-child td:last-child').textContent;
        seen.newestRowAge.push(Date.now() - Date.parse(time.replace(' ', 'T') + 'Z'));
        requestAnimationFrame(frame);
      });
      addEventListener('keydown', ({ timeStamp }) =>
        requestAnimationFrame(() => setTimeout(() => seen.keyToFrame.push(performance.now() - timeStamp))));
      """;

  private static final String REPORT =
      """
      return Object.entries(seen).map(([name, millis]) => {
        const at = (share) => millis.toSorted((a, b) => a - b)[Math.floor(share * (millis.length - 1))].toFixed(0);
        return `${name}: ${millis.length} samples, median ${at(0.5)} ms, 99th percentile ${at(0.99)} ms, most ${at(1)} ms`;
      }).join('\\n');
      """;

  @Test
  void typeWhileTenThousandRowsASecondArrive(@TempDir Path directory) throws Exception {
    try (Child server = Child.sluice(directory, "server --in-memory --port 0");
        Browser page = new Browser()) {
      page.open(server.awaitOutput("http://\\S+/"));
      page.run(Flood.STREAM + "; SELECT STREAM * FROM flood");
      page.awaitText("#result-state", "Live");
      try (Flood flood = new Flood(server.awaitJdbcUrl())) {
        Thread.sleep(WARM_UP.toMillis());
        page.script(WATCH);
        for (long end = System.nanoTime() + MEASURED.toNanos(); System.nanoTime() < end; ) {
          page.driver()
              .executeCdpCommand("Input.dispatchKeyEvent", Map.of("type", "keyDown", "text", "x"));
          Thread.sleep(200);
        }
        System.out.println(page.<String>script(REPORT));
        page.awaitText("#result-count", String.format(Locale.ROOT, "%,d rows", flood.stop()));
      }
      page.driver().executeCdpCommand("HeapProfiler.collectGarbage", Map.of());
      System.out.println(
          "Heap: " + page.driver().executeCdpCommand("Runtime.getHeapUsage", Map.of()));
      assertThat(page.faults()).isEmpty();
    }
  }
}
