package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertFails;
import static io.sluice.connectors.Fixture.assertRefused;
import static io.sluice.connectors.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FileSinkTest {
  @TempDir private Path directory;
  private Fixture fixture;

  @BeforeEach
  void createFixture() {
    fixture = new Fixture(null, directory);
  }

  @Test
  void jsonHoldsEveryTypeExactly() throws Exception {
    try (SinkWriter writer =
        fixture.writer(
            "n BIGINT, f FLOAT, ts DATETIME, b BYTEA, s STRUCT(d DATE, t ARRAY(TIME)), x STRING",
            "TYPE=file",
            "DATASOURCE=new/dir/out.json",
            "SEND_ERROR=true")) {
      writer.write(
          List.of(
              row(
                  Long.MAX_VALUE,
                  Double.NaN,
                  1500L,
                  Bytes.wrap(new byte[] {1}),
                  List.of(1L, List.of(0L)),
                  null)));
      writer.writeError("Division by zero");
    }
    assertThat(directory.resolve("new/dir/out.json"))
        .hasContent(
            """
            {"n":9223372036854775807,"f":"NaN","ts":"1970-01-01T00:00:01.500Z","b":"AQ==",\
            "s":{"d":"1970-01-02","t":["00:00:00"]},"x":null}
            {"error":"Division by zero"}
            """);
  }

  @Test
  void aCsvHasOneHeaderAndNoFormula() throws Exception {
    append("out.csv", row(-1L, "=1+2"), row(2L, "-5"), row(null, "@a,\"b\""));
    append("out.csv", row(3L, "\t=x"), row(4L, "'+y"), row(5L, "'tis"));
    assertThat(directory.resolve("out.csv"))
        .hasContent("n,t\n-1,'=1+2\n2,-5\n,\"'@a,\"\"b\"\"\"\n3,\"'\t=x\"\n4,''+y\n5,'tis\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "a.json|{\"n\":1,\"t|{\"n\":1,\"t/{\"n\":7,\"t\":\"x\"}/",
        "a.csv|n,t/1,a|n,t/1,a/7,x/",
        "a.csv|n,t/1,\"a/b|n,t/1,\"a/b\"/7,x/",
        "a.csv|n,t/1,5\" pipe|n,t/1,5\" pipe/7,x/",
        "a.csv|n,|n,t/7,x/",
        "a.csv|n,t|n,t/7,x/",
        "a.tsv|``|n\tt/7\tx/"
      })
  void aTornLineDoesNotSpoilTheNext(String name, String before, String after) throws Exception {
    Files.writeString(directory.resolve(name), before.replace('/', '\n'));
    append(name, row(7L, "x"));
    assertThat(Files.readString(directory.resolve(name))).isEqualTo(after.replace('/', '\n'));
  }

  @Test
  void aWriteThatIsInterruptedLeavesEachLineOnce() throws Exception {
    Path file = Files.createFile(directory.resolve("a.json"));
    List<Change> rows = LongStream.range(0, 400).mapToObj(n -> row(n, "x".repeat(20_000))).toList();
    try (SinkWriter writer =
        fixture.writer("n BIGINT, t STRING", "TYPE=file", "DATASOURCE=a.json")) {
      FutureTask<List<String>> write = new FutureTask<>(() -> writer.write(rows));
      Thread thread = new Thread(write);
      thread.start();
      while (Files.size(file) == 0 && !write.isDone()) {
        Thread.onSpinWait();
      }
      thread.interrupt();
      try {
        write.get();
      } catch (ExecutionException e) {
        assertThat(e).hasCauseInstanceOf(InterruptedException.class);
        writer.write(rows);
      }
    }
    assertThat(Files.readAllLines(file).size()).isEqualTo(rows.size());
  }

  @Test
  void aFileWithOtherColumnsIsLeftAlone() throws IOException {
    Files.writeString(directory.resolve("a.csv"), "n,total\n1,2\n");
    assertFails(
        ErrorCode.INVALID_DEFINITION, () -> append("a.csv", row(1L, "x")), "a.csv", "header, n,t;");
    assertThat(directory.resolve("a.csv")).hasContent("n,total\n1,2\n");
  }

  @Test
  void queriesThatShareAFileKeepTheirLinesWhole() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    List<Future<?>> writes = new ArrayList<>();
    List<String> lines = new ArrayList<>(List.of("n,t"));
    for (long n = 0; n < 20; n++) {
      Change row = row(n, "x".repeat(20_000));
      lines.add(n + "," + row.values().get(1));
      writes.add(threads.submit(() -> append("a.csv", row)));
    }
    for (Future<?> write : writes) {
      write.get();
    }
    threads.shutdown();
    assertThat(Files.readAllLines(directory.resolve("a.csv")))
        .startsWith("n,t")
        .containsExactlyInAnyOrderElementsOf(lines);
  }

  @Test
  void nothingIsWrittenOutsideTheFilesDirectory(@TempDir Path outside) throws IOException {
    Files.createSymbolicLink(directory.resolve("door"), outside);
    for (String name : List.of("../a.json", outside + "/a.json", "door/new/a.json")) {
      assertRefused(() -> fixture.sink("TYPE=file", "DATASOURCE=" + name), "outside --files-dir");
    }
    for (String name : List.of("late/new/a.json", "late.json")) {
      try (SinkWriter writer = fixture.writer("n BIGINT", "TYPE=file", "DATASOURCE=" + name)) {
        Files.createSymbolicLink(
            directory.resolve(Path.of(name).getName(0)),
            name.contains("/") ? outside : outside.resolve("a.json"));
        assertFails(
            ErrorCode.SOURCE_UNAVAILABLE,
            () -> writer.write(List.of(row(1L))),
            name,
            "--files-dir");
      }
    }
    assertThat(outside).isEmptyDirectory();
  }

  private List<String> append(String name, Change... rows) throws InterruptedException {
    try (SinkWriter writer =
        fixture.writer("n BIGINT, t STRING", "TYPE=file", "DATASOURCE=" + name)) {
      return writer.write(List.of(rows));
    }
  }
}
