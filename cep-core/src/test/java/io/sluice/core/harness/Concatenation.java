package io.sluice.core.harness;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.UserAggregate;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** A user's aggregate that depends on order, changes its state in place, and cannot remove. */
public record Concatenation() implements UserAggregate<StringBuilder> {
  @Override
  public String name() {
    return "CONCATENATION";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return DataType.STRING;
  }

  @Override
  public StringBuilder start(List<DataType> argumentTypes) {
    return new StringBuilder();
  }

  @Override
  public StringBuilder add(StringBuilder state, List<Object> arguments) {
    return state.append(arguments.get(0)).append(';');
  }

  @Override
  public StringBuilder merge(StringBuilder state, StringBuilder later) {
    return state.append(later);
  }

  @Override
  public Object result(StringBuilder state) {
    return state.toString();
  }

  @Override
  public byte[] toBytes(StringBuilder state) {
    return state.toString().getBytes(StandardCharsets.UTF_8);
  }

  @Override
  public StringBuilder fromBytes(byte[] bytes) {
    return new StringBuilder(new String(bytes, StandardCharsets.UTF_8));
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }
}
