package io.sluice.connectors.format.avro;

import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.Names;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Makes the readers of one schema's values, which they give as a {@link RowWriter} takes them.
 *
 * <p>Avro's own resolution reads a number by the reader's logical type, so a change of a decimal's
 * scale or a timestamp's unit would change the value. Here a value always means what its writer
 * meant. The reader's schema renames fields, fills in the missing ones, and gives a logical type
 * where the writer's has none.
 */
final class ValueReaders {
  /** Far above any DECIMAL. Printing a number takes more than linear time. */
  private static final int LONGEST_DECIMAL = 512;

  /** Beyond it a decimal's text has an exponent, or one byte could ask for a billion zeros. */
  private static final int LARGEST_PLAIN_SCALE = 100;

  /** Reads one value. */
  @FunctionalInterface
  interface ValueReader {
    @Nullable Object read(AvroInput input) throws IOException;
  }

  /** A field of a record, under the name that the stream knows it by. */
  record FieldRead(String name, ValueReader reader) {}

  private record RecordUse(String written, @Nullable String reader, DataType type) {}

  private final Map<RecordUse, ValueReader> records = new HashMap<>();
  private final int deepest;

  ValueReaders(int deepest) {
    this.deepest = deepest;
  }

  /**
   * The fields that a record has in the payload, and then those that get their defaults.
   *
   * @param types gives the type that is wanted of a name
   */
  List<FieldRead> fields(
      Schema written, @Nullable Schema reader, Function<String, DataType> types) {
    List<Schema.Field> wanted = reader == null ? List.of() : reader.getFields();
    Map<String, Schema.Field> byWrittenName = byWrittenName(written, wanted);
    List<FieldRead> fields = new ArrayList<>();
    Set<String> given = new HashSet<>();
    for (Schema.Field field : written.getFields()) {
      Schema.Field known = byWrittenName.get(field.name());
      String name = known == null ? field.name() : known.name();
      given.add(Names.fold(name));
      fields.add(
          new FieldRead(
              name, of(field.schema(), known == null ? null : known.schema(), types.apply(name))));
    }
    for (Schema.Field field : wanted) {
      if (field.hasDefaultValue() && !given.contains(Names.fold(field.name()))) {
        fields.add(new FieldRead(field.name(), defaultOf(field, types.apply(field.name()))));
      }
    }
    return fields;
  }

  /** A field that the writer lacks takes an alias, even from the field that now has that name. */
  private static Map<String, Schema.Field> byWrittenName(
      Schema written, List<Schema.Field> wanted) {
    Map<String, Schema.Field> found = new HashMap<>();
    Deque<Schema.Field> lacking = new ArrayDeque<>();
    for (Schema.Field field : wanted) {
      if (written.getField(field.name()) == null) {
        lacking.add(field);
      } else {
        found.put(field.name(), field);
      }
    }
    Set<String> taken = new HashSet<>();
    while (!lacking.isEmpty()) {
      Schema.Field field = lacking.remove();
      for (String alias : field.aliases()) {
        if (written.getField(alias) != null && taken.add(alias)) {
          Optional.ofNullable(found.put(alias, field)).ifPresent(lacking::add);
          break;
        }
      }
    }
    return found;
  }

  /** For a whole-number {@code type}, a time is its count. */
  ValueReader of(Schema written, @Nullable Schema reader, DataType type) {
    Schema own = reader == null || written.isUnion() ? reader : counterpart(written, reader);
    Schema meant = written.getLogicalType() == null && own != null ? own : written;
    Optional<AvroTime> time = AvroTime.of(meant).filter(unused -> !type.kind().isInteger());
    if (time.isPresent()) {
      AvroTime unit = time.get();
      return written.getType() == Schema.Type.INT
          ? input -> unit.fromCount(input.binary().readInt())
          : input -> unit.fromCount(input.binary().readLong());
    }
    return switch (written.getType()) {
      case NULL -> input -> null;
      case BOOLEAN -> AvroInput::readBoolean;
      case INT -> input -> (long) input.binary().readInt();
      case LONG -> input -> input.binary().readLong();
      case FLOAT -> input -> input.binary().readFloat();
      case DOUBLE -> input -> input.binary().readDouble();
      // Avro lets a schema change between these two.
      case STRING ->
          type.kind() == TypeKind.BYTEA
              ? input -> input.readString().getBytes(StandardCharsets.UTF_8)
              : AvroInput::readString;
      case BYTES ->
          type.kind() == TypeKind.STRING && meant.getLogicalType() == null
              ? input -> textOrBytes(input.readBytes())
              : input -> meaning(input.readBytes(), meant, type);
      case FIXED -> input -> meaning(input.readFixed(written.getFixedSize()), meant, type);
      case ENUM -> {
        List<String> symbols = written.getEnumSymbols();
        yield input -> {
          String symbol = symbols.get(input.readChoice(symbols.size()));
          input.expect(AvroInput.weightOf(symbol));
          return symbol;
        };
      }
      case UNION -> {
        boolean mixed =
            type.kind() == TypeKind.STRING
                && written.getTypes().size() > (written.isNullable() ? 2 : 1);
        List<ValueReader> branches =
            written.getTypes().stream()
                .map(
                    branch ->
                        mixed && isBinary(branch)
                            ? inBase64(of(branch, null, DataType.BYTEA))
                            : of(branch, own, type))
                .toList();
        yield input -> branches.get(input.readChoice(branches.size())).read(input);
      }
      case ARRAY ->
          array(
              of(
                  written.getElementType(),
                  own == null ? null : own.getElementType(),
                  type.kind() == TypeKind.ARRAY ? type.element() : DataType.ANY));
      case MAP ->
          map(
              part -> of(written.getValueType(), own == null ? null : own.getValueType(), part),
              type);
      case RECORD -> record(written, own, type);
    };
  }

