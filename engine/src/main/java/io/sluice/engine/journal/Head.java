package io.sluice.engine.journal;

import java.util.HashMap;
import java.util.Map;

/**
 * Where a log ends, and where its writers have come to.
 *
 * @param offsets for each partition of the source, and for each standing query that writes to the
 *     stream, what was last stored
 * @param lastEnd the place after the last entry that ended the input, or the log's beginning
 * @param identity the name by which sources know the log, new each time that it is stored
 * @param silent whether its entries have last said that the source is silent
 */
public record Head(
    LogPosition end,
    Map<String, String> offsets,
    LogPosition lastEnd,
    String identity,
    boolean silent) {
  static final Head EMPTY =
      new Head(new LogPosition(0, 0), Map.of(), new LogPosition(0, 0), "", false);

  /** Whether no event has come since the input ended. */
  public boolean ended() {
    return lastEnd.after() > 0 && lastEnd.event() == end.event();
  }

  Head after(Entry entry, Map<String, String> newOffsets) {
    Map<String, String> merged = offsets;
    if (!newOffsets.isEmpty()) {
      merged = new HashMap<>(offsets);
      merged.putAll(newOffsets);
    }
    return new Head(
        LogPosition.behind(entry),
        merged,
        entry.arrival().ends() ? LogPosition.behind(entry) : lastEnd,
        identity,
        entry.arrival().leavesSilent(silent));
  }
}
