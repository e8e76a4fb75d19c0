package io.sluice.engine.catalog;

import io.sluice.connectors.binding.FlinkConnection;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.core.operator.Operator;
import io.sluice.planner.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** The keys of {@code CREATE QUERY} and {@code RESUME QUERY}. */
final class QueryKeys {
  enum Engine {
    LOCAL,
    FLINK
  }

  static final Option<Engine> ENGINE =
      Option.choice("ENGINE", Engine.class, "Where the query runs.").withDefault("local");

  static final Option<Long> PARALLELISM =
      Option.number("PARALLELISM", 1, Operator.SHARDS, "On how many tasks each stage runs.")
          .withDefault("1")
          .visible();

  static final Option<String> SAVEPOINT =
      Option.text("SAVEPOINT", "A savepoint or checkpoint of the query to go on from.");

  private QueryKeys() {}

  static Options ofCreate(Statement.CreateQuery statement) {
    return checked(
        statement, statement.options(), List.of(ENGINE, FlinkConnection.CONF_KEY, PARALLELISM));
  }

  static Options ofResume(Statement.Create query, List<Map.Entry<String, String>> entries) {
    return checked(query, entries, List.of(PARALLELISM, SAVEPOINT));
  }

  static boolean runsOnCluster(Statement.Create statement) {
    if (statement instanceof Statement.Unparsed unparsed) {
      return unparsed.onCluster();
    }
    return statement instanceof Statement.CreateQuery query
        && Options.of(only(query, ENGINE::isNamed), List.of(ENGINE)).get(ENGINE) == Engine.FLINK;
  }

  static Statement.CreateQuery withParallelism(Statement.CreateQuery query, long parallelism) {
    List<Map.Entry<String, String>> options =
        new ArrayList<>(only(query, key -> !PARALLELISM.isNamed(key)));
    options.add(Map.entry(PARALLELISM.name(), String.valueOf(parallelism)));
    return query.withOptions(options);
  }

  private static List<Map.Entry<String, String>> only(
      Statement.CreateQuery query, Predicate<String> keys) {
    return query.options().stream().filter(option -> keys.test(option.getKey())).toList();
  }

  private static Options checked(
      Statement.Create query, List<Map.Entry<String, String>> entries, List<Option<?>> known) {
    Options options = Options.of(entries, known);
    for (Option<?> key : known) {
      if (!key.equals(ENGINE) && options.isGiven(key) && !runsOnCluster(query)) {
        throw options.refuse(key, "it applies to a query that is created with ENGINE='flink'");
      }
    }
    return options;
  }
}
