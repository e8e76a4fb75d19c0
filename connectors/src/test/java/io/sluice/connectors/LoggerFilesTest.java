package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as data loggers write them, read with columns and without. */
class LoggerFilesTest {
  private static final String ROWS = "1,9.5,40\n2,10.5,42\n";

  @TempDir private Path directory;

  static Stream<String> files() {
    return Stream.of(
        "# a, b, c\n".repeat(300) + "day,temp,hum\n" + ROWS,
        "// day\nday,temp,hum\n1,9.5,40\n# restarted, twice, today\n#7,1,1\n2,10.5,42\n# end\n",
        "# logger 7\n# day,temp,hum\n" + ROWS,
        "Some prose\n".repeat(80) + "day;temp;hum\n1;9,5;40\n2;10,5;42\n",
        "Serial,12\nSite,North\n".repeat(30) + "day,temp,hum\n" + ROWS,
        "day,temp,hum\nd,degC,1\n" + ROWS,
        "day,temp,hum\n,[°C],\n1,9.5,40\nday,temp,hum\n,[°C],\n2,10.5,42\n",
        "\"TOA5\",\"North\",\"CR1000\",\"E12\",\"Std.32\"\n"
            + "\"day\",\"temp\",\"hum\"\n"
            + "\"RN\",\"Deg C\",\"%\"\n"
            + "\"\",\"Avg\",\"Smp\"\n"
            + ROWS,
        "#day temp  hum\n#dy  degC    %\n  1   9.5   40\n  2  10.5   42\n",
        "Station report\n\n day  temp hum\n ---  ---- ---\n   1   9.5  40 \n   2  10.5  42\n",
        "day temp hum\n1 9.5 40\n2 10.5 42\n",
        "day\ttemp\thum\n1\t\t9.5\t40\n2\t10.5\t\t42\n",
        "day\t\ttemp\thum\n1\t9.5\t40\n2\t10.5\t42\n",
        "day,temp,hum\n1,9.5,40\0\n2,10.5,42\n\0\0\0");
  }

  @ParameterizedTest
  @MethodSource("files")
  void onlyTheReadingsAreEvents(String text) throws IOException {
    assertThat(read("a.csv", text, "day BIGINT, temp FLOAT, hum BIGINT").decode().cleanRows())
        .containsExactly("1|9.5|40", "2|10.5|42");

    assertThat(read("a.csv", text, "").decode().cleanRows())
        .containsExactly(
            "{\"day\":1,\"temp\":9.5,\"hum\":40}", "{\"day\":2,\"temp\":10.5,\"hum\":42}");
  }

  @Test
  void rowsThatOnlyResembleCommentsOrUnitsAreEvents() throws IOException {
    assertThat(read("a.csv", "#,name\n1,a\n", "").decode().cleanRows())
        .containsExactly("{\"#\":1,\"name\":\"a\"}");
    assertThat(read("a.csv", "c,n\n#ff0000,1\n# 5,2\nred,3\n", "").decode().cleanRows()).hasSize(3);
    assertThat(read("a.csv", "c,n\n#ff0000,1\n#00ff00,2\n", "").decode().cleanRows()).hasSize(2);
    assertThat(read("a.csv", "a,b\n1,1\n#N/A,2\n#REF!,3\n", "").decode().cleanRows()).hasSize(3);
    assertThat(read("a.csv", "id,a,b\nx,err,err\ny,1,2\n", "").decode().cleanRows()).hasSize(2);
    assertThat(read("a.csv", "a,b\nA1,B2\n5,6\n#7,8\n", "a STRING, b STRING").decode().cleanRows())
        .hasSize(3);
    assertThat(read("a.csv", "local time\n2024-01-01 10:00\n", "").decode().cleanRows())
        .containsExactly("{\"local time\":\"2024-01-01 10:00\"}");
  }

  @Test
  void anAlignedRowWithAGapIsRejected() throws IOException {
    Recorder recorder =
        read(
            "a.txt",
            "day temp hum\n1   9.5  40\n10  42\n",
            "day BIGINT, temp FLOAT, hum BIGINT",
            "DELIMITER= ");
    assertThat(recorder.decode().cleanRows()).containsExactly("1|9.5|40");
    assertThat(recorder.notices.get(0)).contains("line 3", "fewer values");
  }

  @Test
  void aCommentCountsTowardsThePositionAsARowDoes() throws IOException {
    Files.writeString(directory.resolve("a.csv"), "n\n1\n# note\n2\n");
    try (Recorder recorder = Recorder.resume(stream("a.csv", "n BIGINT"), "s", List.of())) {
      recorder.awaitNotice("^end");
      assertThat(recorder.messages.get(1).position().orElseThrow().offset()).startsWith("3 ");
    }
  }

  @Test
  void bareValuesAreEventsOnlyInAFileOfThem() throws IOException {
    assertThat(read("a.txt", "ON\n\nOFF", "s STRING").decode().cleanRows())
        .containsExactly("ON", "OFF");
    assertThat(read("a.json", "[1, 2.5]", "").decode().cleanRows())
        .containsExactly("{\"self\":1}", "{\"self\":2.5}");
    assertThat(read("a.json", "Title\n{\"n\":1}\n5\n", "").decode().cleanRows())
        .containsExactly("{\"n\":1}");
    assertThat(read("a.json", "Title\n{\"n\":1}", "").decode().cleanRows()).hasSize(1);
    assertThat(read("a.txt", "a,b\n", "").decode().rejections())
        .singleElement()
        .asString()
        .contains("FORMAT");
  }

  private Recorder read(String name, String text, String columns, String... options)
      throws IOException {
    Files.writeString(directory.resolve(name), text);
    try (Recorder recorder = Recorder.open(stream(name, columns, options))) {
      assertThat(recorder.awaitNotice("^(end|failure)")).isEqualTo("end");
      return recorder;
    }
  }

  private StreamBinding stream(String name, String columns, String... options) {
    return new Fixture(null, directory)
        .stream(
            columns,
            Stream.concat(Stream.of("TYPE=file", "DATASOURCE=" + name), Stream.of(options))
                .toArray(String[]::new));
  }
}
