package io.sluice.gateway.cli;

import io.sluice.core.spi.SluiceException;
import io.sluice.engine.settings.Setting;
import io.sluice.engine.settings.Settings;
import picocli.CommandLine.IModelTransformer;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Gives a command one flag for each {@link Setting}. */
final class SettingFlags implements IModelTransformer {
  @Override
  public CommandSpec transform(CommandSpec command) {
    for (Setting setting : Setting.values()) {
      command.addOption(
          OptionSpec.builder(setting.flag())
              .type(String.class)
              .paramLabel(label(setting))
              .description(
                  setting.description()
                      + setting.defaultValue().map(value -> " Default: " + value + ".").orElse(""))
              .build());
    }
    return command;
  }

  private static String label(Setting setting) {
    return switch (setting) {
      case MQTT -> "URL";
      case CONFIG_DIR, DATA_DIR, FILES_DIR -> "DIRECTORY";
      default -> setting.form().name();
    };
  }

  static Settings read(CommandSpec command) {
    Settings settings = Settings.DEFAULTS;
    for (Setting setting : Setting.values()) {
      String value = command.findOption(setting.flag()).getValue();
      try {
        settings = value == null ? settings : settings.with(setting, value);
      } catch (SluiceException e) {
        throw new ParameterException(command.commandLine(), e.getMessage(), e);
      }
    }
    return settings;
  }
}
