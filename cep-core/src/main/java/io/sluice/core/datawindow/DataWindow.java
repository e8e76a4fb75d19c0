package io.sluice.core.datawindow;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.Keys;
import io.sluice.core.text.Units;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Which events a data window holds. Keys are column numbers, and NULL is a key like any other. */
public sealed interface DataWindow extends Serializable {
  /** The window as SQL spells it. */
  String explain(List<Field> input);

  /** Its kind and its sizes, for the description of saved state. */
  List<?> describe();

  /** The columns by whose values the window keeps its events apart. */
  default List<Integer> keys() {
    return List.of();
  }

  /** Whether it holds events back, to let them enter together. */
  default boolean batches() {
    return this instanceof LengthBatch
        || this instanceof TimeBatch
        || this instanceof TimeLengthBatch;
  }

  /** Whether events ever leave. */
  default boolean removes() {
    return true;
  }

  /**
   * The last {@code size} events of each key; eviction and entry are one update. With no keys this
   * is {@code length(n)} or {@code lastevent}, and with keys {@code groupwin(k)#length(n)} or, for
   * a size of 1, {@code unique(k)}.
   */
  record Length(long size, List<Integer> keys) implements DataWindow {
    public Length {
      requirePositive("length", size);
      keys = List.copyOf(keys);
    }

    @Override
    public List<?> describe() {
      return List.of("length", size);
    }

    @Override
    public String explain(List<Field> input) {
      if (keys.isEmpty()) {
        return size == 1 ? "lastevent" : "length(" + size + ")";
      }
      String names = Keys.names(input, keys);
      return size == 1 ? "unique" + names : "groupwin" + names + "#length(" + size + ")";
    }
  }

  /** The first event of each key. A repeated key is no update. */
  record FirstUnique(List<Integer> keys) implements DataWindow {
    public FirstUnique {
      keys = List.copyOf(keys);
    }

    @Override
    public boolean removes() {
      return false;
    }

    @Override
    public List<?> describe() {
      return List.of("firstunique");
    }

    @Override
    public String explain(List<Field> input) {
      return "firstunique" + Keys.names(input, keys);
    }
  }

  /** Every event. */
  record KeepAll() implements DataWindow {
    @Override
    public boolean removes() {
      return false;
    }

    @Override
    public List<?> describe() {
      return List.of("keepall");
    }

    @Override
    public String explain(List<Field> input) {
      return "keepall";
    }
  }

  /** Events enter {@code size} at a time, as the batch before them leaves. */
  record LengthBatch(long size) implements DataWindow {
    public LengthBatch {
      requirePositive("length_batch", size);
    }

    @Override
    public List<?> describe() {
      return List.of("length_batch", size);
    }

    @Override
    public String explain(List<Field> input) {
      return "length_batch(" + size + ")";
    }
  }

  /**
   * An event leaves {@code millis} after its start, before any event of that instant enters. Each
   * expiry time is an update of its own.
   */
  record Time(long millis) implements DataWindow {
    public Time {
      requirePositive("time", millis);
    }

    @Override
    public List<?> describe() {
      return List.of("time", millis);
    }

    @Override
    public String explain(List<Field> input) {
      return "time(" + Units.DURATION.format(millis) + ")";
    }
  }

  /**
   * Every {@code millis}, the events since the last boundary enter as the batch before them leaves.
   * An event on a boundary joins the next batch.
   *
   * @param reference one of the boundaries, in epoch milliseconds; if absent, the first event is
   */
  record TimeBatch(long millis, @Nullable Long reference) implements DataWindow {
    public TimeBatch {
      requirePositive("time_batch", millis);
    }

    @Override
    public List<?> describe() {
      return Arrays.asList("time_batch", millis, reference);
    }

    @Override
    public String explain(List<Field> input) {
      return "time_batch("
          + Units.DURATION.format(millis)
          + (reference == null ? ")" : ", " + reference + ")");
    }
  }

  /**
   * As {@link LengthBatch}, and also {@code millis} after the last release or, if idle, the first
   * event.
   */
  record TimeLengthBatch(long millis, long size) implements DataWindow {
    public TimeLengthBatch {
      requirePositive("time_length_batch", Math.min(millis, size));
    }

    @Override
    public List<?> describe() {
      return List.of("time_length_batch", millis, size);
    }

    @Override
    public String explain(List<Field> input) {
      return "time_length_batch(" + Units.DURATION.format(millis) + ", " + size + ")";
    }
  }

  /**
   * For each key, the events that all its rules hold. An event that any rule does not admit is no
   * update. Each rule then says by itself which events leave, and those leave all rules. If that is
   * the new event, it leaves after it has entered, in the same update.
   */
  record Intersection(List<RetentionRule> rules, List<Integer> keys, List<Previous> previous)
      implements DataWindow {
    public Intersection {
      rules = List.copyOf(rules);
      keys = List.copyOf(keys);
      previous = List.copyOf(previous);
    }

    public Intersection(List<RetentionRule> rules, List<Integer> keys) {
      this(rules, keys, List.of());
    }

    @Override
    public boolean batches() {
      return rules.stream().anyMatch(RetentionRule.Batched.class::isInstance);
    }

    @Override
    public boolean removes() {
      return !rules.stream().allMatch(RetentionRule.First.class::isInstance);
    }

    @Override
    public List<?> describe() {
      List<Object> parts = new ArrayList<>();
      parts.add("intersection");
      parts.add(rules.stream().map(RetentionRule::describe).toList());
      previous.forEach(each -> parts.add(List.of("prev", each.offset(), each.column())));
      return parts;
    }

    @Override
    public String explain(List<Field> input) {
      return (keys.isEmpty() ? "" : "groupwin" + Keys.names(input, keys) + "#")
          + (rules.isEmpty() ? "keepall" : "")
          + rules.stream().map(rule -> rule.explain(input)).collect(Collectors.joining("#"))
          + previous.stream()
              .map(
                  each ->
                      ", prev(%d, %s)".formatted(each.offset(), input.get(each.column()).name()))
              .collect(Collectors.joining());
    }
  }

  /**
   * Esper's {@code prev}. An event enters and leaves with another's value in a column, or NULL if
   * there is none: that of the event {@code offset} before it in its key's window or batch. Under a
   * {@link RetentionRule.Sorted} with no batch, it is the event {@code offset} after the first in
   * that order.
   */
  record Previous(int offset, int column) implements Serializable {}

  private static void requirePositive(String window, long size) {
    if (size <= 0) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "The size of a " + window + " window must be greater than 0, not " + size);
    }
  }
}
