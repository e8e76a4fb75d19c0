package io.sluice.driver.result;

import static java.util.Objects.requireNonNull;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.ColumnVector;
import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.value.GetterValues;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Reads values straight from a frame's arrays. One thread reads it, and any thread may close it.
 */
public final class FrameResultSet extends DerivedGetters {
  private static final ColumnVector[] NO_ROW = {};

  private final List<NamedType> columns;
  private final List<TableName> tables;
  private final ValueKind[] kinds;
  private final Map<String, Integer> positions = new HashMap<>();
  private final Map<String, Integer> positionsIgnoringCase =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final FrameSource source;
  private final ResultOwner owner;
  private final @Nullable Statement statement;

  private volatile boolean closed;
  private ColumnVector[] vectors = NO_ROW;

  /* By column number, the frame's array if it holds that type and no NULL: one test for a getter. */
  private final long[] @Nullable [] longs;
  private final double[] @Nullable [] doubles;
  private final @Nullable Object[] @Nullable [] strings;

  private @Nullable Frame peeked;
  private int row;
  private int frameEnd;
  private long rowsRead;
  private boolean afterLast;
  private boolean wasNull;
  private int fetchSize;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from leaving the loads out.
  private int prefetched;

  public FrameResultSet(
      List<NamedType> columns,
      List<TableName> tables,
      FrameSource source,
      ResultOwner owner,
      int fetchSize) {
    this.tables = tables;
    this.columns = columns;
    this.kinds = columns.stream().map(column -> column.type().kind()).toArray(ValueKind[]::new);
    this.source = source;
    this.owner = owner;
    this.fetchSize = fetchSize;
    this.statement = owner.statement();
    this.longs = new long[kinds.length + 1][];
    this.doubles = new double[kinds.length + 1][];
    this.strings = new Object[kinds.length + 1][];
    for (int i = 0; i < columns.size(); i++) {
      positions.putIfAbsent(columns.get(i).name(), i + 1);
      positionsIgnoringCase.putIfAbsent(columns.get(i).name(), i + 1);
    }
  }

  /** A result set of rows in the boxed form that {@link ValueKind} describes. */
  public static ResultSet of(
      List<NamedType> columns, List<? extends List<? extends @Nullable Object>> rows) {
    return ofFrames(columns, List.of(Frame.of(columns, rows)));
  }

  public static ResultSet ofFrames(List<NamedType> columns, List<Frame> all) {
    Queue<Frame> frames = new ArrayDeque<>(all);
    return new FrameResultSet(columns, List.of(), fetchSize -> frames.poll(), ResultOwner.NONE, 0);
  }

  @Override
  public boolean next() throws SQLException {
    checkOpen();
    source.checkNotStopped();
    if (row + 1 < frameEnd) {
      row++;
    } else if (!nextFrame()) {
      return false;
    }
    rowsRead++;
    return true;
  }

  @Override
  public void close() throws SQLException {
    if (!closed) {
      closed = true;
      source.close();
      owner.resultClosed(this);
    }
  }

  @Override
  public boolean isClosed() throws SQLException {
    return closed || (statement != null && statement.isClosed());
  }

  @Override
  public boolean wasNull() throws SQLException {
    checkOpen();
    return wasNull;
  }

  @Override
  public long getLong(int column) throws SQLException {
    long[] plain = isReadable(column) ? longs[column] : null;
    if (plain != null) {
      wasNull = false;
      return plain[row];
    }
    ColumnVector vector = vector(column);
    if (wasNull) {
      return 0;
    }
    return kinds[column - 1].isStoredAsLong()
        ? vector.longs()[row]
        : GetterValues.wholeNumber(boxed(column), type(column));
  }

  @Override
  public double getDouble(int column) throws SQLException {
    double[] plain = isReadable(column) ? doubles[column] : null;
    if (plain != null) {
      wasNull = false;
      return plain[row];
    }
    ColumnVector vector = vector(column);
    if (wasNull) {
      return 0;
    }
    ValueKind kind = kinds[column - 1];
    if (kind == ValueKind.FLOAT) {
      return vector.doubles()[row];
    }
    return kind.isStoredAsLong()
        ? (double) vector.longs()[row]
        : GetterValues.fraction(boxed(column), type(column));
  }

  @Override
  public boolean getBoolean(int column) throws SQLException {
    ColumnVector vector = vector(column);
    if (wasNull) {
      return false;
    }
    return kinds[column - 1].isStoredAsLong()
        ? vector.longs()[row] != 0
        : GetterValues.bool(boxed(column), type(column));
  }

  @Override
  public @Nullable String getString(int column) throws SQLException {
    @Nullable Object[] plain = isReadable(column) ? strings[column] : null;
    if (plain != null) {
      wasNull = false;
      return (String) plain[row];
    }
    ColumnVector vector = vector(column);
    if (wasNull) {
      return null;
    }
    return kinds[column - 1] == ValueKind.STRING
        ? (String) vector.objects()[row]
        : GetterValues.text(boxed(column), type(column));
  }

