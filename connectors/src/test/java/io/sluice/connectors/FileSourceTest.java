package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileSourceTest {
  private static final String COLUMNS = "sensor_id STRING, temp FLOAT, day DATE";
  private static final List<String> ROWS = List.of("a b|1.5|1", "é|2.0|2");

  @TempDir private Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sensor_id,temp,day\na b,1.5,1970-01-02\né,2,1970-01-03",
        "\uFEFFsensor_id,temp,day\r\na b,1.5,1970-01-02\r\n\r\n,,\r\né,2,1970-01-03\r\n",
        "sensor_id,temp,day\ra b,1.5,1970-01-02\ré,2,1970-01-03\r",
        "Sensor ID;TEMP;Day\na b;1,5;1970/1/2\né;2;1970.01.03\n",
        "day\tnote\ttemp\tsensor_id\n1970-01-02\t\t1.5\ta b\n1970-01-03\t\"x\ny\"\t2\té\n",
        "Report, January\ntemp,all\n\nsensor_id,temp,day\na b,1.5,1970-01-02\né,2,1970-01-03\n",
        "sep=:\nsensor_id:temp:day\na b:1.5:1970-01-02\né:2:1970-01-03\n",
        "sensor_id, temp, day\n\"a b\", 1.5, 1970-01-02\n é , 2, 1970-01-03\n",
        "sensor_id|temp|day|\na b|1.5|1970-01-02|\nsensor_id|temp|day|\né|2|1970-01-03|\n"
      })
  void csvIsReadAsPeopleSaveIt(String text) throws IOException {
    assertThat(read("READINGS.CSV", text, COLUMNS).decode().cleanRows()).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,temp,ok\n1,2.5,true\n2,3,false\n",
        "Readings, March\n\nid;temp;ok\n1;2,5;TRUE\n2;3;FALSE\n",
        "Readings,,\n,,\nid,temp,ok\n1,2.5,true\n2,3,false\n"
      })
  void aSchemalessFileIsReadByItsShape(String text) throws IOException {
    assertThat(read("a.csv", text, "").decode().cleanRows())
        .containsExactly(
            "{\"id\":1,\"temp\":2.5,\"ok\":true}", "{\"id\":2,\"temp\":3,\"ok\":false}");
  }

  @Test
  void aBadRowNamesItsLineAndSparesTheOthers() throws IOException {
    String text =
        """
        sensor_id,temp,day
        a b,1.5,1970-01-02
        "open,1,1970-01-02
        x,1,5,1970-01-02
        y,1,01/02/1970
        "é",2,1970-01-03
        End of report
        """;
    Decoded decoded = read("a.csv", text, COLUMNS).decode();

    assertThat(decoded.rows()).containsExactly(ROWS.get(0), "y|1.0|null", ROWS.get(1));
    assertThat(decoded.faults())
        .singleElement()
        .asString()
        .contains("a.csv, line 5", "01/02/1970", "TIMESTAMP_FORMAT");
    assertThat(decoded.rejections())
        .zipSatisfy(
            List.of("line 3: The quotes", "line 4: The row has 4 values", "line 7: The row has no"),
            (reason, start) -> assertThat(reason).contains(start));
  }

  @Test
  void onlyTheLastRowCanBeTotals() throws IOException {
    Recorder recorder = read("a.csv", "sensor_id,temp,day\ntotal,1,\nx,2,\nTotal,3,\n\n", COLUMNS);

    assertThat(recorder.decode().cleanRows()).containsExactly("total|1.0|null", "x|2.0|null");
    assertThat(recorder.notices.get(0)).contains("line 4", "totals");
  }

  @ParameterizedTest
  @ValueSource(strings = {",°C,%", "-,[°C],[%]", "(name),°C,"})
  void aRowOfUnitsIsNoEvent(String units) throws IOException {
    String text = "id,temp,wet\n" + units + "\na,1.5,40\nb,2,41\n";
    for (String columns : List.of("id STRING", "")) {
      Recorder recorder = read("a.csv", text, columns);

      assertThat(recorder.decode().cleanRows()).hasSize(2);
      assertThat(recorder.notices.get(0)).contains("line 2", "units");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"x,oops,40", "x,oops,oops", ",oops,40", ",NA,NaN"})
  void aFirstRowWithBadValuesIsNotUnits(String first) throws IOException {
    Recorder recorder = read("a.csv", "id,temp,wet\n" + first + "\na,1.5,40\n", "id STRING");

    assertThat(recorder.decode().cleanRows()).hasSize(2);
    assertThat(recorder.notices).containsExactly("end");
  }

  @Test
  void aSpreadsheetsDayNumbersAreNotTakenForMilliseconds() throws IOException {
    String days = "n,ts\n1,45123\n2,\n3,45124.5\n";

    assertThat(read("a.csv", days, "ts DATETIME").notices)
        .singleElement()
        .asString()
        .contains("failure: a.csv, line 2", "45123", "TIMESTAMP_UNIT");
    assertThat(read("a.csv", "1,45123\n", "n BIGINT, ts DATETIME", "HEADER=false").notices)
        .singleElement()
        .asString()
        .contains("45123");
    assertThat(read("a.csv", days, "ts DATETIME", "TIMESTAMP_UNIT=ms").decode().cleanRows())
        .containsExactly("45123", "null", "45124");
    for (String millis : List.of("ts\n1001\n45123\n", "ts\n45000\n46500\n")) {
      assertThat(read("a.csv", millis, "ts DATETIME").decode().cleanRows()).hasSize(2);
    }
  }

  @Test
  void aPointAmongDecimalCommasIsNotGuessed() throws IOException {
    String text = "n;x\n1.500;2\n3;4,5\n";
    Recorder unsure = read("a.csv", text, "n FLOAT, x FLOAT");

    assertThat(unsure.decode().cleanRows()).containsExactly("3.0|4.5");
    assertThat(unsure.notices.get(0)).contains("line 2", "1.500", "DECIMAL_SEPARATOR");
    assertThat(read("a.csv", text, "n FLOAT", "DECIMAL_SEPARATOR=,").decode().cleanRows())
        .containsExactly("1500.0", "3.0");
    assertThat(read("a.csv", "n;x\n1.500;2\n", "n FLOAT").decode().cleanRows())
        .containsExactly("1.5");
  }

  @Test
  void aFileWithoutAHeaderSaysWhatToSet() throws IOException {
    String text = "a b;1.5;1970-01-02\né;2;1970-01-03\n";

    for (String columns : List.of(COLUMNS, "")) {
      assertThat(read("a.csv", text, columns).notices)
          .singleElement()
          .asString()
          .contains("failure: a.csv, line 1", "HEADER=false");
    }
    assertThat(read("a.txt", text, COLUMNS, "HEADER=false").decode().cleanRows()).isEqualTo(ROWS);
    assertThat(
            read("a.csv", "x\r\n" + text, "s STRING", "HEADER=false", "ignoreStartLines=1")
                .decode("line")
                .cleanRows())
        .containsExactly("a b;1.5;1970-01-02|2", "é;2;1970-01-03|3");
  }

  @Test
  void anotherEncodingMustBeNamed() throws IOException {
    String text = "sensor_id,temp,day\na b,1.5,1970-01-02\né,2,1970-01-03\n";
    for (Charset charset : List.of(StandardCharsets.ISO_8859_1, StandardCharsets.UTF_16)) {
      Files.writeString(directory.resolve("a.csv"), text, charset);

      assertThat(readAll(stream("a.csv", COLUMNS)).notices.get(0)).contains("line", "ENCODING");
      assertThat(readAll(stream("a.csv", COLUMNS, "ENCODING=" + charset)).decode().cleanRows())
          .isEqualTo(ROWS);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"n\":1,\"s\":\"}\\\"\"}\n{\"n\":2}",
        "\uFEFF{\"n\":1}\r\n\r\n  {\"N\":2}\r\n",
        "[{\"n\":1},{\"n\":2}]",
        "[\n  {\n    \"n\": 1,\n    \"a\": [\n      {\"n\": 9}\n    ]\n  },\n  {\"n\": 2}\n]\n",
        "{\n\"n\": 1,\n\"a\": [\n{\"n\": 9}\n]\n}\n{\"a\": [\n  {\"n\": 9}], \"n\": 2}",
        "[{\"n\":1}]\n[{\"n\":2}]\n"
      })
  void jsonIsReadInEveryLayout(String text) throws IOException {
    Recorder recorder = read("a.json", text, "n BIGINT");

    assertThat(recorder.decode().cleanRows()).containsExactly("1", "2");
    assertThat(recorder.notices).containsExactly("end");
  }

  @Test
  void aBrokenJsonLineSparesItsNeighbours() throws IOException {
    String huge = "{\"s\":\"" + "x".repeat(Fixture.MAX_MESSAGE_SIZE) + "\"}";
    String text = "Title\n{\"n\":1}\n{\"n\":\n{\"n\":2}\n{\"s\":\"x\n" + huge + "\n[{\"n\":3},";
    Recorder recorder = read("a.jsonl", text, "n BIGINT");

    assertThat(recorder.decode().rows()).containsExactly("1", "2", "3");
    assertThat(recorder.decode().rejections())
        .extracting(reason -> reason.split(":")[0])
        .containsExactly("a.jsonl, line 3", "a.jsonl, line 5");
    assertThat(recorder.notices)
        .containsExactly(
            "rejected: a.jsonl, line 1: This is not a JSON object, as the file's events are",
            "rejected: a.jsonl, line 6: The message is larger than 64KiB, the limit of"
                + " --max-message-size",
            "rejected: a.jsonl, line 7: The file ends inside the array that begins here",
            "end");
  }

  @Test
  void aBinaryFileIsOneMessageAndACustomOneHasOneToALine() throws IOException {
    assertThat(read("a.bin", "a\nb", "", "FILE_TYPE=raw").decode().cleanRows())
        .containsExactly("610a62");
    assertThat(
            read("a.log", "n:1\n\nn:2", "n BIGINT", "FORMAT=custom", "SCHEMAID=pairs")
                .decode()
                .cleanRows())
        .containsExactly("1", "2");
  }

  @Test
  void aDirectoryIsReadInTheOrderOfNames() throws IOException {
    Path logs = Files.createDirectory(directory.resolve("logs"));
    Files.writeString(logs.resolve("2.csv"), "x;n\n0;2\n");
    Files.writeString(logs.resolve("1.csv"), "n\n1\n");

    assertThat(readAll(stream("logs", "n BIGINT", "fileType=csv")).decode().cleanRows())
        .containsExactly("1", "2");
  }

  @Test
  void aFollowedFileGivesWholeLinesAsTheyComeAndSurvivesRotation() throws IOException {
    Path file = Files.writeString(directory.resolve("a.csv"), "n,s\r\n1,a\r\n2");
    StreamBinding stream = stream("a.csv", "n BIGINT", "FOLLOW=true");
    try (Recorder recorder = Recorder.open(stream)) {
      recorder.awaitPayloads(1);
      Files.writeString(file, "3,b\r\n", StandardOpenOption.APPEND);
      recorder.awaitPayloads(2);
      Files.move(file, directory.resolve("old.csv"));
      Files.writeString(file, "s,n\nc,44444\n");
      recorder.awaitPayloads(3);
      Files.writeString(file, "n\n5\n");
      recorder.awaitPayloads(4);

      assertThat(recorder.decode().cleanRows()).containsExactly("1", "23", "44444", "5");
      assertThat(recorder.notices).isEmpty();
    }
    try (Recorder history = Recorder.openHistory(stream)) {
      history.awaitNotice("end");
      assertThat(history.decode().cleanRows()).containsExactly("5");
    }
  }

  @Test
  void closingUnblocksAListenerThatPushesBack() throws Exception {
    Files.writeString(directory.resolve("a.json"), "{}\n".repeat(10));
    Recorder recorder = Recorder.openHeld(stream("a.json", ""));
    recorder.called.await();
    recorder.close();

    assertThat(recorder.messages).isEmpty();
    assertThat(recorder.notices).isEmpty();
  }

  @Test
  void filesStayInsideTheirDirectory(@TempDir Path elsewhere) throws IOException {
    Path outside = Files.writeString(elsewhere.resolve("b.json"), "{}");
    StreamBinding definedEarly = stream("link.json", "");
    Fixture.assertRefused(() -> Recorder.open(definedEarly), "link.json", "no such file");
    Files.createSymbolicLink(directory.resolve("link.json"), outside);

    Fixture.assertRefused(() -> Recorder.open(definedEarly), "outside --files-dir");
    for (String name : List.of("link.json", "../absent.json", outside.toString())) {
      Fixture.assertRefused(() -> stream(name, ""), "outside --files-dir");
    }
  }

  private Recorder read(String name, String text, String columns, String... options)
      throws IOException {
    Files.writeString(directory.resolve(name), text);
    return readAll(stream(name, columns, options));
  }

  private StreamBinding stream(String name, String columns, String... options) {
    return new Fixture(null, directory)
        .stream(
            columns,
            Stream.concat(Stream.of("TYPE=file", "DATASOURCE=" + name), Stream.of(options))
                .toArray(String[]::new));
  }

  private static Recorder readAll(StreamBinding stream) {
    try (Recorder recorder = Recorder.open(stream)) {
      recorder.awaitNotice("^(end|failure)");
      return recorder;
    }
  }
}
