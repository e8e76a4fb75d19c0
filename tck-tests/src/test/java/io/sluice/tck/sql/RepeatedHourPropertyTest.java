package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Local times around the end of summer time, against a naive reading of the rule. */
class RepeatedHourPropertyTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");
  private static final long CHANGE = Instant.parse("2024-10-27T01:00:00Z").toEpochMilli();
  private static final long MINUTE = 60_000;
  private static final String KEYS = "TYPE='memory', TIME_ZONE='Europe/Berlin', ";

  @Test
  void eachTimeIsTheNearerOneInBatchesOfAnySize() throws SQLException {
    for (int seed = 0; seed < 6; seed++) {
      Random random = new Random(seed);
      List<String> texts = new ArrayList<>();
      List<String> expected = new ArrayList<>();
      long latest = Long.MIN_VALUE;
      long now = CHANGE - random.nextInt(100) * MINUTE;
      for (int event = 0; event < 40; event++) {
        now += random.nextInt(3) * 5L * MINUTE;
        ZonedDateTime sent =
            Instant.ofEpochMilli(now - random.nextInt(8) * 5L * MINUTE).atZone(BERLIN);
        boolean hasOffset = random.nextInt(6) == 0;
        long time = hasOffset ? sent.toInstant().toEpochMilli() : nearer(sent, latest);
        texts.add(
            hasOffset ? sent.toOffsetDateTime().toString() : sent.toLocalDateTime().toString());
        expected.add(String.valueOf(time));
        latest = Math.max(latest, time);
      }
      try (Database db = new Database()) {
        db.run(
            "CREATE STREAM typed (ts DATETIME) WITH (" + KEYS + "TIMESTAMP='ts')",
            "CREATE STREAM nested (d STRUCT(n BIGINT, ts DATETIME)) WITH ("
                + KEYS
                + "TIMESTAMP='d.ts')",
            "CREATE STREAM loose () WITH (" + KEYS + "TIMESTAMP='d.ts')",
            "CREATE STREAM computed (t STRING, ts AS CAST(t AS DATETIME)) WITH ("
                + KEYS
                + "TIMESTAMP='ts')");
        insert(db, "typed", "('%s')", texts, random);
        insert(db, "nested", "(ROW(1, '%s'))", texts, random);
        insert(db, "loose", "('{\"d\":{\"ts\":\"%s\"}}')", texts, random);
        insert(db, "computed", "('%s')", texts, random);
        for (String read :
            List.of(
                "ts) FROM typed",
                "rowtime) FROM typed",
                "d.ts) FROM nested",
                "rowtime) FROM loose",
                "ts) FROM computed")) {
          assertThat(db.rows("SELECT UNIX_MILLIS(" + read))
              .as("seed %d, %s", seed, read)
              .isEqualTo(expected);
        }
      }
    }
  }

  private static long nearer(ZonedDateTime local, long latest) {
    long earlier = local.withEarlierOffsetAtOverlap().toInstant().toEpochMilli();
    long later = local.withLaterOffsetAtOverlap().toInstant().toEpochMilli();
    return latest != Long.MIN_VALUE && Math.abs(later - latest) <= Math.abs(earlier - latest)
        ? later
        : earlier;
  }

  private static void insert(
      Database db, String stream, String row, List<String> texts, Random random)
      throws SQLException {
    for (List<String> batch :
        Lists.partition(texts, 1 + random.nextInt(random.nextBoolean() ? 4 : 40))) {
      db.run(
          "INSERT INTO "
              + stream
              + " VALUES "
              + batch.stream().map(row::formatted).collect(Collectors.joining(", ")));
    }
  }
}
