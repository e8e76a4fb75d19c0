package io.sluice.flink.cases;

import static io.sluice.tck.Patience.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.util.RawValue;
import io.sluice.planner.catalog.StreamSchema;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts INSERT and ADVANCE statements on tapes. An engine of its own works out their values. */
public final class Recorder implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern CREATE =
      Pattern.compile("(?is)CREATE STREAM (\\S+?)\\s*\\(.*TYPE='memory'.*");
  private static final Pattern SUBSCRIBE =
      Pattern.compile("(?is)(CREATE STREAM (?!.*(?:TYPE=|meta\\()).*)DATASOURCE='([^']+)'(.*)");
  private static final Pattern INSERT = Pattern.compile("(?is)INSERT INTO ([^\\s(]+).*");
  private static final Pattern ADD_COLUMN =
      Pattern.compile("(?is)ALTER STREAM (\\S+) ADD (?!.* AS ).*");
  private static final Pattern ADVANCE = Pattern.compile("(?is)ADVANCE STREAM (\\S+) TO (.*)");

  /** Time is for the job to judge. */
  private static final Pattern TIME_KEYS =
      Pattern.compile(
          "(?i),\\s*((END_)?TIMESTAMP|EVENT_MODEL|CTI_\\w+|LATE_POLICY|IDLE_TIMEOUT|MAX_FUTURE)=[^,)]+");

  private record Recording(Tape tape, ResultSet events) {}

  private final String id = UUID.randomUUID().toString();
  private final Connection connection = DriverManager.getConnection("jdbc:sluice:mem:" + id);
  private final Map<String, Recording> streams = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<Tape, Pattern> subscriptions = new LinkedHashMap<>();
  private Optional<Tape> lastWritten = Optional.empty();

  public Recorder() throws SQLException {}

  /** Gives what the gateway is to run in its place, if anything. */
  public Optional<String> take(String sql) throws SQLException, IOException {
    Matcher create = CREATE.matcher(sql);
    Matcher insert = INSERT.matcher(sql);
    Matcher advance = ADVANCE.matcher(sql);
    if (insert.matches()) {
      Recording stream = streams.get(insert.group(1));
      List<String> documents = new ArrayList<>();
      for (int left = update(sql); left > 0 && stream.events.next(); left--) {
        documents.add(document(stream.events));
      }
      inTurn(stream.tape).insert(documents);
      return Optional.empty();
    }
    Matcher add = ADD_COLUMN.matcher(sql);
    if (add.matches()) {
      update(sql);
      record(add.group(1), streams.get(add.group(1)).tape);
    }
    if (advance.matches()) {
      advance(inTurn(streams.get(advance.group(1)).tape), advance.group(2).strip());
      return Optional.empty();
    }
    String tape = UUID.randomUUID().toString();
    Matcher subscribe = SUBSCRIBE.matcher(sql);
    if (subscribe.matches()) {
      subscriptions.put(
          Tape.named(ReplayType.LIVE + tape),
          Pattern.compile(subscribe.group(2).replace("+", "[^/]*")));
      return Optional.of(
          "%sTYPE='replay', DATASOURCE='%s'%s"
              .formatted(subscribe.group(1), ReplayType.LIVE + tape, subscribe.group(3)));
    }
    if (!create.matches()) {
      return Optional.of(sql);
    }
    update(TIME_KEYS.matcher(withoutComputedColumns(sql)).replaceAll(""));
    record(create.group(1), Tape.named(tape));
    // A tape is its own history, as a file is.
    return Optional.of(
        sql.replaceAll(",\\s*RETAIN=[^,)]+", "")
            .replace("TYPE='memory'", "TYPE='replay', DATASOURCE='" + tape + "'"));
  }

  /** Puts MQTT messages on the tape of each stream that subscribes to the topic. */
  public void publish(String topic, List<String> payloads) {
    subscriptions.forEach(
        (tape, filter) -> {
          if (filter.matcher(topic).matches()) {
            inTurn(tape).insert(payloads);
          }
        });
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  /**
   * Ties go by arrival, and Flink reads its sources side by side. So the order of a case's
   * statements holds only if the jobs are done with one stream before another is written.
   */
  private Tape inTurn(Tape next) {
    lastWritten
        .filter(last -> !last.equals(next))
        .ifPresent(last -> await().alias("a checkpoint of each job").until(last::isProcessed));
    lastWritten = Optional.of(next);
    return next;
  }

  private void record(String stream, Tape tape) throws SQLException {
    streams.put(
        stream,
        new Recording(
            tape, connection.createStatement().executeQuery("SELECT STREAM * FROM " + stream)));
  }

  /** Those are for the job to compute. */
  private static String withoutComputedColumns(String create) {
    int start = create.indexOf('(') + 1;
    List<String> columns = new ArrayList<>();
    int end = start;
    for (int depth = 1, from = start; depth > 0; end++) {
      char next = create.charAt(end);
      depth += "([".indexOf(next) >= 0 ? 1 : ")]".indexOf(next) >= 0 ? -1 : 0;
      if (depth == 0 || (depth == 1 && next == ',')) {
        columns.add(create.substring(from, end));
        from = end + 1;
      }
    }
    columns.removeIf(column -> column.matches("(?is)\\s*\\w+ AS .*"));
    return create.substring(0, start) + String.join(",", columns) + create.substring(end - 1);
  }

  private int update(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      return statement.executeUpdate(sql);
    }
  }

  private void advance(Tape tape, String time) throws SQLException {
    if (time.equalsIgnoreCase("END")) {
      tape.end();
      return;
    }
    try (Statement statement = connection.createStatement();
        ResultSet value = statement.executeQuery("SELECT " + time)) {
      value.next();
      tape.advance(value.getObject(1) instanceof Timestamp at ? at.getTime() : value.getLong(1));
    }
  }

  private static String document(ResultSet event) throws SQLException, IOException {
    ResultSetMetaData columns = event.getMetaData();
    if (columns.getColumnLabel(1).equals(StreamSchema.DOCUMENT.name())) {
      return event.getString(1);
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int column = 1; column <= columns.getColumnCount(); column++) {
      Object value = event.getObject(column);
      if (value instanceof Timestamp time) {
        value = time.toInstant().toString();
      } else if (value != null
          && Set.of(Types.ARRAY, Types.STRUCT).contains(columns.getColumnType(column))) {
        value = new RawValue(event.getString(column));
      }
      fields.put(columns.getColumnLabel(column), value);
    }
    return JSON.writeValueAsString(fields);
  }
}
