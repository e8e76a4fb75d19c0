package io.sluice.connectors.spi;

import io.sluice.core.convert.JsonText;
import io.sluice.core.convert.Names;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Text with places for a row's values, as in {@code alerts/{{.device}}}. It is the part of
 * eKuiper's templates that only names values. Immutable.
 */
public final class Template {
  private static final Pattern ACTION =
      Pattern.compile(
          "\\{\\{(?<trimsBefore>-\\s)?\\s*+(?:\"(?<literal>[^\"\\\\]*+)\"|(?<json>(?:json|toJson)\\s++)?"
              + "(?:(?<path>\\.[\\p{L}\\p{N}_.]*+)|index\\s++\\.\\s++\"(?<name>[^\"\\\\]++)\"))"
              + "\\s*?(?<trimsAfter>\\s-)?}}");

  /** With an empty path it is the whole row. */
  private record Place(List<String> path, boolean asJson) {}

  /**
   * What a row has for one place.
   *
   * @param plain has maps for STRUCTs, and {@code java.time} values for times
   * @param asJson whether the template asks for its JSON
   */
  public record Value(String name, @Nullable Object plain, boolean asJson) {
    /** NULL is empty. */
    public String text() {
      return asJson ? JsonText.of(plain) : plain == null ? "" : PlainValues.text(plain);
    }
  }

  private final Function<String, SluiceException> refusal;
  private final List<String> literals = new ArrayList<>();
  private final List<Place> places = new ArrayList<>();

  /** Parses text that the key gives, or refuses the definition. */
  public Template(Options options, Option<?> key, String text) {
    this.refusal = reason -> options.refuse(key, reason);
    StringBuilder literal = new StringBuilder();
    Matcher action = ACTION.matcher(text);
    int at = 0;
    for (int open; (open = text.indexOf("{{", at)) >= 0; ) {
      if (!action.region(open, text.length()).lookingAt()
          || (action.group("path") != null && action.group("path").matches(".+\\.|.*\\.\\..*"))) {
        throw refusal.apply(
            "at character %d, a template can only name a value, as {{.column}}, {{.column.field}}, {{index . \"a column\"}} and {{json .column}} do; compute anything else in the query"
                .formatted(open + 1));
      }
      String before = text.substring(at, open);
      literal.append(action.group("trimsBefore") == null ? before : before.stripTrailing());
      if (action.group("literal") != null) {
        literal.append(action.group("literal"));
      } else {
        literals.add(literal.toString());
        literal.setLength(0);
        places.add(new Place(pathOf(action), action.group("json") != null));
      }
      at = action.end();
      if (action.group("trimsAfter") != null) {
        at = text.length() - text.substring(at).stripLeading().length();
      }
    }
    literals.add(literal.append(text, at, text.length()).toString());
  }

  /** A template that says where a row goes. An error has no row, so it could go nowhere. */
  public static Template ofAddress(Options options, Option<?> key, String text) {
    Template template = new Template(options, key, text);
    if (!template.isConstant() && options.get(SinkType.SEND_ERROR)) {
      throw options.refuse(
          SinkType.SEND_ERROR,
          "an error has no values for the template in %s; write sys.errors to a sink of its own instead"
              .formatted(key.name()));
    }
    return template;
  }

  /** Writes each character that is not safe as the bytes of its UTF-8, as in {@code %2F}. */
  public static String percentEncode(String text, IntPredicate safe) {
    StringBuilder encoded = new StringBuilder();
    for (int at = 0; at < text.length(); ) {
      int letter = text.codePointAt(at);
      at += Character.charCount(letter);
      if (letter != '%' && safe.test(letter)) {
        encoded.appendCodePoint(letter);
      } else {
        for (byte part : Character.toString(letter).getBytes(StandardCharsets.UTF_8)) {
          encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(part));
        }
      }
    }
    return encoded.toString();
  }

  public boolean isConstant() {
    return places.isEmpty();
  }

  /** The text before, between and after the places. */
  public List<String> literals() {
    return List.copyOf(literals);
  }

  /** The text with one value in every place, by which a definition can be checked. */
  public String sample(String value) {
    return String.join(value, literals);
  }

  /** Whether it is a single {@code {{json ...}}}. */
  public boolean isOnlyJson() {
    return places.size() == 1 && places.get(0).asJson && sample("").isBlank();
  }

  /** Whether it reads only the columns at these indexes. */
  public boolean readsOnly(List<Integer> indexes, List<Field> columns) {
    return places.stream()
        .allMatch(
            place ->
                !place.path.isEmpty() && indexes.contains(indexOf(place.path.get(0), columns)));
  }

  /**
   * Gives each row's address, or throws for a row that has NULL in it. Refuses a query that lacks a
   * column.
   *
   * @param escape makes a value harmless for its place, or throws a {@link SluiceException}
   */
  public Function<List<@Nullable Object>, String> addresses(
      List<Field> columns, UnaryOperator<String> escape) {
    return bind(
        columns,
        (place, value) -> {
          if (value.plain == null) {
            throw new SluiceException(
                ErrorCode.INVALID_VALUE,
                "Its %s is NULL, and the sink's template needs that to address it"
                    .formatted(value.name));
          }
          return escape.apply(value.text());
        });
  }

  /**
   * Gives each row's text. Refuses a query that lacks a column.
   *
   * @param spelling gives the escaped text of a value for the place with that index
   */
  public Function<List<@Nullable Object>, String> bind(
      List<Field> columns, BiFunction<Integer, Value, String> spelling) {
    if (isConstant()) {
      return row -> literals.get(0);
    }
    List<Function<List<@Nullable Object>, Value>> readers =
        places.stream().map(place -> reader(place, columns)).toList();
    return row -> {
      StringBuilder text = new StringBuilder(literals.get(0));
      for (int place = 0; place < readers.size(); place++) {
        text.append(spelling.apply(place, readers.get(place).apply(row)))
            .append(literals.get(place + 1));
      }
      return text.toString();
    };
  }

  private static List<String> pathOf(Matcher action) {
    String path = action.group("path");
    if (path == null) {
      return List.of(action.group("name"));
    }
    return path.equals(".") ? List.of() : List.of(path.substring(1).split("\\.", -1));
  }

  private Function<List<@Nullable Object>, Value> reader(Place place, List<Field> columns) {
    if (place.path.isEmpty()) {
      return row -> new Value("row", PlainValues.byName(row, columns), place.asJson);
    }
    int column = indexOf(place.path.get(0), columns);
    DataType type = columns.get(column).type();
    List<String> members = place.path.subList(1, place.path.size());
    DataType inner = type;
    for (String member : members) {
      if (inner.kind() == TypeKind.STRUCT) {
        inner = inner.fields().get(indexOf(member, inner.fields())).type();
      } else if (inner.kind() != TypeKind.ANY) {
        throw refusal.apply("its template names the field %s of a %s".formatted(member, inner));
      }
    }
    String name = String.join(".", place.path);
    return row -> {
      Object value = PlainValues.of(row.get(column), type);
      for (String member : members) {
        value = value instanceof Map<?, ?> object ? Names.member(object, member) : null;
      }
      return new Value(name, value, place.asJson);
    };
  }

  private int indexOf(String name, List<Field> fields) {
    List<String> names = fields.stream().map(Field::name).toList();
    int index = names.stream().map(Names::fold).toList().indexOf(Names.fold(name));
    if (index < 0) {
      throw refusal.apply(
          "its template names %s, and the query has only %s"
              .formatted(name, String.join(", ", names)));
    }
    return index;
  }
}
