package io.sluice.core.spi;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for the user: it names the cause and what to do next. */
public class SluiceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final ErrorCode code;

  public SluiceException(ErrorCode code, String message) {
    this(code, message, null);
  }

  public SluiceException(ErrorCode code, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
  }

  public ErrorCode code() {
    return code;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
