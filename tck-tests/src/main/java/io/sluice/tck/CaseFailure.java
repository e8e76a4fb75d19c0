package io.sluice.tck;

import java.nio.file.Path;

/** A case that is malformed, or that the gateway did not pass. */
public final class CaseFailure extends Exception {
  private static final long serialVersionUID = 1;

  CaseFailure(Path file, int line, String problem) {
    super(file + ":" + line + ": " + problem);
  }
}
