package io.sluice.tck.jdbc;

import static java.util.Map.entry;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TimeZone;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;

/** Arguments for any JDBC method: sensible ones first, then nulls and values out of range. */
final class SampleArguments {
  private static final int MOST_COLUMNS = 15;

  private SampleArguments() {}

  /**
   * Every pair of values for two parameters. With more, one is varied at a time.
   *
   * @param text what makes sense as a String to the object that is called
   */
  static List<Object[]> of(Method method, List<String> text) throws SQLException {
    List<List<?>> choices = new ArrayList<>();
    for (Class<?> type : method.getParameterTypes()) {
      choices.add(
          type == int.class
              ? numbers(choices.isEmpty())
              : values(type, method.getDeclaringClass(), text));
    }
    List<Object[]> calls = new ArrayList<>();
    if (choices.size() == 2) {
      for (Object first : choices.get(0)) {
        choices.get(1).forEach(second -> calls.add(new Object[] {first, second}));
      }
      return calls;
    }
    Object[] sensible = choices.stream().map(values -> (Object) values.get(0)).toArray();
    calls.add(sensible);
    for (int i = 0; i < sensible.length; i++) {
      for (Object value : choices.get(i).subList(1, choices.get(i).size())) {
        Object[] varied = sensible.clone();
        varied[i] = value;
        calls.add(varied);
      }
    }
    return calls;
  }

  /** A first parameter may be a column, so it takes the position of each. */
  private static List<Integer> numbers(boolean first) {
    return IntStream.concat(
            IntStream.rangeClosed(1, first ? MOST_COLUMNS : 3),
            IntStream.of(0, -1, Types.DATE, ResultSet.FETCH_FORWARD, Integer.MAX_VALUE))
        .boxed()
        .toList();
  }

  private static List<?> values(Class<?> type, Class<?> jdbcInterface, List<String> text)
      throws SQLException {
    Map<Class<?>, List<?>> known =
        Map.ofEntries(
            entry(boolean.class, List.of(true, false)),
            entry(byte.class, List.of((byte) 1, Byte.MIN_VALUE)),
            entry(short.class, List.of((short) 1, Short.MIN_VALUE)),
            entry(long.class, List.of(1L, 0L, -1L, Long.MAX_VALUE, Long.MIN_VALUE)),
            entry(float.class, List.of(1f, Float.NaN)),
            entry(double.class, List.of(1d, Double.NaN, Double.MAX_VALUE)),
            entry(String.class, Stream.concat(text.stream(), Stream.of("", "%\\", "[(")).toList()),
            entry(BigDecimal.class, List.of(BigDecimal.ONE, new BigDecimal("1e400"))),
            entry(byte[].class, List.of(new byte[] {1}, new byte[0])),
            entry(int[].class, List.of(new int[] {1}, new int[0])),
            entry(String[].class, List.<Object>of(new String[] {"TABLE"}, new String[] {null})),
            entry(
                Object[].class,
                List.<Object>of(
                    new Object[] {1, null}, new Object[] {1, "a"}, new Object[] {type})),
            entry(Date.class, List.of(new Date(0), new Date(Long.MAX_VALUE))),
            entry(Time.class, List.of(new Time(0), new Time(Long.MIN_VALUE))),
            entry(Timestamp.class, List.of(new Timestamp(0), new Timestamp(Long.MIN_VALUE))),
            entry(
                Calendar.class,
                List.of(Calendar.getInstance(TimeZone.getTimeZone("Asia/Kolkata")))),
            entry(InputStream.class, List.of(new ByteArrayInputStream(new byte[] {'1'}))),
            entry(Reader.class, List.of(new StringReader("1"))),
            entry(Blob.class, List.of(new SerialBlob(new byte[] {1}))),
            entry(Clob.class, List.of(new SerialClob(new char[] {'1'}))),
            entry(
                SQLType.class,
                List.of(JDBCType.BIGINT, JDBCType.DECIMAL, JDBCType.TIME, JDBCType.REF)),
            entry(Map.class, List.of(Map.of())),
            entry(Properties.class, List.of(new Properties())),
            entry(Executor.class, List.<Executor>of(Runnable::run)),
            entry(
                Object.class,
                List.of(
                    1, "x", Double.NaN, Instant.MAX, LocalDate.MIN, List.of(1), Map.of(), type)),
            entry(
                Class.class,
                List.of(
                    jdbcInterface,
                    String.class,
                    int.class,
                    void.class,
                    Date.class,
                    Time.class,
                    Timestamp.class,
                    LocalDateTime.class,
                    Object[].class)));
    List<Object> values = new ArrayList<>(known.getOrDefault(type, List.of()));
    if (!type.isPrimitive()) {
      values.add(null);
    }
    return values;
  }

  static String describe(Method method, Object[] arguments) {
    return method.getName() + Arrays.deepToString(arguments);
  }
}
