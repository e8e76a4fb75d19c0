package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.planner.function.Equivalents;
import io.sluice.planner.function.FunctionDescriptions;
import io.sluice.planner.function.Functions;
import io.sluice.planner.statistic.Accumulation;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each function of eKuiper's manual exists, or its error says what to write. */
class EkuiperFunctionsTest {
  private static final String DOCUMENTED =
      """
      abs acc_avg acc_count acc_max acc_min acc_sum acos array_cardinality array_concat
      array_contains array_contains_any array_create array_distinct array_except array_flatten
      array_intersect array_join array_last_position array_map array_max array_min array_position
      array_remove array_shuffle array_sort array_union asin atan atan2 avg bitand bitnot bitor
      bitxor cardinality cast ceil ceiling changed_col changed_cols chr coalesce collect compress
      concat conv convert_tz cos cosh cot count crc32 cur_date cur_time current_date current_time
      current_timestamp date_calc date_diff day day_name day_of_month day_of_week day_of_year
      dec2hex decode decompress deduplicate degrees delay element_at encode endswith erase
      event_time exp extract floor format format_time from_days from_unix_time get_keyed_state
      had_changed hex2dec hour indexof isnull items json_path_exists json_path_query
      json_path_query_first keys kvpair_array_to_obj lag last_agg_hit_count last_agg_hit_time
      last_day last_hit_count last_hit_time last_value latest length ln local_time local_timestamp
      log lower lpad ltrim max md5 median merge_agg meta microsecond min minute mod month month_name
      mqtt newuuid now numbytes obj_to_kvpair_array object object_concat object_construct
      object_pick parse_json percentile percentile_disc pi pow power radians rand regexp_matches
      regexp_replace regexp_substring repeat reverse round row_number rpad rtrim rule_id rule_start
      second sequence sha1 sha256 sha384 sha512 sign sin sinh split_value sqrt startswith stddev
      stddevs substring sum tan tanh to_json to_seconds trim trunc tstamp unnest upper values var
      vars window_end window_start zip
      """;

  /** Their calls are syntax errors, whose advice ekuiper-advice.case checks. */
  private static final Set<String> SYNTAX = Set.of("extract", "unnest");

  /** They are the bounds of a window in GROUP BY, which no list of functions has. */
  private static final Set<String> BOUNDS = Set.of("window_start", "window_end");

  /** The stream that the suggested spellings read, by the names that they give the arguments. */
  private static final String EVENTS =
      "a ARRAY(BIGINT), b ARRAY(BIGINT), x BIGINT, n BIGINT, text STRING, part STRING, t DATETIME,"
          + " u DATETIME";

  /** A plug-in whose name Sluice has since given to a function of its own. */
  public static final class OwnToJson implements ScalarFunction {
    @Override
    public String name() {
      return "to_json";
    }

    @Override
    public List<DataType> parameterTypes() {
      return List.of(DataType.BIGINT);
    }

    @Override
    public DataType resultType() {
      return DataType.STRING;
    }

    @Override
    public Object apply(List<@Nullable Object> arguments) {
      return "own " + arguments.get(0);
    }
  }

  @Test
  void everyDocumentedNameExistsOrHasAdvice() {
    Set<String> existing = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    FunctionDescriptions.of(new Functions(getClass().getClassLoader()))
        .forEach(function -> existing.add(function.name()));
    Set<String> advised =
        Equivalents.all().stream().map(Equivalents.Entry::name).collect(Collectors.toSet());
    assertThat(DOCUMENTED.strip().split("\\s+"))
        .filteredOn(name -> !SYNTAX.contains(name) && !BOUNDS.contains(name))
        .filteredOn(name -> !existing.contains(name) && !advised.contains(name))
        .isEmpty();
  }

  @Test
  void theErrorGivesASpellingThatRuns() throws SQLException {
    try (Database database = new Database()) {
      database.run("CREATE STREAM s (%s) WITH (TYPE='memory', RETAIN='1h')".formatted(EVENTS));
      database.run("CREATE STREAM m () WITH (DATASOURCE='t')");
      Map<String, String> spellings = new LinkedHashMap<>();
      for (Equivalents.Entry entry : Equivalents.all()) {
        String sql = "SELECT STREAM 1 FROM s WHERE " + entry.call() + " IS NULL";
        assertThat(catchThrowable(() -> database.run(sql)))
            .hasMessageContainingAll(entry.spelling(), entry.remark());
        if (entry.spelling().startsWith("meta(")) {
          assertThat(database.rows("EXPLAIN SELECT STREAM %s FROM m".formatted(entry.spelling())))
              .isNotEmpty();
        } else if (!entry.spelling().isEmpty()) {
          spellings.put(entry.name(), entry.spelling());
        }
      }
      database.run(
          """
          INSERT INTO s VALUES (ARRAY[3, 1, NULL, 3, 5], ARRAY[5, 7], 3, 1, 'abcd', 'c',
                                '2024-03-05T14:07:09.123Z', '2024-03-08T00:00:00Z')
          """);
      Map<String, String> values = new HashMap<>();
      try (ResultSet row =
          database.query(
              "SELECT %s FROM s GROUP BY rowtime, a, b, x, n, text, part, t, u"
                  .formatted(String.join(", ", spellings.values())))) {
        assertThat(row.next()).isTrue();
        for (String name : spellings.keySet()) {
          values.put(name, row.getString(values.size() + 1));
        }
      }
      assertThat(values).doesNotContainValue(null).containsAllEntriesOf(knownAnswers());
    }
  }

