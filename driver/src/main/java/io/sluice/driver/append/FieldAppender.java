package io.sluice.driver.append;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.ColumnVector;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.VectorBuilder;
import io.sluice.driver.protocol.Reply;
import io.sluice.driver.protocol.Request;
import io.sluice.driver.session.Session;
import io.sluice.driver.session.UnsentRows;
import io.sluice.driver.value.Coercion;
import io.sluice.jdbc.Appender;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes each value straight into its column's array. */
public final class FieldAppender implements Appender, UnsentRows.Buffer {
  private static final int MAX_ROWS = 8192;
  private static final long MAX_BYTES = 1 << 20;

  private final Session session;
  private final String stream;
  private final List<NamedType> columns;
  private final ValueKind[] kinds;
  private final VectorBuilder[] builders;
  private final int width;
  private final int capacity;

  /*
   * For each column the array that takes a value of this type as it is, or null. Two more, for a
   * full row and a closed appender, are always null, so that the common case needs a single test.
   */
  private final long[] @Nullable [] longs;
  private final double[] @Nullable [] doubles;
  private final @Nullable Object[] @Nullable [] strings;

  private int row;
  private int column;

  /** The number of rows at which the buffer is sent: its capacity, or fewer if they are large. */
  private int fullAt;

  /** What the bytes and nested values in the buffer hold, roughly. */
  private long objectBytes;

  /** How much of that, and of text in any one column, fills the buffer. */
  private final long byteShare;

  /** For each STRING column, the length of its buffered values together. */
  private final long[] textLengths;

  /** The rows that have left the buffer, written or not. */
  private long rowsSent;

  private boolean closed;

  /** The thread that finished the last row, while the buffer has any. */
  private @Nullable Thread filler;

  /** Whether another thread has rolled back the transaction of buffered rows. */
  private volatile boolean invalid;

  private FieldAppender(Session session, String stream, List<NamedType> columns) {
    this.session = session;
    this.stream = stream;
    this.columns = columns;
    this.kinds = columns.stream().map(named -> named.type().kind()).toArray(ValueKind[]::new);
    this.width = kinds.length;
    this.capacity =
        (int) Math.max(1, Math.min(MAX_ROWS, MAX_BYTES / Long.BYTES / Math.max(1, kinds.length)));
    this.builders =
        Stream.of(kinds)
            .map(kind -> new VectorBuilder(kind, capacity))
            .toArray(VectorBuilder[]::new);
    this.longs = new long[width + 2][];
    this.doubles = new double[width + 2][];
    this.strings = new Object[width + 2][];
    this.textLengths = new long[kinds.length];
    this.byteShare =
        MAX_BYTES / Math.max(1, Stream.of(kinds).filter(ValueKind.STRING::equals).count());
    this.fullAt = capacity;
    findArrays();
  }

  public static FieldAppender open(Session session, String stream) throws SQLException {
    Request request = new Request.DescribeAppend(Arguments.present(stream, "The stream's name"));
    return new FieldAppender(session, stream, session.call(request, Reply.Shape.class).columns());
  }

  @Override
  public Appender append(long value) throws SQLException {
    long[] values = longs[column];
    if (values == null) {
      return appendToOtherKind(value);
    }
    values[row] = value;
    column++;
    return this;
  }

  @Override
  public Appender append(double value) throws SQLException {
    double[] values = doubles[column];
    if (values == null) {
      return append((Object) value);
    }
    values[row] = value;
    column++;
    return this;
  }

  @Override
  public Appender append(boolean value) throws SQLException {
    if (nextKind() != ValueKind.BOOLEAN) {
      return append((Object) value);
    }
    builders[column++].setLong(row, value ? 1 : 0);
    return this;
  }

  @Override
  public Appender append(@Nullable String value) throws SQLException {
    @Nullable Object[] values = strings[column];
    if (values == null || value == null) {
      return append((Object) value);
    }
    countText(value);
    values[row] = value;
    column++;
    return this;
  }

  @Override
  public Appender append(@Nullable Object value) throws SQLException {
    ValueKind kind = nextKind();
    Object converted;
    try {
      converted = Coercion.to(columns.get(column).type(), value);
    } catch (SQLException e) {
      throw discardRow(
          String.valueOf(e.getSQLState()),
          "Column %s: %s".formatted(columns.get(column).name(), e.getMessage()));
    }
    if (kind == ValueKind.STRING && converted instanceof String text) {
      countText(text);
    } else if (!kind.isStoredAsLong() && kind != ValueKind.FLOAT) {
      objectBytes += sizeOf(converted);
      fullAt = objectBytes >= byteShare ? 0 : fullAt;
    }
    builders[column++].set(row, converted);
    return this;
  }

  @Override
  public Appender appendNull() throws SQLException {
    return append((Object) null);
  }

