package io.sluice.core.spi;

import java.io.Serializable;

/** A column of a stream or a result, or a field of a STRUCT. */
public record Field(String name, DataType type) implements Serializable {
  @Override
  public String toString() {
    return name + " " + type;
  }
}
