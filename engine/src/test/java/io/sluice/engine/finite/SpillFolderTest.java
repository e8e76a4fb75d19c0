package io.sluice.engine.finite;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import io.sluice.planner.spill.TemporaryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillFolderTest {
  @Test
  void aDiskThatIsNearlyFullIsAnErrorThatNamesTheFolder(@TempDir Path directory) {
    Settings settings = Settings.DEFAULTS.with(Setting.DATA_DIR, directory.toString());
    try (TemporaryFile file = new SpillFolder(settings, Long.MAX_VALUE).newFile()) {
      assertThatThrownBy(() -> file.append(new byte[1]))
          .isInstanceOf(SluiceException.class)
          .hasMessageContainingAll(directory.resolve("spill").toString(), "nearly full");
    }
  }

  @Test
  void aFolderThatCannotBeMadeIsAnErrorThatNamesIt(@TempDir Path directory) throws IOException {
    Files.createFile(directory.resolve("spill"));
    SpillFolder folder =
        new SpillFolder(Settings.DEFAULTS.with(Setting.DATA_DIR, directory.toString()));

    assertThatThrownBy(folder::newFile)
        .hasMessageContaining("cannot spill to " + directory.resolve("spill"));
  }
}
