package io.sluice.engine.catalog;

import io.sluice.planner.statement.ObjectKind;
import org.jspecify.annotations.Nullable;

/** Names an object of the catalog. Two are equal if they are the same name in one namespace. */
public record ObjectName(ObjectKind kind, String name) implements Comparable<ObjectName> {
  public static ObjectName stream(String name) {
    return new ObjectName(ObjectKind.STREAM, name);
  }

  @Override
  public int compareTo(ObjectName other) {
    return kind.namespace() == other.kind.namespace()
        ? String.CASE_INSENSITIVE_ORDER.compare(name, other.name)
        : kind.namespace().compareTo(other.kind.namespace());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ObjectName that && compareTo(that) == 0;
  }

  @Override
  public int hashCode() {
    int hash = kind.namespace().name().hashCode();
    for (int at = 0; at < name.length(); at = name.offsetByCodePoints(at, 1)) {
      hash = 31 * hash + Character.toLowerCase(Character.toUpperCase(name.codePointAt(at)));
    }
    return hash;
  }

  @Override
  public String toString() {
    return kind.noun() + " '" + name + "'";
  }
}
