package io.sluice.engine.journal;

import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.time.Lateness;
import io.sluice.core.time.RowNotice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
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
   * make them. Only the others are written. The expectation begins afresh with each page.
   */
  static void writeLate(
      List<RowNotice> late, long[] starts, int size, int pageRows, StateWriter state) {
    int next = 0;
    Expectation expectation = new Expectation();
    for (int row = 0; row < size && !late.isEmpty(); row++) {
      expectation = row % pageRows == 0 ? new Expectation() : expectation;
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

  /** The rows that were written, with what was said of each. */
  static NavigableMap<Integer, Optional<Object>> readSurprises(StateReader state) {
    NavigableMap<Integer, Optional<Object>> surprises = new TreeMap<>();
    for (int row; (row = state.readInt()) >= 0; ) {
      surprises.put(row, Optional.ofNullable(state.readValue()));
    }
    return surprises;
  }

  /** The late ones among rows from the first of a page on, numbered from that one. */
  static List<RowNotice> late(
      NavigableMap<Integer, Optional<Object>> surprises,
      int first,
      long[] starts,
      int size,
      int pageRows) {
    Map.Entry<Integer, Optional<Object>> written = surprises.ceilingEntry(first);
    List<RowNotice> late = new ArrayList<>();
    Expectation expectation = new Expectation();
    for (int row = written != null ? 0 : size; row < size; row++) {
      expectation = row % pageRows == 0 ? new Expectation() : expectation;
      Supplier<String> actual = expectation.of(starts[row]);
      if (written != null && written.getKey() == first + row) {
        actual = explanation(written.getValue().orElse(null), starts[row]);
        written = surprises.higherEntry(first + row);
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
