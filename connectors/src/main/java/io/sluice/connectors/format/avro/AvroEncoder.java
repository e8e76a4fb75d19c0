package io.sluice.connectors.format.avro;

import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes each column to the field of its name. A field with no column gets its default. */
public final class AvroEncoder implements Encoder {
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  /** The types that may round a number, from the one that rounds least. */
  private static final List<Schema.Type> ROUNDING = List.of(Schema.Type.DOUBLE, Schema.Type.FLOAT);

  /** Writes one value that is not null. */
  @FunctionalInterface
  private interface PresentWriter {
    void write(Object value, BinaryEncoder out) throws IOException;
  }

  /** Writes one value that is boxed as its column's type says. */
  @FunctionalInterface
  private interface ValueWriter {
    void write(@Nullable Object value, BinaryEncoder out) throws IOException;
  }

  /**
   * One way to write a value that is not null.
   *
   * @param takes whether it holds the value
   */
  private record Branch(Predicate<Object> takes, PresentWriter writer) {}

  private record NumberedBranch(int index, Branch branch) {}

  private final ValueWriter record;

  /** Refuses columns that the record cannot hold. */
  public AvroEncoder(Schema schema, List<Field> columns) {
    this.record = record(schema, columns);
  }

  @Override
  public byte[] encode(List<@Nullable Object> values) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      record.write(values, EncoderFactory.get().directBinaryEncoder(bytes, null));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  @Override
  public String contentType() {
    return "avro/binary";
  }

  private static ValueWriter record(Schema schema, List<Field> columns) {
    ValueWriter[] fields = new ValueWriter[schema.getFields().size()];
    for (int i = 0; i < columns.size(); i++) {
      Field column = columns.get(i);
      Schema.Field field = AvroSchemas.field(schema, column.name());
      if (field == null) {
        throw AvroSchemas.noField(schema, column.name());
      }
      ValueWriter writer =
          value(field.schema(), column.type(), schema.getName() + "." + field.name());
      int index = i;
      fields[field.pos()] = (row, out) -> writer.write(elements(row).get(index), out);
    }
    for (Schema.Field field : schema.getFields()) {
      if (fields[field.pos()] == null) {
        fields[field.pos()] = missing(field, schema.getName() + "." + field.name());
      }
    }
    return (row, out) -> {
      for (ValueWriter field : fields) {
        field.write(row, out);
      }
    };
  }

  private static ValueWriter missing(Schema.Field field, String path) {
    if (field.hasDefaultValue()) {
      byte[] value = ValueReaders.encodedDefault(field);
      return (row, out) -> out.writeFixed(value);
    }
    if (!field.schema().isNullable()) {
      throw unwritable(path, "has no default; give the query a column of that name");
    }
    ValueWriter writer = choice(field.schema(), List.of(), path);
    return (row, out) -> writer.write(null, out);
  }

  private static ValueWriter value(Schema schema, DataType type, String path) {
    if (type.kind() == TypeKind.ANY) {
      throw unwritable(path, "gets a schemaless field; CAST it to the type that is wanted");
    }
    List<Schema> branches = AvroSchemas.branches(schema);
    List<NumberedBranch> fitting = new ArrayList<>();
    SluiceException firstRefusal = null;
    for (int index = 0; index < branches.size(); index++) {
      try {
        Branch branch = branch(branches.get(index), type, path);
        if (branch != null) {
          fitting.add(new NumberedBranch(index, branch));
        }
      } catch (SluiceException refusal) {
        firstRefusal = Objects.requireNonNullElse(firstRefusal, refusal);
      }
    }
    if (fitting.isEmpty()) {
      throw firstRefusal != null
          ? firstRefusal
          : unwritable(path, "is %s, and cannot hold %s".formatted(describe(branches), type));
    }
    fitting.sort(
        Comparator.comparingInt(each -> ROUNDING.indexOf(branches.get(each.index()).getType())));
    return choice(schema, fitting, path);
  }

  private static ValueWriter choice(Schema schema, List<NumberedBranch> fitting, String path) {
    boolean union = schema.isUnion();
    int nullIndex =
        AvroSchemas.branches(schema).stream()
            .map(Schema::getType)
            .toList()
            .indexOf(Schema.Type.NULL);
    return (value, out) -> {
      if (value == null) {
        if (nullIndex < 0) {
          throw misfit(path, "NULL");
        }
        if (union) {
          out.writeIndex(nullIndex);
        }
        return;
      }
      for (NumberedBranch candidate : fitting) {
        if (candidate.branch().takes().test(value)) {
          if (union) {
            out.writeIndex(candidate.index());
          }
          candidate.branch().writer().write(value, out);
          return;
        }
      }
      throw misfit(path, value instanceof Number ? value.toString() : "this value");
    };
  }

