package io.sluice.engine.ingest;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Column;
import io.sluice.core.spi.DataType;
import io.sluice.planner.runtime.KeyTest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds, with one look-up for each event, which of a feed's subscriptions can have a use for it. It
 * holds those whose filter wants certain keys in a column. Guarded by the feed.
 */
final class KeyIndex {
  /** A look-up costs about as much as this many filters. */
  private static final int FEWEST_MEMBERS = 4;

  /** Rows of one batch, in ascending order. */
  static final class Picks {
    private static final int[] NONE = {};

    private int[] rows = NONE;
    private int count;

    /** Those that are not dropped, or null for none. It is empty afterwards. */
    int @Nullable [] take(BitSet dropped) {
      int[] taken = rows;
      int kept = 0;
      for (int index = 0; index < count; index++) {
        if (!dropped.get(taken[index])) {
          taken[kept++] = taken[index];
        }
      }
      rows = NONE;
      count = 0;
      return kept == 0 ? null : Arrays.copyOf(taken, kept);
    }

    private void add(int row) {
      if (count == rows.length) {
        rows = Arrays.copyOf(rows, Math.max(4, 2 * count));
      }
      rows[count++] = row;
    }
  }

  /** A column of the feed's layout, and the class of the keys that are looked for in it. */
  private record Place(int column, Class<?> keyClass) {
    static Place of(FeedSubscription subscription, KeyTest test) {
      return new Place(
          subscription.column(test.column()), test.keys().iterator().next().getClass());
    }
  }

  private static final class Table {
    private final Place place;
    private final Map<Object, List<Picks>> byKey = new HashMap<>();
    private final List<Picks> members = new ArrayList<>();

    Table(Place place) {
      this.place = place;
    }

    Picks add(Set<Object> keys) {
      Picks member = new Picks();
      members.add(member);
      keys.forEach(key -> byKey.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(member));
      return member;
    }

    void pick(Batch batch) {
      Column column = batch.column(place.column);
      for (int row = 0; row < batch.size(); row++) {
        Object value = column.box(row, DataType.ANY);
        if (value == null) {
          continue;
        }
        // Only the filter knows whether a schemaless value of another type is equal, or an error.
        List<Picks> takers = value.getClass() == place.keyClass ? byKey.get(value) : members;
        for (int index = 0; takers != null && index < takers.size(); index++) {
          takers.get(index).add(row);
        }
      }
    }
  }

  private final List<Table> tables = new ArrayList<>();

  /** Tells each subscription where it will find its rows, if it is held. */
  KeyIndex(List<FeedSubscription> subscriptions) {
    Map<Place, Set<Object>> wanted = new HashMap<>();
    for (FeedSubscription subscription : subscriptions) {
      subscription.useIndex(null);
      for (KeyTest test : subscription.input().keyTests()) {
        wanted
            .computeIfAbsent(Place.of(subscription, test), unused -> new HashSet<>())
            .addAll(test.keys());
      }
    }
    // Of a filter's tests, the one that tells the most keys apart is likely to let the least
    // through.
    Map<Place, Map<FeedSubscription, KeyTest>> chosen = new HashMap<>();
    for (FeedSubscription subscription : subscriptions) {
      subscription.input().keyTests().stream()
          .max(
              Comparator.comparingInt(
                  test -> requireNonNull(wanted.get(Place.of(subscription, test))).size()))
          .ifPresent(
              test ->
                  chosen
                      .computeIfAbsent(Place.of(subscription, test), unused -> new HashMap<>())
                      .put(subscription, test));
    }
    chosen.forEach(
        (place, members) -> {
          if (members.size() >= FEWEST_MEMBERS) {
            Table table = new Table(place);
            members.forEach((subscription, test) -> subscription.useIndex(table.add(test.keys())));
            tables.add(table);
          }
        });
  }

  /** Fills the picks of its subscriptions, which must all take them before the next batch. */
  void pick(Batch batch) {
    tables.forEach(table -> table.pick(batch));
  }
}
