package io.sluice.planner;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import io.sluice.planner.plan.Pipeline;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.runtime.KeyTest;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which filters tell a shared stream what events they have no use for. */
class KeyTestsTest {
  private static final List<Field> COLUMNS =
      List.of(
          new Field("k", DataType.STRING),
          new Field("v", DataType.BIGINT),
          new Field("n", DataType.INTEGER),
          new Field("x", DataType.FLOAT));

  private final Planner planner = new Planner(getClass().getClassLoader(), 200);

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      textBlock =
          """
          s WHERE k = 'a';                                          k=[a]
          s WHERE 'a ' = k AND 1 / v > 0;                           k=[a ]
          s WHERE k = ?;                                            k=[bound]
          s WHERE v = 5;                                            v=[5]
          s WHERE n = 5000000000;                                   n=[5000000000]
          s WHERE k IN ('a', 'bb') AND (v = -1 OR v = 2);           k=[a, bb] v=[-1, 2]
          s WHERE x > 1.5 AND v IS NOT NULL AND k = 'a';            k=[a]
          s(k = 'a')#length(5);                                     k=[a]
          s WHERE k = 'a' GROUP BY TUMBLE(rowtime, INTERVAL '1' SECOND); k=[a]
          TABLE(TUMBLE(TABLE s, DESCRIPTOR(rowtime), INTERVAL '1' SECOND)) WHERE k = 'a' GROUP BY window_start, window_end; k=[a]
          loose WHERE k = 'a' AND v = 1;                            k=[a]
          loose WHERE v IN (1, 2);                                  v=[1, 2]
          loose WHERE k = ?;                                        k=[bound]
          s WHERE 1 / v > 0 AND k = 'a';                            ""
          s WHERE k = 'a' OR v = 1;                                 ""
          s WHERE k = 'a' OR k IS NULL;                             ""
          s WHERE k <> 'a';                                         ""
          s WHERE k = 1;                                            ""
          s WHERE x = 1;                                            ""
          s WHERE v = 1.5;                                          ""
          s WHERE CAST(v AS INT) = 1;                               ""
          s#length(5) WHERE k = 'a';                                ""
          s(k = 'a')#length(1) a JOIN s(k = 'b')#length(1) b ON a.v = b.v; ""
          loose WHERE v > 1 AND k = 'a';                            ""
          loose WHERE k = 'a' OR k = 1;                             ""
          """)
  void findsTheKeys(String from, String expected) {
    Plan plan =
        planner.plan(
            ((Statement.Query) planner.parse("SELECT STREAM COUNT(*) FROM " + from)).query(),
            from.contains("?") ? List.of(new Constant(DataType.STRING, "bound")) : List.of(),
            name ->
                StreamSchema.stream(
                    "public",
                    name.get(0),
                    name.contains("s") ? COLUMNS : List.of(),
                    List.of(),
                    StreamTime.PROCESSING));

    StringJoiner found = new StringJoiner(" ");
    for (Pipeline.Input input : new Pipeline(plan.root(), new Host(), Receiver.NOBODY).inputs()) {
      for (KeyTest test : input.keyTests()) {
        found.add(
            input.scan().columns().get(test.column()).label() + "=" + new TreeSet<>(test.keys()));
      }
    }
    assertThat(found).hasToString(expected);
  }

  private static final class Host implements OperatorContext {
    @Override
    public void rowError(String reason, Supplier<String> row) {}

    @Override
    public void checkAlive() {}

    @Override
    public long maxWindowsPerEvent() {
      return 1;
    }
  }
}
