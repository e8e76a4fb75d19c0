package io.sluice.engine.catalog;

import com.google.common.collect.Iterables;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.intake.TimedStream;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.convert.FieldPath;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.text.Spelling;
import io.sluice.core.text.Units;
import io.sluice.core.time.EventModel;
import io.sluice.core.time.LatePolicy;
import io.sluice.core.time.TimePolicy;
import io.sluice.core.time.TimeValues;
import io.sluice.engine.journal.Retention;
import io.sluice.planner.catalog.DerivedTime;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.catalog.StreamTime;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The keys of {@code CREATE STREAM} that the engine reads, rather than a source or a format. */
final class StreamKeys {
  private static final Option<String> KEY =
      Option.text("KEY", "Stored and shown; it has no effect on results.");
  private static final Option<Boolean> SHARED =
      Option.flag("SHARED", "Whether all queries read one source instance.").withDefault("false");
  private static final Option<String> TIMESTAMP =
      Option.text("TIMESTAMP", "The field that holds the event time.");
  private static final Option<Long> CTI_FREQUENCY =
      Option.number("CTI_FREQUENCY", 0, Long.MAX_VALUE, "Every how many events the CTI moves.")
          .withDefault("1");
  private static final Option<Duration> CTI_DELAY =
      Option.duration("CTI_DELAY", "How far the CTI stays behind the events.").withDefault("0s");
  private static final Option<LatePolicy> LATE_POLICY =
      Option.choice("LATE_POLICY", LatePolicy.class, "What becomes of an event before the CTI.")
          .withDefault("pass");
  private static final Option<Long> MAX_FUTURE =
      durationOrOff("MAX_FUTURE", "How far ahead of the wall clock an event may be.")
          .withDefault("1d");

  private static final Option<Long> IDLE_TIMEOUT =
      durationOrOff("IDLE_TIMEOUT", "After how long with no event the CTI follows the wall clock.")
          .withDefault("off");
  private static final Option<EventModel> EVENT_MODEL =
      Option.choice("EVENT_MODEL", EventModel.class, "How long an event is alive.")
          .withDefault("point");
  private static final Option<String> END_TIMESTAMP =
      Option.text("END_TIMESTAMP", "The field that holds an event's end.");

  private static final Option<Retention> RETAIN = retain("How much history is kept.");

  /** How long a live partition or input is waited for, unless IDLE_TIMEOUT says. */
  private static final long SILENCE_MILLIS = 10_000;

  /** They have no meaning on processing time. */
  private static final List<Option<?>> EVENT_TIME_KEYS =
      List.of(
          CTI_FREQUENCY,
          CTI_DELAY,
          LATE_POLICY,
          MAX_FUTURE,
          IDLE_TIMEOUT,
          EVENT_MODEL,
          END_TIMESTAMP);

  static final List<Option<?>> ALL =
      Stream.concat(Stream.of(KEY, SHARED, RETAIN, TIMESTAMP), EVENT_TIME_KEYS.stream()).toList();

  private static final List<Option<?>> OF_DERIVED =
      Stream.concat(
              Stream.of(TIMESTAMP, CTI_FREQUENCY, CTI_DELAY, LATE_POLICY, MAX_FUTURE, IDLE_TIMEOUT),
              TimeOptions.ALL.stream())
          .toList();

  private StreamKeys() {}

  static Option<Retention> retain(String description) {
    return Option.of(
            "RETAIN",
            "a positive number of events, or a positive duration such as '10m' or '1d'",
            Retention::parse,
            description)
        .visible();
  }

  /** The RETAIN among the keys of a statement that may not work. */
  static Optional<Retention> retainIn(List<Map.Entry<String, String>> keys) {
    return keys.stream()
        .filter(key -> RETAIN.isNamed(key.getKey()))
        .findFirst()
        .flatMap(key -> Retention.parse(key.getValue()));
  }