  @Override
  public @Nullable Timestamp getTimestamp(int column) throws SQLException {
    ColumnVector vector = vector(column);
    return kinds[column - 1] == ValueKind.DATETIME && !wasNull
        ? new Timestamp(vector.longs()[row])
        : getObject(column, Timestamp.class);
  }

  @Override
  public @Nullable Object getObject(int column) throws SQLException {
    return JdbcObjects.natural(vector(column).box(row, kinds[column - 1]), type(column));
  }

  @Override
  public <T> @Nullable T getObject(int column, Class<T> wanted) throws SQLException {
    Object value = vector(column).box(row, kinds[column - 1]);
    return value == null
        ? null
        : JdbcObjects.as(value, type(column), Arguments.present(wanted, "The class"));
  }

  @Override
  public int findColumn(String label) throws SQLException {
    checkOpen();
    Integer position = positions.get(Arguments.present(label, "The column's label"));
    if (position == null) {
      position = positionsIgnoringCase.get(label);
    }
    if (position == null) {
      throw SqlState.COLUMN_NOT_FOUND.exception(
          "The result has no column '%s'. It has %s"
              .formatted(label, columns.stream().map(NamedType::name).toList()));
    }
    return position;
  }

  @Override
  public ResultSetMetaData getMetaData() throws SQLException {
    checkOpen();
    return new ResultColumns(columns, tables);
  }

  @Override
  public @Nullable SQLWarning getWarnings() throws SQLException {
    checkOpen();
    return source.warnings(row + 1 < frameEnd);
  }

  @Override
  public void clearWarnings() throws SQLException {
    checkOpen();
    source.clearWarnings();
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    checkOpen();
    return statement;
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    checkOpen();
    Arguments.checkNotNegative(rows, "The fetch size");
    fetchSize = rows;
  }

  @Override
  public int getFetchSize() throws SQLException {
    checkOpen();
    return fetchSize;
  }

  @Override
  public int getRow() throws SQLException {
    checkOpen();
    return afterLast ? 0 : (int) Math.min(rowsRead, Integer.MAX_VALUE);
  }

  /** False for a result with no rows, unless only waiting for a stream could tell. */
  @Override
  public boolean isBeforeFirst() throws SQLException {
    checkOpen();
    if (rowsRead > 0 || afterLast) {
      return false;
    }
    if (source.isContinuous()) {
      return true;
    }
    peeked = takeFrame();
    return peeked != null;
  }

  @Override
  public boolean isFirst() throws SQLException {
    return getRow() == 1;
  }

  @Override
  public boolean isAfterLast() throws SQLException {
    checkOpen();
    return rowsRead > 0 && afterLast;
  }

  private @Nullable Frame takeFrame() throws SQLException {
    Frame frame = peeked != null ? peeked : source.next(fetchSize);
    peeked = null;
    while (frame != null && frame.size() == 0) {
      frame = source.next(fetchSize);
    }
    return frame;
  }

  private boolean nextFrame() throws SQLException {
    vectors = NO_ROW;
    Arrays.fill(longs, null);
    Arrays.fill(doubles, null);
    Arrays.fill(strings, null);
    Frame frame = takeFrame();
    if (frame == null) {
      afterLast = true;
      return false;
    }
    vectors = frame.vectors().toArray(NO_ROW);
    row = frame.from();
    frameEnd = frame.to();
    for (int column = 1; column <= vectors.length; column++) {
      offerPlain(column, vectors[column - 1]);
    }
    return true;
  }

  private void offerPlain(int column, ColumnVector vector) {
    ValueKind kind = kinds[column - 1];
    if (vector.nulls() != null) {
      return;
    }
    if (kind.isStoredAsLong()) {
      longs[column] = vector.longs();
    } else if (kind == ValueKind.FLOAT) {
      doubles[column] = vector.doubles();
    } else if (kind == ValueKind.STRING) {
      strings[column] = vector.objects();
      prefetch(vector.objects());
    }
  }

  /** Strings from another thread are in no cache here, and in one loop the misses overlap. */
  private void prefetch(@Nullable Object[] texts) {
    int length = 0;
    for (int index = row; index < frameEnd; index++) {
      length += requireNonNull((String) texts[index]).length();
    }
    prefetched = length;
  }

  private boolean isReadable(int column) throws SQLException {
    return column > 0 && column < longs.length && !isClosed();
  }

  /** The column's vector. Notes whether its value in this row is NULL. */
  private ColumnVector vector(int column) throws SQLException {
    if (isClosed() || column < 1 || column > vectors.length) {
      checkOpen();
      Arguments.index(column, kinds.length, "column");
      throw SqlState.INVALID_CURSOR_STATE.exception(
          "The result set is not on a row. Read values only after next() has returned true");
    }
    ColumnVector vector = vectors[column - 1];
    wasNull = vector.isNull(row);
    return vector;
  }

  private Object boxed(int column) {
    return requireNonNull(vectors[column - 1].box(row, kinds[column - 1]));
  }

  private ValueType type(int column) {
    return columns.get(column - 1).type();
  }

  @Override
  void checkOpen() throws SQLException {
    if (isClosed()) {
      throw SqlState.OBJECT_CLOSED.exception("The result set is closed");
    }
  }
}
