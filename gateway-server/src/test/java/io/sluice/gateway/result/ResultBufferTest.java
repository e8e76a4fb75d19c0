package io.sluice.gateway.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.engine.settings.Settings;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResultBufferTest {
  @Test
  void warningsBeyondTheRoomAreCountedAndAFetchCanBeRepeated() {
    ResultBuffer buffer = new ResultBuffer(Settings.DEFAULTS);
    IntStream.range(0, 250).forEach(i -> buffer.warn("w" + i));

    Reply.Page first = warningsFrom(buffer, 0);
    assertThat(first.warnings()).hasSize(100).startsWith("w0");
    assertThat(first.warningsLeftOut()).isEqualTo(150);
    assertThat(warningsFrom(buffer, 0)).isEqualTo(first);

    assertThat(warningsFrom(buffer, 100).warnings()).isEmpty();
    buffer.warn("later");
    assertThat(warningsFrom(buffer, 100).warnings()).containsExactly("later");
  }

  @Test
  void theEndOfAnUpdateIsNewsEvenWithoutRows() {
    ResultBuffer buffer = new ResultBuffer(Settings.DEFAULTS);
    buffer.rows(new Batch(new Rows(1, List.of()), new long[1]).withEndsMidUpdate(true));
    Reply.Page first =
        (Reply.Page) buffer.fetch(new Request.Fetch(0, 9, 0), 0, Runnable::run).join();
    assertThat(first.midUpdate()).isTrue();

    Request.Fetch rest = new Request.Fetch(1, 9, 0, true);
    CompletableFuture<Reply> waiting = buffer.fetch(rest, 60_000, Runnable::run);
    assertThat(waiting).isNotDone();
    buffer.rows(new Batch(new Rows(0, List.of()), new long[0]));
    for (CompletableFuture<Reply> reply :
        List.of(waiting, buffer.fetch(rest, 60_000, Runnable::run))) {
      assertThat(reply).isCompletedWithValueMatching(page -> !((Reply.Page) page).midUpdate());
    }
  }

  private static Reply.Page warningsFrom(ResultBuffer buffer, long offset) {
    return (Reply.Page) buffer.fetch(new Request.Fetch(0, 0, offset), 0, Runnable::run).join();
  }
}
