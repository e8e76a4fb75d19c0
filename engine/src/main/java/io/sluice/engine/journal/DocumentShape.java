package io.sluice.engine.journal;

import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.Maps;
import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.segment.SegmentScan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the documents of a segment hold. Its first columns are their values, and then the templates.
 *
 * @param members the top-level ones, in the order in which they came
 * @param complete whether no document has another
 */
public record DocumentShape(List<Member> members, boolean complete) {
  /** What {@link #place} gives for a field that is not simply a column. */
  public static final int COMPOSITE = -2;

  /** In a column of keys, with its number added: a member that the object has. */
  static final char FIRST_KEY = 'A';

  /**
   * One name, as it is spelled.
   *
   * @param place the column of its scalar values, or {@link SegmentScan#ABSENT}
   * @param keysPlace the column that lists the members of its objects, or {@link
   *     SegmentScan#ABSENT}
   * @param exact whether those columns and its members' have all that a decoder would make of it
   * @param types of its values, but for null
   */
  public record Member(
      String name,
      int place,
      int keysPlace,
      List<Member> members,
      boolean exact,
      Set<DataType> types) {
    Column read(IntFunction<Column> stored, int size) {
      Column scalars = place < 0 ? Column.ofNulls(DataType.ANY, size) : stored.apply(place);
      if (keysPlace < 0) {
        return scalars;
      }
      Column keys = stored.apply(keysPlace);
      List<Column> inner = members.stream().map(member -> member.read(stored, size)).toList();
      Map<String, Map<String, Integer>> indexes = new HashMap<>();
      ColumnBuilder values = new ColumnBuilder(DataType.ANY, size);
      for (int row = 0; row < size; row++) {
        if (keys.box(row, DataType.ANY) instanceof String present) {
          @Nullable Object[] own = new Object[present.length()];
          for (int key = 0; key < own.length; key++) {
            own[key] = inner.get(present.charAt(key) - FIRST_KEY).box(row, DataType.ANY);
          }
          values.setObject(
              row,
              Maps.transformValues(indexes.computeIfAbsent(present, this::index), key -> own[key]));
        } else {
          values.set(row, scalars.box(row, DataType.ANY));
        }
      }
      return values.build();
    }

    private Map<String, Integer> index(String present) {
      Map<String, Integer> index = new LinkedHashMap<>();
      present.chars().forEach(key -> index.put(members.get(key - FIRST_KEY).name, index.size()));
      return Collections.unmodifiableMap(index);
    }
  }

  static DocumentShape read(StateReader state) {
    return new DocumentShape(readMembers(state), state.readBoolean());
  }

  /** Where a query finds a field: a column, {@link SegmentScan#ABSENT} or {@link #COMPOSITE}. */
  public int place(String field) {
    return find(field).filter(member -> member.keysPlace < 0).map(Member::place).orElse(COMPOSITE);
  }

  /** Nothing if the field must be parsed from the documents. */
  public Optional<Member> find(String field) {
    String folded = Names.fold(Names.keyOf(field));
    List<Member> alike =
        members.stream().filter(member -> Names.fold(member.name).equals(folded)).toList();
    if (alike.isEmpty() && complete) {
      return Optional.of(
          new Member(field, SegmentScan.ABSENT, SegmentScan.ABSENT, List.of(), true, Set.of()));
    }
    // A column does not tell a null from a missing key.
    return alike.size() == 1 && alike.get(0).exact && !Names.isIfSent(field)
        ? Optional.of(alike.get(0))
        : Optional.empty();
  }

  /** The type of a value that begins with the token. */
  public static DataType typeOf(JsonToken value) {
    return switch (value) {
      case VALUE_NUMBER_INT -> DataType.BIGINT;
      case VALUE_NUMBER_FLOAT -> DataType.FLOAT;
      case VALUE_TRUE, VALUE_FALSE -> DataType.BOOLEAN;
      case VALUE_STRING -> DataType.STRING;
      default -> DataType.ANY;
    };
  }

  void write(StateWriter state) {
    write(members, state);
    state.writeBoolean(complete);
  }

  private static void write(List<Member> members, StateWriter state) {
    state.writeInt(members.size());
    for (Member member : members) {
      state.writeText(member.name);
      state.writeInt(member.place);
      state.writeInt(member.keysPlace);
      write(member.members, state);
      state.writeBoolean(member.exact);
      state.writeInt(member.types.size());
      member.types.forEach(state::writeType);
    }
  }

  private static List<Member> readMembers(StateReader state) {
    List<Member> members = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      Member member =
          new Member(
              state.readText(),
              state.readInt(),
              state.readInt(),
              readMembers(state),
              state.readBoolean(),
              new HashSet<>());
      for (int types = state.readInt(); types > 0; types--) {
        member.types.add(state.readType());
      }
      members.add(member);
    }
    return members;
  }
}
