package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.protobuf.ProtoFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProtobufTest {
  private static final String SCHEMA =
      """
      syntax = "proto3";
      package plant;
      import "google/protobuf/timestamp.proto";
      import "google/protobuf/wrappers.proto";
      option java_package = "com.example.plant";
      message Reading {
        enum State { IDLE = 0; BUSY = 1; }
        message Place { string city = 1; repeated float levels = 2; }
        int32 plain = 1;
        optional int32 maybe = 2;
        State state = 3;
        Place place = 4;
        map<string, sint64> counts = 5;
        oneof value { string text = 6; bytes raw = 7; }
        uint32 small = 8;
        fixed64 big = 9;
        google.protobuf.Timestamp at = 10;
        google.protobuf.BoolValue wrapped = 11;
      }
      message Tree { string name = 1; repeated Tree children = 2; }
      """;

  private final Fixture fixture = new Fixture();

  @BeforeEach
  void registerSchema() {
    fixture.createSchema("p", SCHEMA);
  }

  @Test
  void theColumnsComeFromTheMessage() throws Exception {
    StreamBinding stream = stream("", "p.plant.Reading");

    assertThat(stream.schemas()).containsExactly("p");
    assertThat(stream.columns())
        .isEqualTo(
            Types.parse(
                """
                plain BIGINT, maybe BIGINT, state STRING,
                place STRUCT(city STRING, levels ARRAY(FLOAT)),
                counts ARRAY(STRUCT(key STRING, value BIGINT)), text STRING, raw BYTEA,
                small BIGINT, big BIGINT, at DATETIME, wrapped BOOLEAN\
                """));
    String full =
        """
        plain: -1 maybe: 0 state: BUSY place { city: "Turku" levels: [0.1, 2] }
        counts { key: "a" value: -5 } raw: "ab" small: 4294967295 big: 7
        at { seconds: 2 nanos: 5000000 } wrapped {}\
        """;
    assertThat(decode(stream, "Reading", full, "").cleanRows())
        .containsExactly(
            "-1|0|BUSY|[Turku, [0.1, 2.0]]|[[a, -5]]|null|6162|4294967295|7|2005|false",
            "0|null|IDLE|null|[]|null|null|0|0|null|null");
    byte[] unknownState = HexFormat.of().parseHex("1809");
    assertThat(
            Decoded.ofBytes(
                    stream("state STRING", "p.Reading"), Decoded.EVERYTHING, List.of(unknownState))
                .cleanRows())
        .containsExactly("9");
  }

  @Test
  void anUnsignedNumberBeyondBigintNeedsADecimal() throws Exception {
    String huge = "big: 18446744073709551615 state: BUSY";

    assertThat(decode(stream("big BIGINT", "p.Reading"), "Reading", huge).faults())
        .containsExactly("Field big: 18446744073709551615 is outside the range of BIGINT");
    StreamBinding wide = stream("BIG DECIMAL(20, 0), state BIGINT", "p.Reading");
    assertThat(decode(wide, "Reading", huge).cleanRows()).containsExactly("18446744073709551615|1");
  }

  @Test
  void aMessageInsideItselfIsJsonText() throws Exception {
    assertThat(decode(stream("", "p.Tree"), "Tree", "name: 'a' children { name: 'b' }").cleanRows())
        .containsExactly("a|[{\"name\":\"b\",\"children\":[]}]");
  }

  @Test
  void aTruncatedOrWronglyTypedPayloadIsRejected() {
    List<byte[]> payloads =
        Stream.of("0a0161", "0a0561", "0801", "1202" + "0801", "0a0162" + "7801")
            .map(HexFormat.of()::parseHex)
            .toList();
    Decoded decoded =
        Decoded.ofBytes(stream("name STRING", "p.Tree"), Decoded.EVERYTHING, payloads);

    assertThat(decoded.rows()).containsExactly("a", "b");
    assertThat(decoded.rejections()).hasSize(3).allMatch(text -> text.contains("protobuf Tree"));
  }

  @Test
  void declaredColumnsMustAgree() {
    Fixture.assertRefused(() -> stream("isbn STRING", "p.Tree"), "no field isbn", "name");
    Fixture.assertRefused(() -> stream("name BIGINT", "p.Tree"), "name BIGINT", "string");
    Fixture.assertRefused(() -> stream("children STRING", "p.Tree"), "repeated Tree");
    Fixture.assertRefused(() -> stream("place STRUCT(city FLOAT)", "p.Reading"), "city FLOAT");
  }

  @Test
  void whatIsNotThereOrNotValidIsNamed() {
    Fixture.assertRefused(() -> stream("", "Tree"), "schema.Message");
    Fixture.assertRefused(() -> stream("", "q.Tree"), "no schema q");
    Fixture.assertRefused(() -> stream("", "p.Bush"), "no message Bush", "Reading.Place");
    Fixture.assertRefused(() -> fixture.createSchema("b", "message A { int32 = 1; }"), "b.proto:1");
    Fixture.assertRefused(
        () -> fixture.createSchema("b", "message A { optional Nope a = 1; }"), "Nope");
    Fixture.assertRefused(() -> fixture.createSchema("b", "import \"gone.proto\";"), "gone");
    Fixture.assertRefused(() -> fixture.createSchema("b", "message A {".repeat(50_000)), "nested");
  }

  @Test
  void schemasAlsoComeFromTheConfigDirectoryAndImportEachOther(@TempDir Path config)
      throws IOException {
    Path directory = Files.createDirectories(config.resolve("schemas/protobuf"));
    Files.writeString(
        directory.resolve("Shelf.proto"),
        "\uFEFFimport \"common/book.proto\";\r\nmessage Shelf { required Book book = 1; }");
    Files.writeString(
        directory.resolve("book.proto"),
        "message Book { optional int32 pages = 1 [default = 7]; }");
    StreamBinding stream =
        new Fixture(null, config).memory("", "FORMAT=protobuf", "SCHEMAID=shelf.Shelf");
    Decoded decoded = Decoded.of(stream, "\n\0", "");

    assertThat(stream.schemas()).isEmpty();
    assertThat(decoded.rows()).containsExactly("[7]");
    assertThat(decoded.rejections()).singleElement().asString().contains("required", "book");
  }

  @Test
  void aNewValueOfAProto2EnumIsItsNumber() {
    fixture.createSchema(
        "old",
        "enum E { A = 1; } message M { required E one = 1; repeated E many = 2; optional int32 day"
            + " = 3; }");
    assertThat(
            Decoded.of(
                    stream("one STRING, many ARRAY(STRING), day DATE", "old.M"),
                    "\10\7\20\11\20\1\30\2")
                .cleanRows())
        .containsExactly("7|[9, A]|2");
  }

  private StreamBinding stream(String columns, String schemaId) {
    return fixture.memory(columns, "FORMAT=protobuf", "SCHEMAID=" + schemaId);
  }

  private static Decoded decode(StreamBinding stream, String message, String... texts)
      throws TextFormat.ParseException {
    Descriptor type =
        ProtoFiles.compile("p", SCHEMA, name -> Optional.empty()).findMessageTypeByName(message);
    List<byte[]> payloads = new ArrayList<>();
    for (String text : texts) {
      DynamicMessage.Builder builder = DynamicMessage.newBuilder(type);
      TextFormat.merge(text, builder);
      payloads.add(builder.build().toByteArray());
    }
    return Decoded.ofBytes(stream, Decoded.EVERYTHING, payloads);
  }
}
