package io.sluice.tck;

import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A row that a query gave. Each cell is a {@link Number}, or else its text in a case file. */
record Row(List<Object> cells) {
  private static final BigDecimal TOLERANCE = new BigDecimal("1e-9");
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?([eE][-+]?\\d{1,4})?");

  static Row read(ResultSet rows) throws SQLException {
    List<Object> cells = new ArrayList<>();
    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
      Object value = rows.getObject(column);
      if (value == null) {
        cells.add("NULL");
      } else if (value instanceof Number) {
        cells.add(value);
      } else if (value instanceof Timestamp timestamp) {
        cells.add(timestamp.getTime());
      } else if (value instanceof byte[] bytes) {
        cells.add(HexFormat.of().formatHex(bytes));
      } else {
        // An expected line cannot tell a bar in a text from one between cells.
        cells.addAll(split(rows.getString(column)));
      }
    }
    return new Row(cells);
  }

  boolean matches(String line) {
    List<String> expected = split(line);
    return expected.size() == cells.size()
        && IntStream.range(0, cells.size())
            .allMatch(index -> matches(expected.get(index), cells.get(index)));
  }

  @Override
  public String toString() {
    return cells.stream().map(Object::toString).collect(Collectors.joining("|"));
  }

  private static boolean matches(String expected, Object actual) {
    String text = actual.toString();
    if (!(actual instanceof Number)
        || !NUMBER.matcher(expected).matches()
        || !NUMBER.matcher(text).matches()) {
      return expected.equals(text);
    }
    BigDecimal wanted = new BigDecimal(expected);
    boolean exact = WHOLE.matcher(expected).matches() || WHOLE.matcher(text).matches();
    BigDecimal allowed = exact ? BigDecimal.ZERO : wanted.abs().multiply(TOLERANCE);
    return wanted.subtract(new BigDecimal(text)).abs().compareTo(allowed) <= 0;
  }

  private static List<String> split(String line) {
    return List.of(line.split("\\|", -1));
  }
}
