package io.sluice.benchmarks.remote;

import io.sluice.benchmarks.engine.EventBlock;
import io.sluice.benchmarks.engine.EventGenerator;
import io.sluice.benchmarks.harness.Checksum;
import io.sluice.benchmarks.json.Messages;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;

/** The first messages of the line {@code json}, and the rows that they hold. */
final class Readings {
  static final String COLUMNS = "device STRING, ts DATETIME, temp FLOAT";

  private final List<byte[]> payloads;

  Readings(int count) {
    payloads = Stream.generate(Messages.narrow()).flatMap(List::stream).limit(count).toList();
  }

  List<byte[]> payloads() {
    return payloads;
  }

  /** Reads a row for each message, and throws unless they are right. */
  void read(ResultSet rows, IntConsumer onRow) throws SQLException {
    Checksum checksum = new Checksum();
    for (int number = 0; number < payloads.size() && rows.next(); number++) {
      onRow.accept(number);
      checksum
          .add(number)
          .add(rows.getString(1))
          .add(rows.getLong(2))
          .add(rows.getDouble(3))
          .endRow();
    }
    checksum.require(reference());
  }

  private Checksum reference() {
    Checksum checksum = new Checksum();
    EventGenerator generator = new EventGenerator();
    for (int number = 0; number < payloads.size(); ) {
      EventBlock events = generator.get();
      for (int index = 0; index < events.count && number < payloads.size(); index++) {
        checksum
            .add(number++)
            .add(events.device[index])
            .add(events.ts[index])
            .add(events.temp[index])
            .endRow();
      }
    }
    return checksum;
  }
}