  /** The reader's branch that takes the values; of several records, the one of the same name. */
  private static @Nullable Schema counterpart(Schema written, Schema reader) {
    List<Schema> alike =
        AvroSchemas.branches(reader).stream()
            .filter(branch -> branch.getType() == written.getType())
            .filter(
                branch ->
                    branch.getType() != Schema.Type.FIXED
                        || branch.getFixedSize() == written.getFixedSize())
            .toList();
    if (alike.isEmpty() && written.getType() == Schema.Type.INT) {
      return counterpart(Schema.create(Schema.Type.LONG), reader);
    }
    return alike.stream()
        .filter(branch -> alike.size() == 1 || AvroSchemas.isNamedAs(branch, written))
        .findFirst()
        .orElse(null);
  }

  private static boolean isBinary(Schema schema) {
    return (schema.getType() == Schema.Type.BYTES || schema.getType() == Schema.Type.FIXED)
        && !(schema.getLogicalType() instanceof LogicalTypes.Decimal)
        && !(schema.getLogicalType() instanceof LogicalTypes.Uuid);
  }

  private static ValueReader inBase64(ValueReader bytes) {
    return input ->
        Base64.getEncoder().encodeToString((byte[]) Objects.requireNonNull(bytes.read(input)));
  }

  private static Object textOrBytes(byte[] bytes) {
    return Objects.requireNonNullElse(Payloads.strictText(bytes), bytes);
  }

  private static Object meaning(byte[] bytes, Schema meant, DataType type) {
    if (meant.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      if (bytes.length == 0 || bytes.length > LONGEST_DECIMAL) {
        throw AvroInput.malformed("a decimal has " + bytes.length + " bytes");
      }
      BigDecimal number = new BigDecimal(new BigInteger(bytes), decimal.getScale());
      return type.kind() == TypeKind.STRING && number.scale() <= LARGEST_PLAIN_SCALE
          ? number.toPlainString()
          : number;
    }
    if (meant.getLogicalType() instanceof LogicalTypes.Uuid) {
      ByteBuffer halves = ByteBuffer.wrap(bytes);
      return new UUID(halves.getLong(), halves.getLong()).toString();
    }
    return bytes;
  }

  private static ValueReader array(ValueReader element) {
    return input -> {
      input.enter();
      List<@Nullable Object> elements = new ArrayList<>();
      for (long block = input.binary().readArrayStart();
          block != 0;
          block = input.binary().arrayNext()) {
        input.expect(block);
        for (long i = 0; i < block; i++) {
          elements.add(element.read(input));
        }
      }
      input.leave();
      return elements;
    };
  }

  private static ValueReader map(Function<DataType, ValueReader> readers, DataType type) {
    ValueReader other = readers.apply(DataType.ANY);
    Map<String, ValueReader> declared = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    membersOf(type).forEach((name, member) -> declared.put(name, readers.apply(member)));
    return input -> {
      input.enter();
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      for (long block = input.binary().readMapStart();
          block != 0;
          block = input.binary().mapNext()) {
        input.expect(block);
        for (long i = 0; i < block; i++) {
          String key = input.readString();
          entries.put(key, declared.getOrDefault(key, other).read(input));
        }
      }
      input.leave();
      return entries;
    };
  }

  private ValueReader record(Schema written, @Nullable Schema reader, DataType type) {
    RecordUse use =
        new RecordUse(written.getFullName(), reader == null ? null : reader.getFullName(), type);
    ValueReader known = records.get(use);
    if (known != null) {
      return known;
    }
    long weight =
        written.getFields().stream().mapToLong(field -> 1 + AvroInput.weightOf(field.name())).sum();
    // A record may hold itself, so its reader exists before those of its fields.
    List<FieldRead> fields = new ArrayList<>();
    ValueReader record =
        input -> {
          input.enter();
          input.expect(weight);
          Map<String, @Nullable Object> members = new LinkedHashMap<>();
          for (FieldRead field : fields) {
            members.put(field.name(), field.reader().read(input));
          }
          input.leave();
          return members;
        };
    records.put(use, record);
    Map<String, DataType> types = membersOf(type);
    fields.addAll(fields(written, reader, name -> types.getOrDefault(name, DataType.ANY)));
    return record;
  }

  /** The types of a STRUCT's fields, by their names in any case. */
  private static Map<String, DataType> membersOf(DataType type) {
    Map<String, DataType> members = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (type.kind() == TypeKind.STRUCT) {
      type.fields().forEach(field -> members.putIfAbsent(field.name(), field.type()));
    }
    return members;
  }

  private ValueReader defaultOf(Schema.Field field, DataType type) {
    try {
      AvroInput input = new AvroInput(deepest);
      input.begin(encodedDefault(field));
      // Its named types are the reader's, which may differ from the writer's of the same names.
      Object value = new ValueReaders(deepest).of(field.schema(), null, type).read(input);
      return unused -> value;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static byte[] encodedDefault(Schema.Field field) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);

    try {
      new GenericDatumWriter<>(field.schema())
          .write(GenericData.get().getDefaultValue(field), encoder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
