package io.sluice.driver.protocol;

import io.sluice.driver.frame.FrameCodec;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.TypeCodec;
import io.sluice.driver.frame.WireReader;
import io.sluice.driver.frame.WireWriter;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Encodes replies. */
public final class ReplyCodec {
  private static final int PENDING = 0;
  private static final int FAILURE = 1;
  private static final int SHAPE = 2;
  private static final int COUNTS = 3;
  private static final int OPENED = 4;
  private static final int PAGE = 5;
  private static final int FORGOTTEN = 6;

  /** An opened result with what only a call that has a context is told. */
  private static final int OPENED_IN_CONTEXT = 7;

  private ReplyCodec() {}

  public static ByteBuffer encode(Reply reply) {
    WireWriter out = new WireWriter();
    if (reply instanceof Reply.Page page) {
      out.writeByte(PAGE);
      out.expect(FrameCodec.guessSize(page.frames()));
      writePage(out, page);
    } else if (reply instanceof Reply.Failure failure) {
      out.writeByte(FAILURE);
      writeFailure(out, failure);
    } else if (reply instanceof Reply.Forgotten forgotten) {
      out.writeByte(FORGOTTEN);
      writeFailure(out, forgotten.failure());
    } else if (reply instanceof Reply.Shape shape) {
      out.writeByte(SHAPE);
      out.writeList(shape.parameters(), type -> TypeCodec.write(out, type));
      TypeCodec.writeColumns(out, shape.columns());
      writeTables(out, shape.tables());
    } else if (reply instanceof Reply.Counts counts) {
      out.writeByte(COUNTS);
      out.writeList(counts.counts(), out::writeLong);
      out.writeList(counts.warnings(), out::writeString);
      out.writeBoolean(counts.inTransaction());
    } else if (reply instanceof Reply.Opened opened) {
      ResumePoint start = opened.start();
      if (start == null && !opened.inTransaction()) {
        out.writeByte(OPENED);
      } else {
        out.writeByte(OPENED_IN_CONTEXT);
        out.writeBoolean(start != null);
        if (start != null) {
          CallCodec.writePoint(out, start);
        }
        out.writeBoolean(opened.inTransaction());
      }
      TypeCodec.writeColumns(out, opened.columns());
      out.writeBoolean(opened.continuous());
      writeTables(out, opened.tables());
      // An older driver does not read so far, and fetches the page.
      Optional.ofNullable(opened.whole()).ifPresent(page -> writePage(out, page));
    } else {
      out.writeByte(PENDING);
    }
    return out.finish();
  }

  public static Reply decode(byte[] message) throws ProtocolException {
    WireReader in = new WireReader(message);
    int tag = in.readByte();
    return switch (tag) {
      case PAGE -> readPage(in);
      case FAILURE -> readFailure(in);
      case SHAPE ->
          new Reply.Shape(
              in.readList(() -> TypeCodec.read(in)), TypeCodec.readColumns(in), readTables(in));
      case COUNTS ->
          new Reply.Counts(
              in.readList(in::readLong),
              in.readList(in::readString),
              in.hasMore() && in.readBoolean());
      case OPENED -> readOpened(in, null, false);
      case OPENED_IN_CONTEXT ->
          readOpened(in, in.readBoolean() ? CallCodec.readPoint(in) : null, in.readBoolean());
      case FORGOTTEN -> new Reply.Forgotten(readFailure(in));
      case PENDING -> new Reply.Pending();
      default -> throw new ProtocolException("reply " + tag + " is unknown");
    };
  }

  private static Reply.Opened readOpened(
      WireReader in, @Nullable ResumePoint start, boolean inTransaction) throws ProtocolException {
    return new Reply.Opened(
        TypeCodec.readColumns(in),
        in.readBoolean(),
        readTables(in),
        in.hasMore() ? readPage(in) : null,
        start,
        inTransaction);
  }

  private static void writePage(WireWriter out, Reply.Page page) {
    TypeCodec.writeColumns(out, page.columns());
    out.writeList(page.frames(), frame -> FrameCodec.write(out, frame, page.columns()));
    out.writeBoolean(page.midUpdate());
    out.writeList(page.warnings(), out::writeString);
    out.writeLong(page.warningsLeftOut());
    out.writeBoolean(page.last());
    Reply.Failure failure = page.failure();
    out.writeBoolean(failure != null);
    if (failure != null) {
      writeFailure(out, failure);
    }
    if (page.position() != Reply.Page.NO_POSITION) {
      out.writeLong(page.position());
    }
  }

  private static Reply.Page readPage(WireReader in) throws ProtocolException {
    List<NamedType> columns = TypeCodec.readColumns(in);
    return new Reply.Page(
        columns,
        in.readList(() -> FrameCodec.read(in, columns)),
        in.readBoolean(),
        in.readList(in::readString),
        in.readLong(),
        in.readBoolean(),
        in.readBoolean() ? readFailure(in) : null,
        in.hasMore() ? in.readLong() : Reply.Page.NO_POSITION);
  }

  private static void writeTables(WireWriter out, List<TableName> tables) {
    out.writeList(
        tables,
        name -> {
          out.writeString(name.schema());
          out.writeString(name.table());
        });
  }

  private static List<TableName> readTables(WireReader in) throws ProtocolException {
    return in.readList(() -> new TableName(in.readString(), in.readString()));
  }

  private static void writeFailure(WireWriter out, Reply.Failure failure) {
    out.writeString(failure.sqlState());
    out.writeString(failure.message());
  }

  private static Reply.Failure readFailure(WireReader in) throws ProtocolException {
    return new Reply.Failure(in.readString(), in.readString());
  }
}
