package io.sluice.driver.result;

import java.sql.Struct;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A STRUCT value. */
final class JdbcStruct implements Struct {
  private final String typeName;
  private final @Nullable Object[] attributes;

  JdbcStruct(String typeName, @Nullable Object[] attributes) {
    this.typeName = typeName;
    this.attributes = attributes;
  }

  @Override
  public String getSQLTypeName() {
    return typeName;
  }

  @Override
  public @Nullable Object[] getAttributes() {
    return attributes.clone();
  }

  @Override
  public @Nullable Object[] getAttributes(Map<String, Class<?>> typeMap) {
    return getAttributes();
  }

  @Override
  public String toString() {
    return Arrays.deepToString(attributes);
  }
}
