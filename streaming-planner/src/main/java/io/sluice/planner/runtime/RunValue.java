package io.sluice.planner.runtime;

import java.io.Serializable;
import java.util.List;

/** Among constants, stands for one of the {@link OperatorContext#runValues}. */
public record RunValue(int index) implements Serializable {
  static Object resolve(Object constant, List<Object> runValues) {
    return constant instanceof RunValue value ? runValues.get(value.index) : constant;
  }
}
