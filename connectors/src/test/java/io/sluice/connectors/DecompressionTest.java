package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import io.sluice.connectors.binding.StreamBinding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecompressionTest {
  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zlib", "zstd"})
  void aMessageIsUnpackedWithinTheLimit(String kind) throws Exception {
    Fixture fixture = new Fixture();
    StreamBinding stream =
        fixture.stream(
            "n BIGINT",
            "TYPE=zmq",
            "SERVER=tcp://127.0.0.1:5563",
            "DATASOURCE=t",
            "DECOMPRESSION=" + kind);
    byte[] packed = pack(kind, "{\"n\":7}");
    Recorder recorder =
        Recorder.given(
            stream,
            pack(kind, " ".repeat(10 * Fixture.MAX_MESSAGE_SIZE)),
            Arrays.copyOf(packed, packed.length - 5),
            Fixture.bytes("{\"n\":1}"),
            packed);

    assertThat(recorder.decode().cleanRows()).containsExactly("7");
    assertThat(recorder.notices).hasSize(3);
    assertThat(recorder.notices.get(0)).contains("--max-message-size", "unpacked");
    assertThat(recorder.notices.subList(1, 3))
        .allMatch(notice -> notice.contains("cannot be unpacked as " + kind));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gzip", "zlib", "zstd"})
  void theErrorNamesTheKeyThatIsMissing(String kind) throws IOException {
    for (String format : List.of("FORMAT=json", "FORMAT=delimited")) {
      assertThat(
              Decoded.ofBytes(
                      new Fixture().memory("", format),
                      Decoded.EVERYTHING,
                      List.of(pack(kind, "{}")))
                  .rejections())
          .singleElement()
          .asString()
          .contains("DECOMPRESSION='" + kind + "'");
      assertThat(read("a.dat", pack(kind, "{}"), format).notices)
          .singleElement()
          .asString()
          .contains("a.dat", "DECOMPRESSION='" + kind + "'");
    }
    assertThat(read("a.dat", pack(kind, "{\"n\":7}"), "DECOMPRESSION=" + kind).decode().cleanRows())
        .containsExactly("7");
  }

  @Test
  void aFileIsUnpackedByItsName() throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    joined.writeBytes(pack("gzip", "n\n" + "1\n".repeat(50_000)));
    joined.writeBytes(pack("gzip", "2\n"));
    assertThat(read("a.CSV.gz", joined.toByteArray()).decode().cleanRows())
        .hasSize(50_001)
        .endsWith("2");
    assertThat(read("a.jsonl.zst", pack("zstd", "{\"n\":1}\n{\"n\":2}")).decode().cleanRows())
        .containsExactly("1", "2");
    assertThat(read("a.csv.gz", Fixture.bytes("n\n3"), "DECOMPRESSION=none").decode().cleanRows())
        .containsExactly("3");
  }

  @ParameterizedTest
  @CsvSource({"gzip,a.csv.gz", "zstd,a.csv.zst"})
  void aFileThatIsCutShortFailsAndNoneIsFollowed(String kind, String name) throws IOException {
    byte[] packed = pack(kind, "n\n12345\n");
    Recorder recorder = read(name, Arrays.copyOf(packed, packed.length - 3));
    assertThat(recorder.notices)
        .singleElement()
        .asString()
        .contains("failure", name, "cannot be unpacked");
    Fixture.assertRefused(() -> stream(name, "FOLLOW=true"), "FOLLOW", "compressed");
  }

  private Recorder read(String name, byte[] content, String... options) throws IOException {
    Files.write(directory.resolve(name), content);
    try (Recorder recorder = Recorder.open(stream(name, options))) {
      recorder.awaitNotice("^(end|failure)");
      return recorder;
    }
  }

  private StreamBinding stream(String name, String... options) {
    return new Fixture(null, directory)
        .stream(
            "n BIGINT",
            Stream.concat(Stream.of("TYPE=file", "DATASOURCE=" + name), Stream.of(options))
                .toArray(String[]::new));
  }

  private static byte[] pack(String kind, String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream output =
        switch (kind) {
          case "gzip" -> new GZIPOutputStream(packed);
          case "zlib" -> new DeflaterOutputStream(packed);
          default -> new ZstdOutputStream(packed);
        }) {
      output.write(Fixture.bytes(text));
    }
    return packed.toByteArray();
  }
}
