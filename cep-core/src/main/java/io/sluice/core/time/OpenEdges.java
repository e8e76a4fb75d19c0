package io.sluice.core.time;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The start edges that wait for their end edge. Of equal ones, the oldest is closed first. */
final class OpenEdges {
  private static final long BYTES_PER_EDGE = 160;

  /** A start edge, and whether every query has dropped it as late. */
  record Edge(long arrival, boolean dropped) {}

  /** Finds out what opening and closing some edges would meet, and changes nothing. */
  final class Trial {
    private final Map<ValueKey, Integer> changes = new HashMap<>();
    private long trialBytes = bytes;

    boolean open(ValueKey key) {
      if (trialBytes + bytesOf(key) > rules.maxBytes()) {
        return false;
      }
      trialBytes += bytesOf(key);
      changes.merge(key, 1, Integer::sum);
      return true;
    }

    boolean close(ValueKey key) {
      Deque<Edge> equal = edges.get(key);
      if ((equal == null ? 0 : equal.size()) + changes.getOrDefault(key, 0) == 0) {
        return false;
      }
      trialBytes -= bytesOf(key);
      changes.merge(key, -1, Integer::sum);
      return true;
    }
  }

  private final EdgeRules rules;
  private final Map<ValueKey, Deque<Edge>> edges = new HashMap<>();
  private long bytes;

  OpenEdges(EdgeRules rules) {
    this.rules = rules;
  }

  ValueKey keyOf(Rows rows, int row, long start) {
    List<@Nullable Object> values = new ArrayList<>(rules.identity().size() + 1);
    values.add(start);
    for (int column : rules.identity()) {
      values.add(rows.column(column).box(row, rules.fields().get(column).type()));
    }
    // An edge that was opened before a column was added ends with NULL in that column.
    while (values.get(values.size() - 1) == null) {
      values.remove(values.size() - 1);
    }
    return new ValueKey(values);
  }

  EdgeRules rules() {
    return rules;
  }

  Trial trial() {
    return new Trial();
  }

  void open(ValueKey key, Edge edge) {
    edges.computeIfAbsent(key, unused -> new ArrayDeque<>(1)).add(edge);
    bytes += bytesOf(key);
  }

  /** Closes an edge that a trial has found. */
  Edge close(ValueKey key) {
    Deque<Edge> equal = requireNonNull(edges.get(key));
    if (equal.size() == 1) {
      edges.remove(key);
    }
    bytes -= bytesOf(key);
    return equal.removeFirst();
  }

  long bytes() {
    return bytes;
  }

  long maxBytes() {
    return rules.maxBytes();
  }

  void write(StateWriter state) {
    edges.forEach(
        (key, equal) -> {
          for (Edge edge : equal) {
            state.writeBoolean(true);
            state.writeValue(key.value());
            state.writeLong(edge.arrival);
            state.writeBoolean(edge.dropped);
          }
        });
    state.writeBoolean(false);
  }

  void read(StateReader state) {
    while (state.readBoolean()) {
      open(new ValueKey(state.readValue()), new Edge(state.readLong(), state.readBoolean()));
    }
  }

  private static long bytesOf(ValueKey key) {
    return BYTES_PER_EDGE + ValueSizes.estimate(key.value());
  }
}
