package io.sluice.gateway.cli;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** What picocli gives to each command of {@code sluice}. */
abstract class Subcommand {
  @Spec private @Nullable CommandSpec spec;

  final CommandSpec spec() {
    return requireNonNull(spec);
  }

  final PrintWriter out() {
    return spec().commandLine().getOut();
  }

  final ParameterException mistake(String message) {
    return new ParameterException(spec().commandLine(), message);
  }
}
