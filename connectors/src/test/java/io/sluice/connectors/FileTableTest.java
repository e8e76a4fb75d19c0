package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.table.lookup.Lookup;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileTableTest {
  private static final String COLUMNS = "id BIGINT, load FLOAT";

  @TempDir Path directory;
  private final List<String> warnings = new ArrayList<>();

  @Test
  void aBadValueFailsItsKeyAndABadKeyIsReported() throws Exception {
    Files.writeString(directory.resolve("t.csv"), "ID;Load\n1;1.5\n2;high\nthree;3\n1;4\n");
    try (Lookup lookup = open("DATASOURCE=t.csv", "CACHE_TTL=1h")) {
      assertThat(lookup.probe(List.of(1L))).isNull();
      assertThat(lookup.fetch(List.of(List.of(1L))).get(0).rows())
          .containsExactly(List.of(1L, 1.5), List.of(1L, 4.0));
      assertThat(lookup.probe(List.of(2L)).failure().orElseThrow()).contains("line 3", "high");
      assertThat(lookup.probe(List.of(3L)).rows()).isEmpty();
      assertThat(warnings).singleElement().asString().contains("line 4", "three");
    }
  }

  @Test
  void waitsForTheFileAndReadsItAgainOnceTheCacheIsOld() throws Exception {
    try (Lookup lookup = open("DATASOURCE=t.json", "CACHE_TTL=0s")) {
      assertThatThrownBy(() -> lookup.fetch(List.of(List.of(1L))))
          .isInstanceOfSatisfying(
              SluiceException.class,
              e -> assertThat(e.code()).isEqualTo(ErrorCode.SOURCE_UNAVAILABLE));
      for (double load : List.of(1.0, 2.0)) {
        Files.writeString(directory.resolve("t.json"), "[{\"id\": 1, \"load\": " + load + "}]");
        assertThat(lookup.fetch(List.of(List.of(1L))).get(0).rows())
            .containsExactly(List.of(1L, load));
      }
    }
  }

  @Test
  void staysInsideTheDirectoryAndItsMemory() throws Exception {
    assertRefused(() -> open("DATASOURCE=../t.csv", "CACHE_TTL=1m"), "outside --files-dir");
    Files.writeString(directory.resolve("t.csv"), "id,load\n" + "1,2\n".repeat(100));
    try (Lookup lookup = open("DATASOURCE=t.csv", "CACHE_SIZE=1KiB")) {
      assertThatThrownBy(() -> lookup.fetch(List.of(List.of(1L))))
          .hasMessageContaining("CACHE_SIZE");
    }
  }

  @Test
  void aFileWithoutTheKeyColumnIsRefusedUnlessItHasNoRows() throws Exception {
    Files.writeString(directory.resolve("t.csv"), "machine,load\n1,2\n");
    Files.writeString(directory.resolve("t.json"), "{\"machine\": 1, \"load\": 2}");
    for (String name : List.of("t.csv", "t.json")) {
      try (Lookup lookup = open("DATASOURCE=" + name, "CACHE_TTL=0s")) {
        Fixture.assertFails(
            ErrorCode.OBJECT_NOT_FOUND,
            () -> lookup.fetch(List.of(List.of(1L))),
            name,
            "value for id");
        Files.writeString(directory.resolve(name), "");
        assertThat(lookup.fetch(List.of(List.of(1L))).get(0).rows()).isEmpty();
      }
    }
  }

  private Lookup open(String file, String option) {
    return new Fixture(null, directory)
        .table(COLUMNS, "TYPE=file", file, option)
        .open(List.of(0), warnings::add);
  }
}