  /** Null if the schema holds no value of the type. */
  private static @Nullable Branch branch(Schema schema, DataType type, String path) {
    TypeKind kind = type.kind();
    boolean exact = kind.isInteger() || kind == TypeKind.DECIMAL;
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return exact ? decimal(schema, decimal) : null;
    }
    Optional<AvroTime> time = AvroTime.of(schema);
    if (time.isPresent() && !kind.isInteger()) {
      return time.get().type().equals(type)
          ? count(schema, value -> time.get().toCount((Long) value))
          : null;
    }
    return switch (schema.getType()) {
      case BOOLEAN ->
          kind == TypeKind.BOOLEAN ? any((value, out) -> out.writeBoolean((Boolean) value)) : null;
      case INT, LONG ->
          exact || (kind == TypeKind.DATETIME && schema.getType() == Schema.Type.LONG)
              ? count(
                  schema,
                  value ->
                      value instanceof BigDecimal number ? number.longValueExact() : (Long) value)
              : null;
      case FLOAT ->
          exact || kind == TypeKind.FLOAT
              ? new Branch(
                  value ->
                      Float.isFinite(((Number) value).floatValue())
                          || !Double.isFinite(((Number) value).doubleValue()),
                  (value, out) -> out.writeFloat(((Number) value).floatValue()))
              : null;
      case DOUBLE ->
          exact || kind == TypeKind.FLOAT
              ? any((value, out) -> out.writeDouble(((Number) value).doubleValue()))
              : null;
      case STRING ->
          kind == TypeKind.STRING
                  || kind == TypeKind.DATETIME
                  || kind == TypeKind.DATE
                  || kind == TypeKind.TIME
              ? any(
                  (value, out) ->
                      out.writeString(PlainValues.text(PlainValues.scalar(value, type))))
              : null;
      case ENUM ->
          kind == TypeKind.STRING
              ? new Branch(
                  value -> schema.hasEnumSymbol((String) value),
                  (value, out) -> out.writeEnum(schema.getEnumOrdinal((String) value)))
              : null;
      case BYTES ->
          kind == TypeKind.BYTEA
              ? any((value, out) -> out.writeBytes(((Bytes) value).toArray()))
              : null;
      case FIXED -> fixed(schema, kind);
      case ARRAY ->
          kind == TypeKind.ARRAY
              ? any(array(value(schema.getElementType(), type.element(), path)))
              : null;
      case MAP ->
          kind == TypeKind.STRUCT ? any(map(schema.getValueType(), type.fields(), path)) : null;
      case RECORD -> kind == TypeKind.STRUCT ? any(record(schema, type.fields())::write) : null;
      case NULL, UNION -> null;
    };
  }

  private static Branch any(PresentWriter writer) {
    return new Branch(value -> true, writer);
  }

  /** The function throws an {@link ArithmeticException} for a value that no long holds. */
  private static Branch count(Schema schema, ToLongFunction<Object> counting) {
    boolean narrow = schema.getType() == Schema.Type.INT;
    return new Branch(
        value -> {
          try {
            long count = counting.applyAsLong(value);
            return !narrow || count == (int) count;
          } catch (ArithmeticException e) {
            return false;
          }
        },
        // An int is encoded as a long of the same value is.
        (value, out) -> out.writeLong(counting.applyAsLong(value)));
  }

  private static Branch decimal(Schema schema, LogicalTypes.Decimal decimal) {
    Function<Object, BigDecimal> exact =
        value -> value instanceof BigDecimal number ? number : BigDecimal.valueOf((Long) value);
    return new Branch(
        value -> {
          BigDecimal scaled = exact.apply(value).setScale(decimal.getScale(), RoundingMode.DOWN);
          return scaled.compareTo(exact.apply(value)) == 0
              && scaled.precision() <= decimal.getPrecision();
        },
        (value, out) -> {
          BigDecimal scaled = exact.apply(value).setScale(decimal.getScale(), RoundingMode.DOWN);
          Conversions.DecimalConversion conversion = new Conversions.DecimalConversion();
          if (schema.getType() == Schema.Type.FIXED) {
            out.writeFixed(conversion.toFixed(scaled, schema, decimal).bytes());
          } else {
            out.writeBytes(conversion.toBytes(scaled, schema, decimal));
          }
        });
  }

  private static @Nullable Branch fixed(Schema schema, TypeKind kind) {
    if (kind == TypeKind.STRING && schema.getLogicalType() instanceof LogicalTypes.Uuid) {
      return new Branch(
          value -> UUID_TEXT.matcher((String) value).matches(),
          (value, out) ->
              out.writeFixed(HexFormat.of().parseHex(((String) value).replace("-", ""))));
    }
    return kind == TypeKind.BYTEA
        ? new Branch(
            value -> ((Bytes) value).toArray().length == schema.getFixedSize(),
            (value, out) -> out.writeFixed(((Bytes) value).toArray()))
        : null;
  }

  private static PresentWriter array(ValueWriter element) {
    return (value, out) -> {
      out.writeArrayStart();
      out.setItemCount(elements(value).size());
      for (Object each : elements(value)) {
        out.startItem();
        element.write(each, out);
      }
      out.writeArrayEnd();
    };
  }

  /** A field that is NULL has no entry. */
  private static PresentWriter map(Schema values, List<Field> fields, String path) {
    List<ValueWriter> writers =
        fields.stream()
            .map(field -> value(values, field.type(), path + "." + field.name()))
            .toList();
    return (value, out) -> {
      List<?> members = elements(value);
      out.writeMapStart();
      out.setItemCount(members.stream().filter(Objects::nonNull).count());
      for (int i = 0; i < members.size(); i++) {
        if (members.get(i) != null) {
          out.startItem();
          out.writeString(fields.get(i).name());
          writers.get(i).write(members.get(i), out);
        }
      }
      out.writeMapEnd();
    };
  }

  private static List<?> elements(@Nullable Object value) {
    return (List<?>) Objects.requireNonNull(value);
  }

  private static String describe(List<Schema> branches) {
    return branches.stream()
        .map(
            branch ->
                branch.getLogicalType() == null
                    ? branch.getName()
                    : AvroSchemas.logicalType(branch))
        .collect(Collectors.joining(" or "));
  }

  private static SluiceException misfit(String path, String value) {
    return Payloads.reject("The Avro field " + path + " cannot hold " + value);
  }

  private static SluiceException unwritable(String path, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION, "The Avro field " + path + " " + reason);
  }
}
