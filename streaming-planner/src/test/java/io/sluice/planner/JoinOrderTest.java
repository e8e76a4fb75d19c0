package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shapes of joins in a plain SELECT. The first scan is the one that is not held. */
class JoinOrderTest {
  private static final Planner PLANNER = new Planner(JoinOrderTest.class.getClassLoader(), 200);
  private static final List<Field> COLUMNS =
      Stream.of("id", "ref", "zone", "v").map(name -> new Field(name, DataType.BIGINT)).toList();
  private static final Map<String, Long> SIZES =
      Map.of(
          "lines", 600_000L, "orders", 150_000L, "buyers", 15_000L, "sellers", 1_000L, "zones", 25L,
          "kinds", 5L, "file", -1L);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          zones z JOIN lines l ON z.id = l.zone;                          lines zones
          kinds k JOIN zones z ON k.id = z.ref;                           kinds zones
          file f JOIN lines l ON f.id = l.ref;                            file lines
          orders o JOIN lines l ON o.id = l.ref WHERE l.v = 1 AND l.id = 2; orders lines
          lines l, orders o, sellers s WHERE l.ref = o.id AND l.v = s.id AND s.v = 1; lines sellers orders
          lines l, kinds k, orders o WHERE l.ref = o.id;                  lines orders kinds
          buyers b, orders o, lines l, sellers s, zones z WHERE b.id = o.ref AND o.id = l.ref AND l.v = s.id AND b.zone = s.zone AND s.zone = z.id AND s.v = 1; lines sellers orders buyers zones
          zones z JOIN kinds k ON z.v < k.v JOIN lines l ON l.v > k.id;   lines kinds zones
          zones z JOIN kinds k ON z.v < k.v JOIN lines l ON l.v > k.id AND l.zone IS NOT DISTINCT FROM z.id; lines zones kinds
          buyers b LEFT JOIN orders o ON b.id = o.ref;                    orders buyers
          (SELECT * FROM zones ORDER BY v) z JOIN lines l ON z.id = l.zone; zones lines
          """)
  void startsFromTheLargestAndKeepsResultsSmall(String from, String expected) {
    assertThat(plan(from).everyScan().map(scan -> scan.stream().name()))
        .containsExactly(expected.split(" ", -1));
  }

  @Test
  void takesTheCommonFactorOfAnOrAsAKey() {
    List<String> lines =
        plan("lines l, sellers s WHERE (s.id = l.ref AND s.v = 1 AND l.v < 5) OR (s.v = 2 AND s.id"
                + " = l.ref AND 9 / l.v > 1)")
            .explain();
    assertThat(lines)
        .anyMatch(line -> line.contains("on (ref) = (id)"))
        .anyMatch(line -> line.endsWith("reading only v in (1, 2)"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lines l LEFT JOIN orders o ON l.ref IS NOT DISTINCT FROM o.id",
        "lines l, orders o WHERE l.ref = o.id OR (o.id IS NULL AND l.ref IS NULL)",
        "lines l, orders o WHERE (l.ref + 1 = o.id AND l.v = 1) OR (o.v = 2 AND l.ref + 1 = o.id)",
        "orders o WHERE EXISTS (SELECT * FROM lines WHERE (v = 1 AND ref = o.id) OR (v = 2 AND ref"
            + " = o.id))"
      })
  void findsAKey(String from) {
    assertThat(plan(from).explain()).anyMatch(line -> line.matches(".*Join (INNER|LEFT) on .*"));
  }

  @Test
  void leavesAFactorBehindItsGuard() {
    assertThat(
            plan("lines l, sellers s WHERE (l.v <> 0 AND 9 / l.v = s.id) OR (l.v > 5 AND 9 / l.v ="
                    + " s.id)")
                .explain())
        .noneMatch(line -> line.contains("Compute") && line.contains("9 / v"));
  }

  private static Plan plan(String from) {
    return PLANNER.planFinite(
        ((Statement.Query) PLANNER.parse("SELECT COUNT(*) FROM " + from)).query(),
        List.of(),
        name ->
            StreamSchema.stream("public", name.get(0), COLUMNS, List.of(), StreamTime.PROCESSING),
        stream -> SIZES.get(stream.name()));
  }
}
