package io.sluice.tck;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.eclipse.paho.client.mqttv3.MqttException;

/** Performs the blocks of one case, and holds the result sets that it opened. */
final class CaseRun implements AutoCloseable {
  private final Connection connection;
  private final CasePublisher publisher;
  private final Duration timeout;
  private final Duration moment;
  private final Map<String, OpenResult> results = new HashMap<>();

  CaseRun(Connection connection, CasePublisher publisher, Duration timeout, Duration moment) {
    this.connection = connection;
    this.publisher = publisher;
    this.timeout = timeout;
    this.moment = moment;
  }

  void perform(Block block) throws CaseFailure, InterruptedException {
    try {
      switch (block.kind()) {
        case OK -> execute(block);
        case ERROR -> expectError(block);
        case OPEN -> open(block);
        case EXPECT -> expectRows(block, result(block));
        case QUIET -> expectQuiet(block);
        case END -> expectEnd(block, result(block));
        case QUERY -> query(block);
        case PUBLISH -> publish(block);
      }
    } catch (SQLException | MqttException | RuntimeException e) {
      throw block.mismatch("success", e.toString());
    }
  }

  @Override
  public void close() throws SQLException {
    for (OpenResult result : results.values()) {
      result.close();
    }
  }

  private void execute(Block block) throws SQLException {
    try (Statement statement = timedStatement()) {
      statement.execute(block.sql());
    }
  }

  private void expectError(Block block) throws CaseFailure {
    String expected = "an error with the words " + block.arguments();
    try (Statement statement = timedStatement()) {
      if (statement.execute(block.sql())) {
        ResultSet rows = statement.getResultSet();
        while (rows.next()) {
          // A query may fail at any row.
        }
      }
    } catch (SQLException e) {
      String message = String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT);
      if (e instanceof SQLTimeoutException
          || !block.arguments().stream()
              .allMatch(word -> message.contains(word.toLowerCase(Locale.ROOT)))) {
        throw block.mismatch(expected, e.toString());
      }
      return;
    }
    throw block.mismatch(expected, "success");
  }

  private void open(Block block) throws SQLException, CaseFailure {
    if (results.containsKey(block.name())) {
      throw block.failure(block.name() + " is open already");
    }
    results.put(block.name(), new OpenResult(connection, block.sql()));
  }

  private void query(Block block) throws SQLException, CaseFailure, InterruptedException {
    try (OpenResult result = new OpenResult(connection, block.sql())) {
      expectRows(block, result);
      expectEnd(block, result);
    }
  }

  private void expectRows(Block block, OpenResult result) throws CaseFailure, InterruptedException {
    List<Integer> missing =
        new ArrayList<>(IntStream.range(block.firstRow(), block.body().size()).boxed().toList());
    while (!missing.isEmpty()) {
      OpenResult.Arrival arrival = result.await(timeout);
      List<Integer> candidates = block.hasOption() ? missing : missing.subList(0, 1);
      Optional<Integer> match =
          arrival instanceof OpenResult.Next next
              ? candidates.stream()
                  .filter(index -> next.row().matches(block.body().get(index)))
                  .findFirst()
              : Optional.empty();
      if (match.isEmpty()) {
        String others =
            candidates.size() == 1
                ? ""
                : " (or another of the %d rows still missing)".formatted(candidates.size());
        throw block.mismatchAt(
            missing.get(0), block.body().get(missing.get(0)) + others, arrival.describe());
      }
      missing.remove(match.get());
    }
  }

  private void expectQuiet(Block block) throws CaseFailure, InterruptedException {
    OpenResult.Arrival arrival = result(block).await(moment);
    if (!(arrival instanceof OpenResult.Silence)) {
      throw block.mismatch("an open result with no row", arrival.describe());
    }
  }

  private void expectEnd(Block block, OpenResult result) throws CaseFailure, InterruptedException {
    OpenResult.Arrival arrival = result.await(timeout);
    if (!(arrival instanceof OpenResult.End)) {
      throw block.mismatch(new OpenResult.End().describe(), arrival.describe());
    }
  }

  private void publish(Block block) throws MqttException {
    for (String line : block.body()) {
      publisher.publish(
          block.name(),
          block.hasOption()
              ? HexFormat.of().parseHex(line)
              : line.getBytes(StandardCharsets.UTF_8));
    }
  }

  private OpenResult result(Block block) throws CaseFailure {
    OpenResult result = results.get(block.name());
    if (result == null) {
      throw block.failure("no block has opened " + block.name());
    }
    return result;
  }

  private Statement timedStatement() throws SQLException {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout((int) Math.max(1, timeout.toSeconds()));
    return statement;
  }
}
