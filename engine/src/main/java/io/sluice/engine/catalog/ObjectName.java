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
    return name.codePoints()
        .map(letter -> Character.toLowerCase(Character.toUpperCase(letter)))
        .reduce(kind.namespace().name().hashCode(), (hash, letter) -> 31 * hash + letter);
  }

  @Override
  public String toString() {
    return kind.noun() + " '" + name + "'";
  }
}
