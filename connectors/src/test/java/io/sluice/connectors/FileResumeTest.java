package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileResumeTest {
  @TempDir private Path directory;

  @Test
  void aDirectoryGoesOnAfterAnyMessage() throws IOException {
    Files.createDirectory(directory.resolve("in"));
    write("in/a one.csv", "Readings\n\nn;t\n1;\"x\ny\"\n2;x\n");
    write("in/b.csv", "t,n\n");
    write("in/c.csv", "t,n\nz,3\nz,3\nz,4");
    StreamBinding stream = stream("in", "FORMAT=delimited");
    List<Message> all = readToEnd(stream, List.of());
    List<String> rows = rows(stream, all);
    assertThat(rows).containsExactly("1|x\ny", "2|x", "3|z", "3|z", "4|z");

    for (int stored = 0; stored <= all.size(); stored++) {
      assertThat(rows(stream, readToEnd(stream, all.subList(0, stored))))
          .isEqualTo(rows.subList(stored, rows.size()));
    }
    Files.delete(directory.resolve("in/c.csv"));
    write("in/d.csv", "n\n5\n");
    assertThat(rows(stream, readToEnd(stream, all))).containsExactly("5|null");
  }

  @Test
  void aRejectedLineIsNotRejectedAgain() throws IOException {
    write(
        "a.json",
        "{\"n\":1}\n{\"t\":\"" + "x".repeat(Fixture.MAX_MESSAGE_SIZE) + "\"}\n{\"n\":2}\n");
    try (Recorder first = Recorder.resume(stream("a.json"), "s", List.of())) {
      first.awaitNotice("^end");
      try (Recorder second = Recorder.resume(stream("a.json"), "s", first.rejected)) {
        second.awaitNotice("^end");
        assertThat(second.notices).containsExactly("end");
        assertThat(second.awaitPayloads(1)).containsExactly("{\"n\":2}");
      }
    }
  }

  @Test
  void aFollowedFileGoesOnWithWhatWasAddedAndSaysWhenItWasReplaced() throws IOException {
    Path file = write("log.csv", "n\n1\n2");
    StreamBinding stream = stream("log.csv", "FOLLOW=true");
    List<Message> stored;
    try (Recorder recorder = Recorder.resume(stream, "s", List.of())) {
      recorder.awaitPayloads(1);
      stored = recorder.messages;
    }
    Files.writeString(file, "2\n3\n", StandardOpenOption.APPEND);
    try (Recorder recorder = Recorder.resume(stream, "s", stored)) {
      recorder.awaitPayloads(2);
      Files.move(write("next", "n\n4\n"), file, StandardCopyOption.REPLACE_EXISTING);
      recorder.awaitPayloads(3);
      assertThat(rows(stream, recorder.messages)).containsExactly("22|null", "3|null", "4|null");
      assertThat(recorder.notices).isEmpty();
      stored = recorder.messages;
    }
    write("log.csv", "n\n5\n6\n");
    try (Recorder recorder = Recorder.resume(stream, "s", stored)) {
      recorder.awaitPayloads(2);
      assertThat(rows(stream, recorder.messages)).containsExactly("5|null", "6|null");
      assertThat(recorder.notices).singleElement().asString().contains("log.csv", "has changed");
    }
  }

  @Test
  void aChangedFileStopsTheStreamAndAnotherFileIsReadWhole() throws IOException {
    write("b.csv", "n\n1\n2\n");
    List<Message> stored = readToEnd(stream("b.csv"), List.of());
    write("b.csv", "n\n9\n2\n3\n");
    try (Recorder recorder = Recorder.resume(stream("b.csv"), "s", stored)) {
      assertThat(recorder.awaitNotice("^failure")).contains("b.csv", "has changed", "drop");
      assertThat(recorder.messages).isEmpty();
    }
    write("a.csv", "n\n7\n");
    assertThat(readToEnd(stream("a.csv"), stored)).hasSize(1);
  }

  private StreamBinding stream(String name, String... options) {
    return new Fixture(null, directory)
        .stream(
            "n BIGINT, t STRING",
            Stream.concat(Stream.of("TYPE=file", "DATASOURCE=" + name), Stream.of(options))
                .toArray(String[]::new));
  }

  private static List<Message> readToEnd(StreamBinding stream, List<Message> stored) {
    try (Recorder recorder = Recorder.resume(stream, "s", stored)) {
      assertThat(recorder.awaitNotice(".")).isEqualTo("end");
      return recorder.messages;
    }
  }

  private static List<String> rows(StreamBinding stream, List<Message> messages) {
    return Decoded.ofMessages(stream, Decoded.EVERYTHING, messages).cleanRows();
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(directory.resolve(name), text);
  }
}
