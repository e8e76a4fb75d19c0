package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonToken;
import io.sluice.connectors.spi.RowWriter;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The members that a stream's events have had, and what followed each. Events mostly repeat the
 * names, order and spacing of earlier ones, and comparing that text costs far less than parsing it.
 */
final class ShapeCache {
  /** Messages choose the names, so only about this much is remembered. */
  private static final int MOST_BYTES = 128 << 10;

  private static final int BYTES_PER_MEMBER = 256;
  private static final int LARGEST_TEMPLATE = 4 << 10;

  /** Keeps the cost of tracing low where no template fits for long. */
  private static final int MISSES_PER_TRACE = 64;

  /** A name, and the member that is expected after it. */
  static final class Member {
    private final int field;
    private @Nullable Member next;

    /** From the end of this member to the end of the next. */
    private @Nullable MemberTemplate template;

    private int missesToTrace;

    private Member(int field) {
      this.field = field;
    }

    /** What {@link RowWriter#field} gives for the name. */
    int field() {
      return field;
    }
  }

  private final RowWriter writer;
  private final Map<String, Member> members = new HashMap<>();
  private final Member opening = new Member(RowWriter.UNREAD);
  private int room = MOST_BYTES;

  ShapeCache(RowWriter writer) {
    this.writer = writer;
  }

  /** As {@link #after}, from the start of an event. */
  @Nullable Member first(MessageParser parser) throws IOException {
    return after(opening, parser);
  }

  /**
   * Moves to the first token of the next value that a query reads; null at the end of the event.
   */
  @Nullable Member after(Member previous, MessageParser parser) throws IOException {
    Member member = previous;
    do {
      MemberTemplate template = member.template;
      member = template != null && parser.take(template) ? member.next : parse(member, parser);
    } while (member != null && member.field == RowWriter.UNREAD);
    return member;
  }

  private @Nullable Member parse(Member previous, MessageParser parser) throws IOException {
    int offset = parser.tokenEnd();
    String name = parser.nextFieldName();
    if (name == null) {
      return null;
    }
    JsonToken token = parser.nextToken();
    Member member = member(name);
    boolean traces = room > 0 && --previous.missesToTrace < 0;
    if (member.field != RowWriter.UNREAD) {
      if (traces) {
        expect(previous, member, token.isScalarValue() ? parser.traceUpToValue(offset) : null);
      }
    } else if (traces) {
      expect(previous, member, parser.skipTracing(offset, LARGEST_TEMPLATE));
    } else {
      parser.skipChildren();
    }
    return member;
  }

  private Member member(String name) {
    Member member = members.get(name);
    if (member == null) {
      member = new Member(writer.field(name));
      if (room > 0) {
        room -= BYTES_PER_MEMBER + name.length();
        members.put(name, member);
      }
    }
    return member;
  }

  private void expect(Member previous, Member next, @Nullable MemberTemplate template) {
    previous.missesToTrace = MISSES_PER_TRACE;
    if (template != null && template.bytes() <= LARGEST_TEMPLATE) {
      room += (previous.template == null ? 0 : previous.template.bytes()) - template.bytes();
      previous.next = next;
      previous.template = template;
    }
  }
}
