package io.sluice.driver.session;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.protocol.Reply;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The warnings of one result that the reader has not cleared. Safe for many threads. */
final class Warnings {
  private static final int MAX_KEPT = 1_000;
  private static final String WARNING_STATE = SqlState.WARNING.code();

  private final List<String> kept = new ArrayList<>();
  private long offset;
  private long leftOut;
  private long leftOutByGateway;
  private @Nullable SQLWarning chain;

  /** The number of warnings received. */
  synchronized long offset() {
    return offset;
  }

  /** Takes what is new in a page that was asked for from {@code pageOffset}. */
  synchronized void add(long pageOffset, Reply.Page page) {
    for (long i = offset - pageOffset; i < page.warnings().size(); i++) {
      if (kept.size() < MAX_KEPT) {
        kept.add(page.warnings().get((int) i));
      } else {
        leftOut++;
      }
      offset++;
      chain = null;
    }
    if (page.warningsLeftOut() > leftOutByGateway) {
      leftOut += page.warningsLeftOut() - leftOutByGateway;
      leftOutByGateway = page.warningsLeftOut();
      chain = null;
    }
  }

  synchronized @Nullable SQLWarning chain() {
    if (chain == null) {
      if (leftOut > 0) {
        chain =
            new SQLWarning(
                leftOut
                    + " more warnings were left out. Read and clear warnings more often to see them"
                    + " all",
                WARNING_STATE);
      }
      for (int i = kept.size() - 1; i >= 0; i--) {
        SQLWarning earlier = new SQLWarning(kept.get(i), WARNING_STATE);
        if (chain != null) {
          earlier.setNextWarning(chain);
        }
        chain = earlier;
      }
    }
    return chain;
  }

  synchronized void clear() {
    kept.clear();
    leftOut = 0;
    chain = null;
  }
}
