package io.sluice.engine.catalog;

import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.core.text.Spelling;
import io.sluice.planner.catalog.StreamSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Matches the values of an INSERT to the columns of a memory stream or a stored table. */
public final class TargetColumns {
  /** Takes a whole message, for a stream whose source is replaced. */
  public static final Field PAYLOAD = new Field("_payload", DataType.ANY);

  private static final String METADATA_PREFIX = "_meta_";

  private TargetColumns() {}

  /** What sets a field of metadata, for a stream whose source is replaced. */
  public static Field ofMetadata(Field metadata) {
    return new Field(METADATA_PREFIX + metadata.name(), metadata.type());
  }

  /** As {@link #of(List, StreamSchema)}, with what a source would give if INSERT replaces that. */
  public static List<Field> of(List<String> names, BaseStream stream) {
    StreamSchema schema = stream.schema();
    if (!stream.binding().isReplaced() || names.isEmpty()) {
      return of(names, schema);
    }
    List<Field> metadata = schema.metadata().stream().map(TargetColumns::ofMetadata).toList();
    for (String name : names) {
      if (Names.fold(name).startsWith(METADATA_PREFIX)
          && Stream.concat(metadata.stream(), schema.columns().stream())
              .noneMatch(known -> known.name().equalsIgnoreCase(name))) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY,
            "%s has no metadata for '%s'; an INSERT can set %s"
                .formatted(stream.name(), name, metadata.stream().map(Field::name).toList()));
      }
    }
    List<Field> targets =
        named(
            names,
            Stream.of(schema.storedColumns(), metadata, List.of(PAYLOAD))
                .flatMap(List::stream)
                .toList(),
            schema);
    if (targets.contains(PAYLOAD)
        && targets.stream().filter(target -> !metadata.contains(target)).count() > 1) {
      throw new SluiceException(
          ErrorCode.INVALID_QUERY,
          "_payload is the whole message, so the INSERT can name only metadata beside it");
    }
    return targets;
  }

  /** The named columns; with no names, all that are not computed. */
  public static List<Field> of(List<String> names, StreamSchema stream) {
    return names.isEmpty() ? stream.storedColumns() : named(names, stream.storedColumns(), stream);
  }

  private static List<Field> named(List<String> names, List<Field> known, StreamSchema stream) {
    List<Field> targets = new ArrayList<>();
    for (String name : names) {
      if (targets.stream().anyMatch(target -> target.name().equalsIgnoreCase(name))) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY, "The INSERT names the column '" + name + "' twice");
      }
      if (stream.computedColumn(name).isPresent()) {
        throw new SluiceException(
            ErrorCode.INVALID_QUERY,
            "The column '%s' of %s is computed, so an INSERT cannot set it; leave it out"
                .formatted(name, stream.name()));
      }
      targets.add(
          known.stream()
              .filter(column -> column.name().equalsIgnoreCase(name))
              .findFirst()
              .orElseGet(() -> undeclared(name, stream)));
    }
    return targets;
  }

  /** The column for each of a query's. A schemaless stream gets fields of the query's own names. */
  static List<Field> of(List<String> names, List<Field> given, StreamSchema stream) {
    List<Field> targets =
        of(
            names.isEmpty() && stream.isSchemaless()
                ? given.stream().map(Field::name).toList()
                : names,
            stream);
    if (targets.size() != given.size()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The query gives %d columns, but the INSERT into %s takes %d: %s"
              .formatted(
                  given.size(),
                  stream.name(),
                  targets.size(),
                  targets.stream().map(Field::name).collect(Collectors.joining(", "))));
    }
    for (int index = 0; index < targets.size(); index++) {
      if (!mayFit(given.get(index).type().kind(), targets.get(index).type().kind())) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The query's column %d, %s, would go to the column %s of %s; columns match by position, so reorder them, name them after INSERT INTO, or add a CAST"
                .formatted(index + 1, given.get(index), targets.get(index), stream.name()));
      }
    }
    return targets;
  }

  private static boolean mayFit(TypeKind from, TypeKind to) {
    return from == to
        || from == TypeKind.ANY
        || to == TypeKind.ANY
        || to == TypeKind.STRING
        || (isNumber(from) && isNumber(to))
        || (from.isInteger() && to == TypeKind.DATETIME);
  }

  private static boolean isNumber(TypeKind kind) {
    return kind.isInteger() || kind == TypeKind.FLOAT || kind == TypeKind.DECIMAL;
  }

  private static Field undeclared(String name, StreamSchema stream) {
    if (stream.isSchemaless()) {
      return new Field(name, DataType.ANY);
    }
    List<String> names = stream.columns().stream().map(Field::name).toList();
    throw new SluiceException(
        ErrorCode.INVALID_QUERY,
        "%s has no column '%s'; the nearest is '%s'"
            .formatted(stream.displayName(), name, Spelling.nearest(name, names).orElseThrow()));
  }
}
