package io.sluice.gateway.result;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.gateway.settings.Settings;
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

  private static Reply.Page warningsFrom(ResultBuffer buffer, long offset) {
    return (Reply.Page) buffer.fetch(new Request.Fetch(0, 0, offset), 0, Runnable::run).join();
  }
}
