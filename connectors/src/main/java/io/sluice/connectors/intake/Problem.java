package io.sluice.connectors.intake;

import io.sluice.connectors.spi.Message;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An event or message that was left out, or may have been. The texts are made only if they are
 * shown.
 *
 * @param stream null if it cannot be traced to one stream
 */
public record Problem(
    Kind kind,
    @Nullable String stream,
    Supplier<String> reason,
    Supplier<@Nullable String> payload) {

  /** Why it was left out. */
  public enum Kind {
    REJECTED("Rejected message"),
    ROW_ERROR("Row error"),
    LATE("Late event dropped"),
    GAP("Possible gap");

    private final String title;

    Kind(String title) {
      this.title = title;
    }
  }

  /** Stands for those of a flood that are only counted. */
  public static Problem withheld(Kind kind, @Nullable String stream, long count) {
    return new Problem(kind, stream, () -> count + " more of this kind are not shown", () -> null);
  }

  public static Problem rejected(String stream, String reason, Message message) {
    return new Problem(
        Kind.REJECTED,
        stream,
        () -> reason,
        () -> Excerpts.of(message.payload(), Excerpts.ANY_EVENT, reason));
  }

  public String toWarning() {
    String shown = payload.get();
    return kind.title
        + (stream == null ? "" : " on " + stream)
        + ": "
        + reason.get()
        + (shown == null ? "" : " [" + shown + "]");
  }
}
