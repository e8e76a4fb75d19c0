package io.sluice.planner.runtime;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import org.jspecify.annotations.Nullable;

/** Writes values as JSON. */
public final class JsonText {
  private static final ObjectMapper JSON = new ObjectMapper();

  private JsonText() {}

  public static String of(@Nullable Object value, DataType type) {
    try {
      return JSON.writeValueAsString(Casts.toAny(value, type));
    } catch (JsonProcessingException e) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, e.getOriginalMessage(), e);
    }
  }
}