  /** The keys that are left to a source and a format. */
  static List<Map.Entry<String, String>> ofConnectors(List<Map.Entry<String, String>> options) {
    return options.stream()
        .filter(option -> ALL.stream().noneMatch(key -> key.isNamed(option.getKey())))
        .toList();
  }

  /** The time may be one of the {@code computed} columns, which the caller then adds. */
  static BaseStream apply(
      long id,
      String schema,
      String name,
      StreamBinding binding,
      List<String> computed,
      BaseStream.Origin origin) {
    Options options = binding.options();
    if (options.isGiven(RETAIN) && binding.declared().isHistorical()) {
      throw options.refuse(RETAIN, "a file is its own history, so leave the key out");
    }
    String timeField = timeField(TIMESTAMP, binding, computed).orElse(null);
    TimePolicy time = timeField == null ? processingTime(binding) : eventTime(binding);
    String endField = endField(binding, timeField, computed);
    return new BaseStream(
        id,
        StreamSchema.stream(
            schema,
            name,
            binding.columns(),
            binding.metadata(),
            new StreamTime(
                timeField,
                endField,
                time.eventModel(),
                binding.times().zone(),
                binding.toDatetime(1_000) == 1_000,
                binding.times())),
        TimedStream.forModel(binding, time, endField),
        time,
        options.get(SHARED),
        options.find(RETAIN),
        origin);
  }

  /**
   * A derived stream with the time that its keys give it.
   *
   * @param zone that of its input
   * @param live whether a source that it reads is
   */
  static StreamSchema applyToDerived(
      StreamSchema stream, List<Map.Entry<String, String>> keys, ZoneId zone, boolean live) {
    Options options = Options.of(keys, OF_DERIVED);
    if (!options.isGiven(TIMESTAMP)) {
      throw options.refuse(
          TIMESTAMP,
          "the keys of a derived stream give it a time of its own, so it needs TIMESTAMP='column'");
    }
    List<String> names = stream.columns().stream().map(Field::name).toList();
    int column = Iterables.indexOf(names, options.get(TIMESTAMP)::equalsIgnoreCase);
    if (column < 0) {
      throw options.refuse(
          TIMESTAMP, "it must name a column of the query, which has " + String.join(", ", names));
    }
    Field field = stream.columns().get(column);
    if (!TimeValues.canRead(field.type())) {
      throw options.refuse(
          TIMESTAMP,
          "it must name a DATETIME, a number or text, and " + field.name() + " is " + field.type());
    }
    Times given = TimeOptions.times(options);
    Times times =
        options.isGiven(TimeOptions.ZONE)
            ? given
            : new Times(given.pattern(), given.givenUnit(), zone);
    return stream.timedBy(
        column, new DerivedTime(eventTime(options, live, silence(options, live)), times));
  }

  private static @Nullable String endField(
      StreamBinding binding, @Nullable String timeField, List<String> computed) {
    Options options = binding.options();
    EventModel model = options.get(EVENT_MODEL);
    Optional<String> end = timeField(END_TIMESTAMP, binding, computed);
    if (model == EventModel.POINT && end.isPresent()) {
      throw options.refuse(
          END_TIMESTAMP, "a point has no end, so it needs EVENT_MODEL='interval' or 'edge'");
    }
    if (model != EventModel.POINT && end.isEmpty()) {
      throw options.refuse(
          EVENT_MODEL, "it needs END_TIMESTAMP='column', the field that holds the end");
    }
    if (end.isPresent() && end.get().equalsIgnoreCase(timeField)) {
      throw options.refuse(END_TIMESTAMP, "it must be another field than TIMESTAMP");
    }
    if (model == EventModel.EDGE && binding.isSchemaless()) {
      throw options.refuse(
          EVENT_MODEL,
          "edges are matched column by column, so the stream must declare its columns");
    }
    List<String> declared = binding.columns().stream().map(Field::name).toList();
    if (model == EventModel.EDGE
        && !(declared.contains(timeField) && declared.contains(end.get()))) {
      throw options.refuse(
          EVENT_MODEL,
          "edges are matched column by column, so TIMESTAMP and END_TIMESTAMP cannot be nested or"
              + " computed");
    }
    return end.orElse(null);
  }

