package io.sluice.gateway.listing;

import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.planner.types.SluiceTypeSystem;
import java.sql.DatabaseMetaData;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the types that a column can be declared with. A measure that does not apply is NULL. */
final class TypeRows {
  private static final int DECIMAL_RADIX = 10;

  private TypeRows() {}

  static Stream<Listing.Row> all() {
    return Stream.of(ValueKind.values())
        .filter(kind -> kind != ValueKind.ANY)
        .sorted(Comparator.comparingInt(ValueKind::jdbcType))
        .map(TypeRows::row);
  }

  static @Nullable Integer size(ValueType type) {
    return type.jdbcPrecision() == 0 ? null : type.jdbcPrecision();
  }

  static @Nullable Integer scale(ValueType type) {
    boolean exact = type.kind().isInteger() || type.kind() == ValueKind.DECIMAL;
    return exact || type.jdbcScale() > 0 ? type.jdbcScale() : null;
  }

  static @Nullable Integer radix(ValueType type) {
    return type.kind().isNumber() ? DECIMAL_RADIX : null;
  }

  static @Nullable Integer octets(ValueType type) {
    return type.kind() == ValueKind.STRING || type.kind() == ValueKind.BYTEA ? size(type) : null;
  }

  private static Listing.Row row(ValueKind kind) {
    ValueType widest =
        kind == ValueKind.DECIMAL
            ? ValueType.decimal(SluiceTypeSystem.MAX_DIGITS, SluiceTypeSystem.MAX_DIGITS)
            : ValueType.of(kind);
    String prefix = literalPrefix(kind);
    return Listing.TYPE_INFO
        .row()
        .with("TYPE_NAME", kind.name())
        .with("DATA_TYPE", kind.jdbcType())
        .with("PRECISION", size(widest))
        .with("LITERAL_PREFIX", prefix)
        .with("LITERAL_SUFFIX", prefix == null ? null : "'")
        .with("CREATE_PARAMS", createParameters(kind))
        .with("NULLABLE", DatabaseMetaData.typeNullable)
        .with("CASE_SENSITIVE", kind == ValueKind.STRING)
        .with(
            "SEARCHABLE",
            kind == ValueKind.STRING
                ? DatabaseMetaData.typeSearchable
                : DatabaseMetaData.typePredBasic)
        .with("UNSIGNED_ATTRIBUTE", false)
        .with("FIXED_PREC_SCALE", kind == ValueKind.DECIMAL)
        .with("AUTO_INCREMENT", false)
        .with("MINIMUM_SCALE", ValueType.of(kind).jdbcScale())
        .with("MAXIMUM_SCALE", widest.jdbcScale())
        .with("NUM_PREC_RADIX", radix(widest));
  }

  private static @Nullable String literalPrefix(ValueKind kind) {
    return switch (kind) {
      case STRING -> "'";
      case BYTEA -> "X'";
      case DATETIME -> "TIMESTAMP '";
      case DATE, TIME -> kind.name() + " '";
      default -> null;
    };
  }

  private static @Nullable String createParameters(ValueKind kind) {
    return switch (kind) {
      case DECIMAL -> "precision,scale";
      case ARRAY -> "element type";
      case STRUCT -> "fields";
      default -> null;
    };
  }
}