  @Override
  public void endRow() throws SQLException {
    if (column != width) {
      checkOpen();
      throw discardRow(
          SqlState.INVALID_VALUE.code(), "Column " + columns.get(column).name() + " has no value");
    }
    column = 0;
    if (++row >= fullAt) {
      send();
    } else if (!Thread.currentThread().equals(filler)) {
      filler = Thread.currentThread();
      session.unsent().filledBy(this, filler);
    }
  }

  @Override
  public void flush() throws SQLException {
    checkOpen();
    SQLException unfinished =
        column == 0
            ? null
            : discardRow(
                SqlState.INVALID_VALUE.code(), "The last row was not finished with endRow()");
    send();
    if (unfinished != null) {
      throw unfinished;
    }
  }

  @Override
  public void close() throws SQLException {
    if (!closed) {
      try {
        flush();
      } finally {
        closed = true;
        column = width + 1;
      }
    }
  }

  @Override
  public boolean isMidRow() {
    return column > 0;
  }

  @Override
  public void discard() {
    clearRow();
    var unused = take();
  }

  @Override
  public void invalidate() {
    invalid = true;
  }

  String stream() {
    return stream;
  }

  List<NamedType> columns() {
    return columns;
  }

  /** Forgets the unfinished row, and gives the exception that says why. */
  SQLException discardRow(String sqlState, String reason) {
    clearRow();
    return SqlState.exception(
        sqlState, "%s. The row was not appended to %s".formatted(reason, stream), null);
  }

  private void clearRow() {
    for (int index = 0; index < builders.length; index++) {
      @Nullable Object[] texts = strings[index];
      if (texts != null && texts[row] instanceof String text) {
        textLengths[index] -= text.length();
      }
      builders[index].clear(row);
    }
    column = closed ? column : 0;
  }

  private void countText(String text) {
    long length = textLengths[column] + text.length();
    textLengths[column] = length;
    if (length >= byteShare) {
      fullAt = 0;
    }
  }

  private Appender appendToOtherKind(long value) throws SQLException {
    ValueKind kind = nextKind();
    if (kind == ValueKind.INTEGER && value == (int) value) {
      builders[column++].setLong(row, value);
      return this;
    }
    return kind == ValueKind.FLOAT ? append((double) value) : append((Object) value);
  }

  private void findArrays() {
    for (int index = 0; index < width; index++) {
      ColumnVector filling = builders[index].filling();
      switch (kinds[index]) {
        case BIGINT, DATETIME -> longs[index] = filling.longs();
        case FLOAT -> doubles[index] = filling.doubles();
        case STRING -> strings[index] = filling.objects();
        default -> {}
      }
    }
  }

  private ValueKind nextKind() throws SQLException {
    checkOpen();
    if (column == width) {
      throw discardRow(
          SqlState.INVALID_VALUE.code(),
          "A row has " + width + " columns, so endRow() must come before another value");
    }
    return kinds[column];
  }

  /** Empties the buffer. */
  private Frame take() {
    int size = row;
    List<ColumnVector> vectors = new ArrayList<>(builders.length);
    for (int index = 0; index < builders.length; index++) {
      ColumnVector vector = builders[index].take(size);
      vectors.add(
          kinds[index] == ValueKind.STRING ? vector.withTextLength(textLengths[index]) : vector);
      textLengths[index] = 0;
    }
    findArrays();
    row = 0;
    objectBytes = 0;
    fullAt = capacity;
    rowsSent += size;
    filler = null;
    invalid = false;
    session.unsent().emptied(this);
    return new Frame(size, vectors);
  }

  private void send() throws SQLException {
    int size = row;
    if (size == 0) {
      return;
    }
    boolean rolledBack = invalid;
    Frame frame = take();
    boolean wasClosed = session.isClosed();
    try {
      if (rolledBack) {
        throw SqlState.NOT_COMMITTED.exception("Another thread rolled their transaction back");
      }
      session.call(new Request.Append(stream, columns, frame), Reply.Counts.class);
    } catch (SQLException e) {
      boolean unknown = !wasClosed && SqlState.leavesOutcomeOpen(e);
      throw SqlState.exception(
          String.valueOf(e.getSQLState()),
          "Rows %d to %d of this appender %s to %s: %s"
              .formatted(
                  rowsSent - size + 1,
                  rowsSent,
                  unknown ? "may or may not have been written" : "were not written",
                  stream,
                  e.getMessage()),
          e);
    }
  }

  private void checkOpen() throws SQLException {
    if (closed) {
      throw SqlState.OBJECT_CLOSED.exception("The appender is closed");
    }
  }

  private static long sizeOf(@Nullable Object value) {
    if (value instanceof List<?> members) {
      return Long.BYTES + members.stream().mapToLong(FieldAppender::sizeOf).sum();
    }
    if (value instanceof byte[] bytes) {
      return bytes.length;
    }
    return value instanceof String text ? text.length() : Long.BYTES;
  }
}
