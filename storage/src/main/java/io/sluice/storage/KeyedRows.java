package io.sluice.storage;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** A table of rows by key. A value is a {@code String}, a {@code Long} or a {@code byte[]}. */
public interface KeyedRows {
  NavigableMap<Long, List<Object>> all();

  /** The highest key that it has ever had, or 0. */
  long lastKey();

  void change(Collection<Long> removed, Map<Long, List<Object>> written);
}
