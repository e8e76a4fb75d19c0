package io.sluice.connectors.format.delimited;

import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.SinkType;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes rows with the quoting of RFC 4180. NULL is an empty cell. */
final class DelimitedEncoder implements Encoder {
  /** Quoted whatever the delimiter is, since a reader may have to guess it. */
  private static final String SPECIAL = "\",;|\t\r\n\uFEFF";

  private final Dialect dialect;
  private final List<Field> columns;
  private final char delimiter;
  private final String header;

  DelimitedEncoder(FormatContext context) {
    dialect = Dialect.of(context);
    columns = context.declaredColumns();
    for (Field column : columns) {
      if (column.type().kind() == TypeKind.ARRAY || column.type().kind() == TypeKind.STRUCT) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "FORMAT='delimited' has no nested values, as the column %s has; select its parts, or use FORMAT='json'"
                .formatted(column));
      }
    }
    delimiter =
        dialect.delimiters().length() > 1
            ? delimiterOfFile(context.options().get(SinkType.DATASOURCE))
            : dialect.defaultDelimiter();
    header = line(List.copyOf(dialect.columns()));
  }

  @Override
  public byte[] encode(List<@Nullable Object> values) {
    List<@Nullable Object> plain = new ArrayList<>(values.size());
    for (Field column : columns) {
      plain.add(PlainValues.of(values.get(plain.size()), column.type()));
    }
    String row = line(plain);
    if (row.equals(header)) {
      // A reader would skip it as a repeated header.
      row =
          plain.stream()
              .map(name -> quote(spell(name)))
              .collect(Collectors.joining(String.valueOf(delimiter)));
    }
    boolean ownHeader = dialect.hasHeader() && !dialect.readsFiles();
    return (ownHeader ? header + "\n" + row : row).getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public String contentType() {
    return "text/csv; charset=utf-8";
  }

  @Override
  public Optional<byte[]> header() {
    return dialect.hasHeader()
        ? Optional.of(header.getBytes(StandardCharsets.UTF_8))
        : Optional.empty();
  }

  private String line(List<@Nullable Object> plain) {
    StringJoiner cells = new StringJoiner(String.valueOf(delimiter));
    for (Object value : plain) {
      String text = spell(value);
      cells.add(needsQuotes(text) ? quote(text) : text);
    }
    // With nothing but delimiters it would be skipped as a blank row.
    return cells.length() < plain.size() ? quote("") + cells : cells.toString();
  }

  private String spell(@Nullable Object plain) {
    if (plain == null) {
      return "";
    }
    if (plain instanceof Number) {
      return PlainValues.text(plain).replace('.', dialect.decimalSeparator().orElse('.'));
    }
    String text = PlainValues.text(plain);
    return dialect.escapesFormulas() ? Formulas.escape(text) : text;
  }

  private boolean needsQuotes(String text) {
    return text.chars().anyMatch(letter -> letter == delimiter || SPECIAL.indexOf(letter) >= 0)
        || text.strip().length() < text.length()
        || text.startsWith(Dialect.DELIMITER_LINE);
  }

  private static String quote(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }

  private static char delimiterOfFile(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.endsWith(".tsv") || lower.endsWith(".tab")) {
      return '\t';
    }
    return lower.endsWith(".psv") ? '|' : ',';
  }
}
