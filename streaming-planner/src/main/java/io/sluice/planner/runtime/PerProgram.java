package io.sluice.planner.runtime;

import java.io.Serializable;

/**
 * Among a program's constants, stands for an object that each running program makes for itself, and
 * so may change.
 *
 * @param use tells apart the objects of one class
 */
public record PerProgram(Class<?> type, String use) implements Serializable {
  Object create() {
    try {
      return type.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }
}
