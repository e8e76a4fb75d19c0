package io.sluice.engine.settings;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Each setting's name, default and description, declared once. {@code MAX_OPEN_QUERIES} is the flag
 * {@code --max-open-queries} and the property {@code maxOpenQueries}.
 */
public enum Setting {
  MQTT(Form.TEXT, null, "The broker of the default MQTT connection, as tcp://host:port."),
  CONFIG_DIR(Form.TEXT, null, "Holds users, mqtt_source.yaml, schemas/ and plugins/."),
  DATA_DIR(Form.TEXT, null, "Holds the catalog, journals and checkpoints."),
  FILES_DIR(Form.TEXT, null, "The only directory that file sources and sinks may use."),
  MAX_MESSAGE_SIZE(Form.SIZE, "16MiB", "The largest message that a source takes."),
  MAX_JSON_NESTING(Form.COUNT, "200", "The deepest nesting in a JSON message."),
  MAX_REQUEST_SIZE(Form.SIZE, "64MiB", "The largest HTTP request body."),
  MAX_SQL_SIZE(Form.SIZE, "1MiB", "The longest SQL text."),
  MAX_SQL_NESTING(Form.COUNT, "200", "The deepest nesting in SQL text."),
  MAX_UNREAD_RESULTS(Form.SIZE, "64MiB", "How far one reader may fall behind."),
  MAX_QUERY_STATE(
      Form.SIZE, percentOfHeap(25), "The state of one query; by default a quarter of the heap."),
  MAX_HISTORY_SIZE(
      Form.SIZE,
      percentOfHeap(12.5),
      "The history that all streams keep in memory; by default an eighth of the heap."),
  MAX_QUERY_MEMORY(
      Form.SIZE,
      percentOfHeap(55),
      "The state and unread results of all queries; by default 55 percent of the heap."),
  MAX_TRANSACTION_SIZE(
      Form.SIZE,
      percentOfHeap(4),
      "The changes that one transaction holds in the heap; by default 4 percent of it."),
  MAX_SPILL_SIZE(
      Form.SIZE, "32GiB", "What all plain SELECTs together keep on disk to sort, group or join."),
  MAX_STOPPED_BACKLOG(
      Form.COUNT, "100000000", "How many events a journal keeps for a view that has stopped."),
  MAX_WINDOWS_PER_EVENT(Form.COUNT, "100000", "How many windows one event may fall into."),
  MAX_PARTIAL_MATCHES(Form.COUNT, "100000", "How many partial matches a pattern has for one key."),
  MAX_OPEN_QUERIES(Form.COUNT, "10000", "How many queries may run at once."),
  MAX_SOURCE_INSTANCES(Form.COUNT, "500", "How many connections to sources may be open."),
  CHECKPOINT_INTERVAL(
      Form.DURATION, "10s", "How often views and standing queries save their state."),
  STALL_WARNING(Form.DURATION, "5s", "How long a window waits for a CTI before it warns."),
  LOCK_TIMEOUT(Form.DURATION, "10s", "How long a write to a table waits for another transaction."),
  CLIENT_LEASE(Form.DURATION, "60s", "How long the queries of a silent client are kept.");

  /** How a setting's value is written. */
  public enum Form {
    TEXT("text"),
    COUNT("a positive whole number"),
    SIZE("a positive size such as 512KiB or 64MiB"),
    DURATION("a positive duration such as 500ms or 30s");

    private final String requirement;

    Form(String requirement) {
      this.requirement = requirement;
    }

    String requirement() {
      return requirement;
    }
  }

  private final Form form;
  private final @Nullable String defaultValue;
  private final String description;

  Setting(Form form, @Nullable String defaultValue, String description) {
    this.form = form;
    this.defaultValue = defaultValue;
    this.description = description;
  }

  private static String percentOfHeap(double percent) {
    return ((long) (Runtime.getRuntime().maxMemory() * percent / 100) >> 20) + "MiB";
  }

  public Form form() {
    return form;
  }

  public Optional<String> defaultValue() {
    return Optional.ofNullable(defaultValue);
  }

  public String description() {
    return description;
  }

  public String flag() {
    return "--" + name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public String property() {
    return Pattern.compile("_(.)")
        .matcher(name().toLowerCase(Locale.ROOT))
        .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
  }
}
