package io.sluice.planner.function;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.ScalarFunction;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import io.sluice.core.text.Spelling;
import io.sluice.planner.statistic.MergedObjects;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlOperator;

/** The functions of one engine by name: the built-in ones, and those of its plug-ins. */
public final class Functions {
  /** What other dialects call functions that are here under a name that is spelled far apart. */
  private static final Map<String, String> NAMES_ELSEWHERE =
      Map.of(
          "AVERAGE", "AVG",
          "MEAN", "AVG",
          "LEN", "LENGTH",
          "DATEDIFF", "TIMESTAMPDIFF",
          "DATEADD", "TIMESTAMPADD",
          "GETDATE", "NOW",
          "GROUP_CONCAT", "LISTAGG",
          "JSON_EXTRACT", "JSON_VALUE");

  private final Map<String, PluginOperator> plugins = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Map<String, AggregateOperator> aggregates =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private final Set<String> pluginNames = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * Adds the functions that the loader offers as services. They may take any name but those of
   * {@link BuiltInFunctions} and {@link BuiltInAggregates}, so a name that is added elsewhere
   * breaks no plug-in.
   */
  public Functions(ClassLoader loader) {
    aggregates.putAll(BuiltInAggregates.byName());
    for (ScalarFunction function : ServiceLoader.load(ScalarFunction.class, loader)) {
      plugins.put(newName(function.name(), function), new PluginOperator(function));
    }
    for (UserAggregate<?> function : ServiceLoader.load(UserAggregate.class, loader)) {
      aggregates.put(newName(function.name(), function), AggregateOperator.of(function));
      pluginNames.add(function.name());
    }
    pluginNames.addAll(plugins.keySet());
    if (!isPlugin(MergedObjects.MERGE_AGG.name())) {
      aggregates.put(MergedObjects.MERGE_AGG.name(), AggregateOperator.of(MergedObjects.MERGE_AGG));
    }
  }

  /** The operator of a function's name, unless only the arguments can tell. */
  public Optional<SqlOperator> resolve(String name) {
    return BuiltInFunctions.resolve(name)
        .or(() -> Optional.ofNullable(plugins.get(name)))
        .or(() -> ObjectFunction.named(name));
  }

  public Optional<AggregateOperator> aggregate(String name) {
    return Optional.ofNullable(aggregates.get(name));
  }

  public boolean isPlugin(String name) {
    return pluginNames.contains(name);
  }

  Map<String, AggregateOperator> aggregates() {
    return Collections.unmodifiableMap(aggregates);
  }

  List<ScalarFunction> plugins() {
    return plugins.values().stream().map(PluginOperator::function).toList();
  }

  /** Ends a message about an unknown function with a similar name, or else with where to look. */
  public String advice(String name) {
    Set<String> names = new TreeSet<>(BuiltInFunctions.scalarNames());
    names.addAll(plugins.keySet());
    names.addAll(aggregates.keySet());
    ObjectFunction.callable().forEach(function -> names.add(function.name()));
    Optional<String> equivalent = Equivalents.advice(name);
    if (equivalent.isPresent()) {
      return equivalent.get();
    }
    if (name.toUpperCase(Locale.ROOT).matches("PERCENTILE.*|MEDIAN")) {
      return "there is APPROX_PERCENTILE(value, fraction)";
    }
    return Optional.ofNullable(NAMES_ELSEWHERE.get(name.toUpperCase(Locale.ROOT)))
        .or(() -> Spelling.similar(name, names))
        .map(similar -> "did you mean " + similar + "?")
        .orElse("docs/sql.md lists those that there are");
  }

  private String newName(String name, Object function) {
    if (BuiltInFunctions.resolve(name).isPresent()
        || plugins.containsKey(name)
        || BuiltInFunctions.isBuiltIn(name)
        || aggregates.containsKey(name)) {
      throw new SluiceException(
          ErrorCode.OBJECT_EXISTS,
          "The plug-in %s defines the function %s, which exists already"
              .formatted(function.getClass().getName(), name));
    }
    return name;
  }
}
