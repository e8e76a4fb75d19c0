package io.sluice.core.harness;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.RemovableAggregate;
import java.math.BigInteger;
import java.util.List;

/** A user's aggregate with an immutable state, which can remove, and throws on overflow. */
public record SquareSum() implements RemovableAggregate<Long> {
  @Override
  public String name() {
    return "SQUARE_SUM";
  }

  @Override
  public DataType resultType(List<DataType> argumentTypes) {
    return DataType.BIGINT;
  }

  @Override
  public Long start(List<DataType> argumentTypes) {
    return 0L;
  }

  @Override
  public Long add(Long state, List<Object> arguments) {
    return state + Math.multiplyExact((Long) arguments.get(0), (Long) arguments.get(0));
  }

  @Override
  public Long merge(Long state, Long later) {
    return state + later;
  }

  @Override
  public Long remove(Long state, Long part) {
    return state - part;
  }

  @Override
  public Object result(Long state) {
    return state;
  }

  @Override
  public byte[] toBytes(Long state) {
    return BigInteger.valueOf(state).toByteArray();
  }

  @Override
  public Long fromBytes(byte[] bytes) {
    return new BigInteger(bytes).longValue();
  }
}
