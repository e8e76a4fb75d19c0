package io.sluice.driver.frame;

/** A column, or a field of a STRUCT. */
public record NamedType(String name, ValueType type) {
  @Override
  public String toString() {
    return name + " " + type;
  }
}