  private static TimePolicy processingTime(StreamBinding binding) {
    Options options = binding.options();
    for (Option<?> key : EVENT_TIME_KEYS) {
      // A key that only repeats its default, or that of the first release, changes nothing.
      boolean repeats =
          key.equals(MAX_FUTURE) && options.get(MAX_FUTURE) == Duration.ofMinutes(1).toMillis();
      if (options.isGiven(key)
          && !repeats
          && !options.find(key).equals(Options.of(List.of(), ALL).find(key))) {
        throw options.refuse(
            key, "it applies to event time, so the stream needs TIMESTAMP='column' too");
      }
    }
    return binding.isLive()
        ? TimePolicy.liveProcessingTime(SILENCE_MILLIS)
        : TimePolicy.PROCESSING_TIME;
  }

  private static TimePolicy eventTime(StreamBinding binding) {
    boolean live = binding.isLive();
    return eventTime(
        binding.options(),
        live,
        binding.declared().isFinite() ? TimePolicy.OFF : silence(binding.options(), live));
  }

  private static TimePolicy eventTime(Options options, boolean live, long silence) {
    return new TimePolicy(
        true,
        options.get(CTI_FREQUENCY),
        options.get(CTI_DELAY).toMillis(),
        options.get(LATE_POLICY),
        live || options.isGiven(MAX_FUTURE) ? options.get(MAX_FUTURE) : TimePolicy.OFF,
        options.get(IDLE_TIMEOUT),
        options.get(EVENT_MODEL),
        live,
        silence);
  }

  private static long silence(Options options, boolean live) {
    if (options.get(CTI_FREQUENCY) == 0) {
      return TimePolicy.OFF;
    }
    return live && !options.isGiven(IDLE_TIMEOUT) ? SILENCE_MILLIS : options.get(IDLE_TIMEOUT);
  }

  /** The field that a key names, spelled as it is declared. */
  private static Optional<String> timeField(
      Option<String> key, StreamBinding binding, List<String> computed) {
    Options options = binding.options();
    Optional<String> named = options.find(key);
    Optional<String> formula =
        named.flatMap(name -> computed.stream().filter(name::equalsIgnoreCase).findFirst());
    if (named.isEmpty() || formula.isPresent() || binding.isSchemaless()) {
      return formula.or(() -> named);
    }
    FieldPath path =
        FieldPath.find(binding.columns(), named.get())
            .orElseThrow(
                () ->
                    noSuchColumn(
                        key,
                        options,
                        Stream.concat(
                                FieldPath.allNames(binding.columns()).stream(), computed.stream())
                            .toList()));
    TypeKind kind = path.type().kind();
    if (kind != TypeKind.DATETIME
        && !kind.isInteger()
        && !(kind == TypeKind.ANY && path.isNested())) {
      throw options.refuse(
          key,
          "it must name a DATETIME or BIGINT column, and " + path.name() + " is " + path.type());
    }
    return Optional.of(path.name());
  }

  private static SluiceException noSuchColumn(
      Option<String> key, Options options, List<String> names) {
    return options.refuse(
        key,
        "it must name a column; the nearest is "
            + Spelling.nearest(options.get(key), names).orElseThrow());
  }

  private static Option<Long> durationOrOff(String name, String description) {
    return Option.of(
        name,
        "'off' or a duration that is not negative, such as '30s'",
        text ->
            text.strip().equalsIgnoreCase("off")
                ? Optional.of(TimePolicy.OFF)
                : Units.DURATION.parse(text).stream()
                    .filter(millis -> millis >= 0)
                    .boxed()
                    .findFirst(),
        description);
  }
}
