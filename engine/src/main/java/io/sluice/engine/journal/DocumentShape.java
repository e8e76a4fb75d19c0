package io.sluice.engine.journal;

import com.fasterxml.jackson.core.JsonToken;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.segment.SegmentScan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What the documents of a segment hold. Its first columns are their values, and then the templates.
 *
 * @param members the top-level ones, in the order in which they came
 * @param complete whether no document has another
 */
public record DocumentShape(int valueColumns, List<Member> members, boolean complete) {
  /** What {@link #place} gives for a field that must be read from the documents. */
  public static final int IN_DOCUMENT = -2;

  /**
   * One name, as it is spelled.
   *
   * @param place the column that has its values as a query reads them, or {@link #IN_DOCUMENT}
   * @param types of its values, but for null
   */
  public record Member(String name, int place, Set<DataType> types) {}

  static DocumentShape read(StateReader state) {
    int valueColumns = state.readInt();
    List<Member> members = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      Member member = new Member(state.readText(), state.readInt(), new HashSet<>());
      for (int types = state.readInt(); types > 0; types--) {
        member.types.add(state.readType());
      }
      members.add(member);
    }
    return new DocumentShape(valueColumns, members, state.readBoolean());
  }

  /** Where a query finds a field: a column, {@link SegmentScan#ABSENT} or {@link #IN_DOCUMENT}. */
  public int place(String field) {
    String folded = Names.fold(field);
    List<Member> alike =
        members.stream().filter(member -> Names.fold(member.name).equals(folded)).toList();
    if (alike.isEmpty()) {
      return complete ? SegmentScan.ABSENT : IN_DOCUMENT;
    }
    return alike.size() == 1 ? alike.get(0).place : IN_DOCUMENT;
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
    state.writeInt(valueColumns);
    state.writeInt(members.size());
    for (Member member : members) {
      state.writeText(member.name);
      state.writeInt(member.place);
      state.writeInt(member.types.size());
      member.types.forEach(state::writeType);
    }
    state.writeBoolean(complete);
  }
}
