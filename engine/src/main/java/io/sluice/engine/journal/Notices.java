package io.sluice.engine.journal;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.Lateness;
import io.sluice.core.time.RowNotice;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The stored form of the faults and the late rows of an arrival. */
final class Notices {

  private Notices() {}

  static void writeFaults(List<FieldFault> faults, StateWriter state) {
    state.writeInt(faults.size());
    for (FieldFault fault : faults) {
      state.writeInt(fault.row());
      state.writeValue(fault.path().stream().map(Integer::longValue).toList());
      state.writeText(fault.reason());
    }
  }

  static List<FieldFault> readFaults(StateReader state) {
    List<FieldFault> faults = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      faults.add(
          new FieldFault(
              state.readInt(),
              state.readList().stream().map(step -> ((Long) step).intValue()).toList(),
              state.readText()));
    }
    return faults;
  }

  /**
   * With jitter half of all rows are late, and nearly all as a CTI that follows the events would
   * make them. Only the others are written.
   */
  static void writeLate(List<RowNotice> late, long[] starts, int size, StateWriter state) {
    int next = 0;
    Expectation expectation = new Expectation();
    for (int row = 0; row < size && !late.isEmpty(); row++) {

      Supplier<String> actual = null;
      while (next < late.size() && late.get(next).row() == row) {
        actual = late.get(next++).explanation();
      }
      if (!Objects.equals(expectation.of(starts[row]), actual)) {
        state.writeInt(row);
        state.writeValue(
            actual instanceof Lateness known
                ? List.of(
                    starts[row] - known.time(),
                    known.cti() - known.time(),
                    known.delay(),
                    known.cause().name())
                : actual == null ? null : actual.get());
      }
      expectation.pass(starts[row], actual);
    }
    state.writeInt(-1);
  }

  static List<RowNotice> readLate(StateReader state, long[] starts, int size) {
    List<RowNotice> late = new ArrayList<>();
    Expectation expectation = new Expectation();
    int written = state.readInt();
    for (int row = written < 0 ? size : written; row < size; row++) {
      Supplier<String> actual = expectation.of(starts[row]);
      if (row == written) {
        actual = explanation(state.readValue(), starts[row]);
        written = state.readInt();
      }
      if (actual != null) {
        late.add(new RowNotice(row, actual));
      }
      expectation.pass(starts[row], actual);
    }
    return late;
  }

  private static @Nullable Supplier<String> explanation(@Nullable Object written, long start) {
    if (written instanceof List<?> parts) {
      long time = start - (Long) parts.get(0);
      return new Lateness(
          time,
          time + (Long) parts.get(1),
          (Long) parts.get(2),
          Lateness.Cause.valueOf((String) parts.get(3)));
    }
    return written == null ? null : written::toString;
  }

  /** A CTI that goes on from the last late row's, with its delay. */
  private static final class Expectation {
    private Lateness.@Nullable Cause cause;
    private long cti;
    private long ctiDelay;

    @Nullable Lateness of(long start) {
      return cause != null && start < cti
          ? new Lateness(start, cti, ctiDelay + cti - start, cause)
          : null;
    }

    void pass(long start, @Nullable Supplier<String> actual) {
      if (actual instanceof Lateness known) {
        cause = known.cause();
        cti = known.cti();
        ctiDelay = known.delay() - (known.cti() - known.time());
      } else if (start < cti) {
        cause = null;
      }
      cti = Math.max(cti, start - ctiDelay);
    }
  }
}
