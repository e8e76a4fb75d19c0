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
 * @param lastArrival when its last event arrived, or else when it was first stored; 0 if unknown
 */
public record Head(
    LogPosition end,
    Map<String, String> offsets,
    LogPosition lastEnd,
    String identity,
    boolean silent,
    long lastArrival,
    Gaps gaps) {
  static final Head EMPTY =
      new Head(new LogPosition(0, 0), Map.of(), new LogPosition(0, 0), "", false);

  public Head(
      LogPosition end,
      Map<String, String> offsets,
      LogPosition lastEnd,
      String identity,
      boolean silent) {
    this(end, offsets, lastEnd, identity, silent, 0, Gaps.NONE);
  }

  /** Whether no event has come since the input ended. */
  public boolean ended() {
    return lastEnd.after() > 0 && lastEnd.event() == end.event();
  }

  Head after(Entry entry, Map<String, String> newOffsets) {
    return new Head(
        LogPosition.behind(entry),
        offsetsWith(newOffsets),
        entry.arrival().ends() ? LogPosition.behind(entry) : lastEnd,
        identity,
        entry.arrival().leavesSilent(silent),
        entry.arrival().size() > 0 ? entry.time() : lastArrival,
        gaps);
  }

  Head withoutOffsets() {
    return new Head(end, Map.of(), lastEnd, identity, silent, lastArrival, gaps);
  }

  Head storedAs(String newIdentity, long now) {
    return new Head(
        end, offsets, lastEnd, newIdentity, silent, lastArrival == 0 ? now : lastArrival, gaps);
  }

  Head with(RecordedGap gap) {
    return new Head(end, offsets, lastEnd, identity, silent, lastArrival, gaps.plus(gap));
  }

  Head with(Map<String, String> newOffsets) {
    return new Head(end, offsetsWith(newOffsets), lastEnd, identity, silent, lastArrival, gaps);
  }

  private Map<String, String> offsetsWith(Map<String, String> newOffsets) {
    Map<String, String> merged = offsets;
    if (!newOffsets.isEmpty()) {
      merged = new HashMap<>(offsets);
      merged.putAll(newOffsets);
    }
    return merged;
  }
}