  /** As eKuiper's manual defines them, for the spellings that are more than another name. */
  private static Map<String, String> knownAnswers() {
    return Map.ofEntries(
        Map.entry("array_cardinality", "4"),
        Map.entry("array_contains_any", "true"),
        Map.entry("array_last_position", "3"),
        Map.entry("array_union", "[3,1,null,5,7]"),
        Map.entry("day_name", "Tuesday"),
        Map.entry("element_at", "1"),
        Map.entry("format", "3.00"),
        Map.entry("hex2dec", "43981"),
        Map.entry("indexof", "2"),
        Map.entry("last_hit_count", "0"),
        Map.entry("microsecond", "123000"),
        Map.entry("month_name", "March"),
        Map.entry("numbytes", "4"),
        Map.entry("regexp_substring", "c"),
        Map.entry("split_value", "d"));
  }

  @Test
  void aPluginKeepsItsName(@TempDir Path config) throws IOException, SQLException {
    Path jar = Files.createDirectory(config.resolve("plugins")).resolve("own.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("META-INF/services/" + ScalarFunction.class.getName()));
      out.write(OwnToJson.class.getName().getBytes(StandardCharsets.UTF_8));
    }
    try (Database database = new Database(Map.of("configDir", config))) {
      assertThat(database.rows("SELECT to_json(1)")).containsExactly("own 1");
    }
  }

  @Test
  void viewsGoOnAfterARestart(@TempDir Path directory) throws SQLException {
    try (Database database = new Database(directory, Map.of())) {
      database.run(
          "CREATE STREAM r () WITH (TYPE='memory', TIMESTAMP='ts')",
          """
          CREATE MATERIALIZED VIEW changes AS
          SELECT changed_cols('', true, *), acc_sum(v, v > 1, v < 0) AS total FROM r
          """,
          "CREATE MATERIALIZED VIEW merged AS SELECT merge_agg(*) AS last FROM r",
          "INSERT INTO r (z, v, ts) VALUES (1, 2, 1000)",
          "ADVANCE STREAM r TO 1500");
      database.awaitRows("SELECT total FROM changes", "2.0");
    }
    try (Database database = new Database(directory, Map.of())) {
      database.run("INSERT INTO r (v, z, ts) VALUES (1, 1, 2000)", "ADVANCE STREAM r TO 2500");
      database.awaitRows("SELECT * FROM changes WHERE total > 2", "{\"v\":1,\"ts\":2000}|3.0");
      database.awaitRows("SELECT * FROM merged", "{\"z\":1,\"v\":1,\"ts\":2000}");
    }
  }

  @Test
  void accumulationsMergeAsIfTheirRowsWereAdded() {
    Random random = new Random(23);
    List<Accumulation> functions = List.of(Accumulation.values());
    for (int round = 0; round < 2000; round++) {
      Accumulation function = functions.get(round % functions.size());
      Accumulation.Span earlier = function.start(List.of());
      Accumulation.Span part = earlier;
      DoubleSummaryStatistics run = new DoubleSummaryStatistics();
      boolean open = false;
      for (int row = 0; row < 12; row++) {
        Double value = random.nextInt(4) == 0 ? null : Double.valueOf(random.nextInt(9) - 4);
        boolean begin = random.nextInt(3) == 0;
        boolean reset = random.nextInt(4) == 0;
        run = open ? run : new DoubleSummaryStatistics();
        if ((open || begin) && value != null) {
          run.accept(value);
        }
        open = (open || begin) && !reset;

        part = function.add(part, List.of(Collections.singletonList(value), begin, reset));
        Accumulation.Span all = function.merge(earlier, function.fromBytes(function.toBytes(part)));
        assertThat(((Number) function.result(all)).doubleValue()).isEqualTo(of(run, function));
        if (random.nextBoolean()) {
          earlier = all;
          part = function.start(List.of());
        }
      }
    }
  }

  private static double of(DoubleSummaryStatistics run, Accumulation function) {
    return run.getCount() == 0
        ? 0
        : switch (function) {
          case ACC_SUM -> run.getSum();
          case ACC_AVG -> run.getAverage();
          case ACC_COUNT -> (double) run.getCount();
          case ACC_MIN -> run.getMin();
          case ACC_MAX -> run.getMax();
        };
  }
}
