package io.sluice.core.batch;

import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The fields that a query reads, at any depth, so that a decoder can skip the others and a bad
 * value harms only its readers. A path numbers the column, then the STRUCT field at each level.
 * Selecting a field selects all inside it.
 */
public record FieldSelection(Set<List<Integer>> paths) implements Serializable {
  public static final FieldSelection ALL = new FieldSelection(Set.of(List.of()));
  public static final FieldSelection NONE = new FieldSelection(Set.of());

  /** Ends a path that selects only whether a field is NULL, and nothing inside it. */
  public static final int PRESENCE = -1;

  public FieldSelection {
    paths = Set.copyOf(paths);
  }

  public static FieldSelection of(List<Integer> path) {
    return new FieldSelection(Set.of(List.copyOf(path)));
  }

  /** Whether the field at the path, or any part of it, is read. */
  public boolean reads(List<Integer> path) {
    for (List<Integer> selected : paths) {
      int common = Math.min(selected.size(), path.size());
      if (selected.subList(0, common).equals(path.subList(0, common))) {
        return true;
      }
    }
    return false;
  }

  public FieldSelection union(FieldSelection other) {
    Set<List<Integer>> both = new HashSet<>(paths);
    both.addAll(other.paths);
    return new FieldSelection(both);
  }
}
